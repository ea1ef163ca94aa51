#include "ir/analysis/keyed_updates.h"

#include <algorithm>
#include <ranges>

namespace landspout::ir {
namespace {

using Nodes = std::vector<Node*>;
using Place = KeyedUpdates::Place;
using Family = KeyedUpdates::Family;

constexpr size_t kMostAccesses = 64;
constexpr size_t kLongestDerivation = 64;

Influence influence_of_loads(const Node& loop, const Nodes& accesses) {
  Values loaded;
  for (const Node* access : accesses) std::ranges::copy(access->results(), std::back_inserter(loaded));
  return {loop, loaded};
}

/// Joins the arrays of which one's loads affect the other's accesses.
std::vector<Nodes> related(const Node& loop, std::vector<Nodes> arrays) {
  const auto affects = [&](const Nodes& from, const Nodes& to) {
    const Influence influence = influence_of_loads(loop, from);
    return std::ranges::any_of(to, [&](const Node* access) { return influence.affects(access); });
  };
  for (size_t i = 0; i < arrays.size(); ++i) {
    for (size_t j = i + 1; j < arrays.size(); ++j) {
      if (!affects(arrays[i], arrays[j]) && !affects(arrays[j], arrays[i])) continue;
      std::ranges::copy(arrays[j], std::back_inserter(arrays[i]));
      arrays.erase(arrays.begin() + static_cast<ptrdiff_t>(j));
      j = i;
    }
  }
  return arrays;
}

/// The elements, if those in one array are a fixed distance apart.
std::optional<std::vector<Place>> places_of(const Nodes& accesses) {
  std::vector<Place> places;
  for (Node* access : accesses) {
    Place* same = nullptr;
    for (Place& place : places) {
      const Node* other = place.accesses.front();
      if (!may_alias(access->operand(0), other->operand(0))) continue;
      const std::optional<int64_t> distance =
          (Polynomial::of(access->operand(1)) - Polynomial::of(other->operand(1))).as_constant();
      if (!distance || access->operand(0) != other->operand(0)) return std::nullopt;
      if (static_cast<int32_t>(*distance) == 0) same = &place;
    }
    (same != nullptr ? *same : places.emplace_back()).accesses.push_back(access);
  }
  return places;
}

std::optional<Family> family_of(const Nodes& accesses, const Node& loop, const Region& home) {
  Family family{.columns = enclosing(accesses.front(), Op::For)};
  const auto is_alike = [&](const Node* access) { return enclosing(access, Op::For) == family.columns; };
  std::optional<std::vector<Place>> places = places_of(accesses);
  if (!places || !std::ranges::all_of(accesses, is_alike)) return std::nullopt;
  if (family.columns == &loop) family.columns = nullptr;
  if (const ForLoop columns{family.columns}; columns.node != nullptr) {
    const auto varies = [&](const Value* bound) { return loop.defines_inside(bound); };
    if (columns.node->parent() != &home || columns.carried_count() != 0 || !columns.step()->is_constant(1) ||
        columns.index()->type != Type::I32 || std::ranges::any_of(columns.node->operands(), varies))
      return std::nullopt;
  }
  const Region* always = family.columns != nullptr ? &family.columns->region() : &home;
  for (Place& place : *places) {
    const auto certain = std::ranges::find(place.accesses, always, &Node::parent);
    if (certain != place.accesses.end()) place.certain = *certain;
    if (place.certain == nullptr && std::ranges::count(place.accesses, Op::Load, &Node::op) != 0) return std::nullopt;
  }
  family.places = std::move(*places);
  return family;
}

/// Whether the accesses and the rest of the loop have nothing to learn from each other.
bool stand_apart(const Nodes& accesses, LoopNest& nest) {
  const ForLoop loop{nest.root()};
  const Influence loaded = influence_of_loads(*loop.node, accesses);
  const Influence carried = influence_of_carried(loop);
  const auto is_entangled = [&](const Node* node) {
    if (std::ranges::count(accesses, node) != 0)
      return (node->op != Op::Load && node->op != Op::Store) || carried.affects(node) ||
             loaded.reaches(node->operand(1));
    if (node->op == Op::Load) return nest.effects().may_write(node->operand(0));
    if (node->op == Op::Store || node->op == Op::Guard || node == loop.body().last()) return loaded.affects(node);
    return !is_pure(node->op) && node->op != Op::If && node->op != Op::For && node->op != Op::Yield;
  };
  return !any_within(loop.body(), is_entangled);
}

bool decides_indices(Value* key, const std::vector<Family>& families, const Node& loop) {
  return std::ranges::all_of(families, [&](const Family& family) {
    Values given = {key};
    if (family.columns != nullptr) given.push_back(ForLoop{family.columns}.index());
    return std::ranges::all_of(family.places, [&](const Place& place) {
      const Node* access = place.certain != nullptr ? place.certain : place.accesses.front();
      return derivation_of(access->operand(1), given, loop, place.certain != nullptr).has_value();
    });
  });
}

/// Searches backwards from the first access's index, since the key is on the way to every one.
Values find_keys(const KeyedUpdates& updates, const Node& loop) {
  Values seen = {updates.accesses.front()->operand(1)};
  Values keys;
  for (size_t next = 0; next < std::min(seen.size(), kLongestDerivation); ++next) {
    Value* value = seen[next];
    const Node* node = value->node;
    if (node == nullptr || !loop.contains(node)) continue;
    if (value->type == Type::I32 && enclosing(node, Op::For) == &loop && decides_indices(value, updates.families, loop))
      keys.push_back(value);
    std::ranges::copy_if(node->operands(), std::back_inserter(seen),
                         [&](const Value* operand) { return std::ranges::count(seen, operand) == 0; });
  }
  return keys;
}

}  // namespace

std::optional<std::vector<Node*>> derivation_of(Value* value, const Values& given, const Node& loop, bool may_load) {
  Nodes nodes;
  const auto derive = [&](const auto& self, const Value* part) -> bool {
    Node* node = part->node;
    if (!loop.defines_inside(part) || std::ranges::count(given, part) != 0 || std::ranges::count(nodes, node) != 0)
      return true;
    if (node == nullptr || (!is_pure(node->op) && (!may_load || node->op != Op::Load)) ||
        !std::ranges::all_of(node->operands(), [&](const Value* operand) { return self(self, operand); }))
      return false;
    nodes.push_back(node);
    return nodes.size() <= kLongestDerivation;
  };
  return derive(derive, value) ? std::optional(nodes) : std::nullopt;
}

std::optional<KeyedUpdates> find_keyed_updates(LoopNest& nest) {
  const ForLoop loop{nest.root()};
  if (nest.needs_order()) return std::nullopt;
  std::vector<Nodes> arrays;
  std::ranges::copy_if(nest.arrays(), std::back_inserter(arrays),
                       [&](const Nodes& accesses) { return !nest.are_independent(accesses, {loop, loop}); });
  KeyedUpdates updates;
  updates.accesses = collect_if(*loop.node, [&](const Node* node) {
    return is_access(node->op) && std::ranges::count(arrays | std::views::join, node) != 0;
  });
  if (updates.accesses.empty() || updates.accesses.size() > kMostAccesses || !stand_apart(updates.accesses, nest))
    return std::nullopt;
  const Node* first = updates.accesses.front();
  const Node* inner = enclosing(first, Op::For);
  if (inner != loop.node && enclosing(inner, Op::For) != loop.node) return std::nullopt;
  updates.home = (inner != loop.node ? inner : first)->parent();
  const auto is_at_home = [&](const Node* node) {
    while (node != loop.node && node->parent() != updates.home) node = node->owner();
    return node != loop.node;
  };
  if (!std::ranges::all_of(updates.accesses, is_at_home)) return std::nullopt;
  for (const Nodes& accesses : related(*loop.node, arrays)) {
    std::optional<Family> family = family_of(accesses, *loop.node, *updates.home);
    if (!family) return std::nullopt;
    updates.families.push_back(std::move(*family));
  }
  updates.keys = find_keys(updates, *loop.node);
  return updates;
}

}  // namespace landspout::ir
