#include "ir/analysis/accumulation.h"

#include <algorithm>
#include <set>

#include "ir/analysis/contest.h"
#include "ir/analysis/recurrence.h"
#include "ir/strict_math.h"
#include "ir/walk.h"

namespace landspout::ir {
namespace {

/// Walks backwards from the end to the start.
class Tracer {
 public:
  Tracer(const Value* start, const Influence& influence) : start_(start), influence_(influence) {}

  std::optional<Chain> trace(Use end) {
    chain_.versions[start_];
    link(nullptr, end);
    while (!pending_.empty()) {
      const Value* version = pending_.back();
      pending_.pop_back();
      if (!expand(version)) return std::nullopt;
    }
    const auto is_aside = [&](Use use) { return !links_.contains({use.node, use.operand}); };
    for (const auto& [version, sources] : chain_.versions)
      chain_.is_observed |= std::ranges::any_of(version->uses, is_aside);
    if (changes_precision_ && (!chain_.combiner || *chain_.combiner == Op::Min || *chain_.combiner == Op::Max))
      chain_.rounds = true;
    return std::move(chain_);
  }

 private:
  void add(const Value* version) {
    if (chain_.versions.try_emplace(version).second) pending_.push_back(version);
  }

  bool link(const Value* version, Use use) {
    Value* source = use.node->operand(use.operand);
    links_.emplace(use.node, use.operand);
    if (influence_.reaches(source)) {
      add(source);
    } else {
      chain_.restarts.push_back(source);
    }
    if (version != nullptr) chain_.versions[version].push_back(source);
    return true;
  }

  bool combine(Node* node, Op combiner, int side) {
    if (chain_.combiner.value_or(combiner) != combiner) return false;
    chain_.combiner = combiner;
    for (int other = 0; other < std::ssize(node->operands()); ++other) {
      if (other == side) continue;
      if (influence_.reaches(node->operand(other))) return false;
      chain_.terms.push_back({node, other});
    }
    chain_.rounds |= is_float(node->result()->type) && (combiner == Op::Add || combiner == Op::Mul) &&
                     !node->attributes.relaxed && !node->attributes.reassociable;
    return link(node->result(), {node, side});
  }

  bool expand_loop(const Value* version, Node* loop) {
    const bool is_for = loop->op == Op::For;
    const int position = version->index - (is_for && version->region != nullptr ? 1 : 0);
    if (is_for) add(loop->result(position));
    if (is_for) add(loop->region().argument(1 + position));
    link(version, {loop, position + (is_for ? ForLoop::kFirstInitial : 0)});
    return loop->region().last()->op != Op::Yield || link(version, {loop->region().last(), position});
  }

  bool expand(const Value* version) {
    Node* node = version->node != nullptr ? version->node : version->region->owner();
    if (!node->regions().empty()) {
      if (influence_.steers(node) || node->defines_inside(start_)) return false;
      if (node->op == Op::For || version->region != nullptr) return expand_loop(version, node);
      for (Node* exit : exits_of(*node)) link(version, {exit, version->index});
      return true;
    }
    if (is_combiner(node->op)) return combine(node, node->op, influence_.reaches(node->operand(0)) ? 0 : 1);
    switch (node->op) {
      case Op::Sub: return combine(node, Op::Add, 0);
      case Op::Fma: return combine(node, Op::Add, 2);
      case Op::Select:
        return !influence_.reaches(node->operand(0)) && link(version, {node, 1}) && link(version, {node, 2});
      case Op::Convert:
        changes_precision_ = true;
        return is_float(node->operand(0)->type) && is_float(version->type) && link(version, {node, 0});
      default: return false;
    }
  }

  const Value* start_;
  const Influence& influence_;
  Chain chain_;
  bool changes_precision_ = false;
  std::vector<const Value*> pending_;
  std::set<std::pair<const Node*, int>> links_;
};

std::vector<Use> options_of(const Value* choice) {
  Node* node = choice->node;
  if (node != nullptr && node->op == Op::Select) return {{node, 1}, {node, 2}};
  std::vector<Use> options;
  if (node != nullptr && node->op == Op::If) {
    for (Node* exit : exits_of(*node)) options.push_back({exit, choice->index});
  }
  return options;
}

bool feeds_reduce_target(const Value* value, int depth) {
  return depth > 0 && std::ranges::any_of(value->uses, [&](Use use) {
           const Node* user = use.node;
           if (user->op == Op::Store) return use.operand == 2 && user->operand(0)->buffer.reduce;
           if (user->op == Op::Yield && user->owner()->op != Op::Loop)
             return feeds_reduce_target(user->owner()->result(use.operand), depth - 1);
           if (user->op == Op::For && use.operand >= ForLoop::kFirstInitial)
             return feeds_reduce_target(user->result(use.operand - ForLoop::kFirstInitial), depth - 1);
           return (user->op == Op::Convert || is_combiner(user->op)) && is_float(user->result()->type) &&
                  feeds_reduce_target(user->result(), depth - 1);
         });
}

/// Takes a recurrence's members out of `others`, and out of the accumulations that only remember the last term.
/// Returns false, and changes nothing, if one is in another accumulation.
bool adopt(Accumulation recurrence, std::vector<Accumulation>& found, std::vector<size_t>& others) {
  const auto is_member = [&](size_t position) { return std::ranges::count(recurrence.carried, position) != 0; };
  const auto overlaps = [&](const Accumulation& each) { return std::ranges::any_of(each.carried, is_member); };
  const auto stays = [&](const Accumulation& each) {
    return overlaps(each) && (each.contest || each.is_recurrence() || each.chain.combiner);
  };
  if (std::ranges::any_of(found, stays)) return false;
  std::erase_if(found, overlaps);
  std::erase_if(others, is_member);
  found.push_back(std::move(recurrence));
  return true;
}

}  // namespace

std::optional<Chain> trace_chain(const Value* start, Use end, const Influence& influence) {
  return Tracer(start, influence).trace(end);
}

Chain trace_choices(const Value* start, Use end) {
  Chain chain;
  chain.versions[start];
  std::set<const Value*> others;
  const auto follow = [&](const auto& self, const Value* value) -> bool {
    if (chain.versions.contains(value)) return true;
    if (!start->region->owner()->defines_inside(value) || !others.insert(value).second) return false;
    const std::vector<Use> options = options_of(value);
    std::vector<Use> restarts;
    std::ranges::copy_if(options, std::back_inserter(restarts),
                         [&](Use use) { return !self(self, use.node->operand(use.operand)); });
    if (restarts.size() == options.size()) return false;
    chain.versions[value];
    chain.terms.insert(chain.terms.end(), restarts.begin(), restarts.end());
    return true;
  };
  if (!follow(follow, end.node->operand(end.operand))) chain.terms.push_back(end);
  for (const Use use : chain.terms) chain.restarts.push_back(use.node->operand(use.operand));
  return chain;
}

bool Chain::has_one_restart() const {
  return !restarts.empty() && std::ranges::count(restarts, restarts.front()) == std::ssize(restarts);
}

bool feeds_reduce_target(const Value* value) {
  constexpr int kFarthest = 12;
  return feeds_reduce_target(value, kFarthest);
}

Accumulations find_accumulations(ForLoop loop, bool fast_math) {
  const bool may_round = fast_math && !is_strict_math(*loop.node);
  const Influence influence = influence_of_carried(loop);
  Accumulations all;
  std::vector<size_t> others;
  for (size_t i = 0; i < loop.carried_count(); ++i) {
    std::optional<Chain> chain = trace_chain(loop.carried(i), {loop.body().last(), static_cast<int>(i)}, influence);
    if (chain && (!chain->rounds || may_round || (!chain->is_observed && feeds_reduce_target(loop.node->result(i))))) {
      all.found.push_back({{i}, std::move(*chain)});
    } else {
      others.push_back(i);
    }
  }
  for (size_t key = 0; key < loop.carried_count() && !others.empty(); ++key) {
    std::optional<Accumulation> contest = find_contest(loop, key, others, influence);
    if (!contest) continue;
    std::erase_if(all.found, [&](const Accumulation& plain) { return plain.carried.front() == key; });
    for (const size_t position : contest->carried) std::erase(others, position);
    all.found.push_back(std::move(*contest));
  }
  for (const size_t position : std::vector(others)) {
    if (std::ranges::count(others, position) == 0) continue;
    std::optional<Accumulation> linear = find_linear(loop, position, influence);
    if (linear && (may_round || !linear->chain.rounds) && adopt(std::move(*linear), all.found, others)) continue;
    if (std::optional<Accumulation> machine = find_machine(loop, position, influence))
      adopt(std::move(*machine), all.found, others);
  }
  if (!others.empty()) all.obstacle = others.front();
  return all;
}

std::optional<std::vector<Op>> Accumulations::combiners() const {
  if (obstacle || !std::ranges::all_of(found, &Accumulation::is_reduction)) return std::nullopt;
  std::vector<Op> all;
  for (const Accumulation& accumulation : found) all.push_back(*accumulation.chain.combiner);
  return all;
}

bool Accumulations::has_recurrence() const { return std::ranges::any_of(found, &Accumulation::is_recurrence); }

std::optional<std::vector<Op>> free_combiners(ForLoop loop) {
  if (loop.body().last()->op != Op::Yield) return std::nullopt;
  if (loop.kind() >= LoopKind::Parallel) return loop.node->attributes.combiners;
  return find_accumulations(loop).combiners();
}

}  // namespace landspout::ir
