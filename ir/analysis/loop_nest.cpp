#include "ir/analysis/loop_nest.h"

#include <algorithm>

#include "ir/analysis/iteration_pair.h"

namespace landspout::ir {
namespace {

using Kind = Dependence::Kind;

/// Accesses that meet this few iterations apart do so however long the loop turns out to be.
constexpr int kNear = 8;

/// An index is an I32, and the low bits of a sum or product do not depend on the width in which it is computed.
Polynomial expand_through_casts(Value* index) {
  Polynomial sum;
  const Polynomial whole = Polynomial::of(index);
  for (const auto& [product, coefficient] : whole.terms()) {
    Polynomial term(coefficient);
    for (Value* factor : product) {
      const Node* cast = factor->defined_by(Op::Convert);
      const bool is_integral = cast != nullptr && is_integer(cast->operand(0)->type);
      term = term * (is_integral ? expand_through_casts(cast->operand(0)) : Polynomial({factor}, 1));
    }
    sum = sum + term;
  }
  return sum;
}

bool step_alike(const std::vector<Subscripts>& all, const Iterations& iterations) {
  return std::ranges::all_of(all, [&](const Subscripts& each) {
    return each.first.stride(iterations.first.index()) == each.second.stride(iterations.second.index());
  });
}

const Node* row_start_in(const Polynomial& index) {
  for (const auto& [product, coefficient] : index.terms()) {
    const Node* load = product.size() == 1 && coefficient == 1 ? product[0]->defined_by(Op::Load) : nullptr;
    if (load != nullptr && load->operand(0)->buffer.row_starts) return load;
  }
  return nullptr;
}

}  // namespace

LoopNest::LoopNest(std::vector<Node*> roots, Speculation& speculation)
    : roots_(std::move(roots)),
      speculation_(speculation),
      effects_(effects_of(*roots_[0])),
      witnesses_({roots_[0]}, speculation) {
  for (size_t i = 1; i < roots_.size(); ++i)
    std::ranges::copy(effects_of(*roots_[i]).writes, std::back_inserter(effects_.writes));
  for (const Node* root : roots_) {
    walk(*root, [&](Node* node) {
      if (!is_access(node->op) || root->defines_inside(node->operand(0)) || !effects_.may_write(node->operand(0)))
        return;
      const auto array = std::ranges::find_if(
          arrays_, [&](const std::vector<Node*>& each) { return may_alias(each[0]->operand(0), node->operand(0)); });
      (array != arrays_.end() ? *array : arrays_.emplace_back()).push_back(node);
    });
  }
}

bool LoopNest::is_invariant(const Value* value) {
  if (const auto known = invariant_.find(value); known != invariant_.end()) return known->second;
  const Node* node = value->node;
  return invariant_[value] =
             std::ranges::none_of(roots_, [&](const Node* root) { return root->defines_inside(value); }) ||
             (node != nullptr && is_repeatable(*node, effects_) &&
              std::ranges::all_of(node->operands(), [&](const Value* operand) { return is_invariant(operand); }));
}

bool LoopNest::is_fixed(const Value* value) {
  const Node* node = value->node;
  if (node == nullptr) return value->is_constant() || value->region->owner() == nullptr;
  if (const auto known = fixed_.find(value); known != fixed_.end()) return known->second;
  return fixed_[value] = is_pure(node->op) && !is_math(node->op) && !node->operands().empty() &&
                         std::ranges::all_of(node->operands(), [&](const Value* each) { return is_fixed(each); });
}

bool LoopNest::is_carried(const Value* value) {
  if (!carried_) carried_.emplace(influence_of_carried({root()}));
  return carried_->reaches(value);
}

const Accumulation* LoopNest::counter_of(const Value* value) {
  if (!is_carried(value)) return nullptr;
  if (!counters_) {
    const ForLoop loop{roots_[0]};
    const bool carries = roots_.size() == 1 && loop.body().last()->op == Op::Yield;
    counters_ = carries ? find_accumulations(loop).found : std::vector<Accumulation>{};
    const auto grows = [&](Use term) {
      return term.node->op == Op::Add && speculation_.is_at_least(term.node->operand(term.operand), 0, term.node);
    };
    std::erase_if(*counters_, [&](const Accumulation& each) {
      const Chain& chain = each.chain;
      return !chain.is_observed || chain.combiner != Op::Add || !chain.restarts.empty() ||
             !is_integer(loop.carried(each.carried[0])->type) || !std::ranges::all_of(chain.terms, grows);
    });
  }
  const auto found =
      std::ranges::find_if(*counters_, [&](const auto& each) { return each.chain.versions.contains(value); });
  return found != counters_->end() ? &*found : nullptr;
}

int LoopNest::shape_of(const Node* access, const Address& address) {
  std::vector<int64_t> key = {access->operand(0)->id};
  // Loops with the same bounds are alike, so an index is named by its depth.
  std::map<const Value*, int64_t> depths;
  for (const Node* node = access; std::ranges::count(roots_, node) == 0;) {
    node = node->owner();
    if (node->op != Op::For) continue;
    depths.emplace(node->region().argument(0), -1 - std::ssize(depths));
    for (int i = 0; i < ForLoop::kFirstInitial; ++i) key.push_back(node->operand(i)->id);
  }
  key.push_back(INT64_MIN);
  for (const Value* table : address.tables) key.push_back(table->id);
  for (const Polynomial& subscript : address.subscripts) {
    key.push_back(INT64_MIN);
    for (const auto& [product, coefficient] : subscript.terms()) {
      if (product.empty() && &subscript == &address.subscripts.front()) continue;
      key.insert(key.end(), {coefficient, std::ssize(product)});
      for (const Value* factor : product) key.push_back(depths.contains(factor) ? depths[factor] : factor->id);
    }
  }
  return shapes_.try_emplace(std::move(key), shapes_.size()).first->second;
}

const LoopNest::Address& LoopNest::address_of(const Node* access) {
  const auto [entry, is_new] = addresses_.try_emplace(access);
  Address& address = entry->second;
  if (!is_new) return address;
  address.subscripts = {expand_through_casts(access->operand(1))};
  while (const Node* start = row_start_in(address.subscripts.back())) {
    address.subscripts.back() = address.subscripts.back() - Polynomial({start->result()}, 1);
    address.subscripts.push_back(expand_through_casts(start->operand(1)));
    address.tables.push_back(start->operand(0));
  }
  address.shape = shape_of(access, address);
  return address;
}

std::vector<Subscripts> LoopNest::subscripts(const Node* a, const Node* b) {
  const Address& first = address_of(a);
  const Address& second = address_of(b);
  if (!first.tables.empty() && !second.tables.empty() && !may_alias(first.tables[0], second.tables[0])) return {};
  std::vector<Subscripts> all;
  for (size_t level = 0;; ++level) {
    Polynomial common;
    for (const auto& [product, coefficient] : first.subscripts[level].terms()) {
      const auto other = second.subscripts[level].terms().find(product);
      if (other != second.subscripts[level].terms().end() && other->second == coefficient &&
          std::ranges::all_of(product, [&](const Value* factor) { return is_invariant(factor); }))
        common = common + Polynomial(product, coefficient);
    }
    all.emplace_back(first.subscripts[level] - common, second.subscripts[level] - common);
    // Where a row is listed twice, its number says nothing.
    if (level == first.tables.size() || level == second.tables.size() || first.tables[level] != second.tables[level] ||
        first.tables[level]->buffer.alias_group != 0)
      return all;
  }
}

bool LoopNest::steps_with_loop(const Node* access) {
  return std::ranges::any_of(address_of(access).subscripts, [&](const Polynomial& each) {
    return each.stride(ForLoop{root()}.index()) != Polynomial();
  });
}

/// `a[i * n + k]` and `a[(i - 1) * n + k - weight[i]]` are a row apart, whatever the data in their columns.
bool LoopNest::meet_despite_data(const Node* a, const Node* b, const Iterations& iterations) {
  std::vector<Subscripts> all = subscripts(a, b);
  const auto varies = [&](const Value* factor) { return factor != iterations.first.index() && !is_invariant(factor); };
  const auto are_equal = [](const Subscripts& each) { return each.first == each.second; };
  const auto share_data = [&](const Subscripts& each) { return !(each.first - each.second).has_factor(varies); };
  if (!step_alike(all, iterations) || std::ranges::all_of(all, are_equal)) return false;
  const bool is_shared = std::ranges::all_of(all, share_data);
  for (Subscripts& each : all) {
    if (is_shared) each = {each.first.without(varies), each.second.without(varies)};
  }
  IterationPair pair(*this, {a, b}, all, iterations, IterationPair::Tests::Respected);
  const LinearModel::Traits traits =
      pair.require_meeting(is_shared ? IterationPair::Rows::Proved : IterationPair::Rows::Assumed);
  return pair.has_known_row() && (!is_shared || (traits & LinearModel::kLateOffset) == 0) && pair.is_possible();
}

Dependence LoopNest::decide(const Node* a, const Node* b, const Iterations& iterations) {
  IterationPair pair(*this, {a, b}, subscripts(a, b), iterations, IterationPair::Tests::Respected);
  const LinearModel::Traits traits = pair.require_meeting(IterationPair::Rows::Proved);
  if (!pair.is_possible()) return {.kind = Kind::Independent, .assumes_no_overflow = pair.may_overflow()};
  const Dependence carried{.kind = Kind::Carried};
  if ((traits & LinearModel::kCarriedValue) != 0) return carried;
  if ((traits & LinearModel::kData) != 0) {
    if (meet_despite_data(a, b, iterations)) return carried;
    const bool is_seen = roots_.size() == 1 && iterations.first.node == root() && witnesses_.meet(a, b);
    return {.kind = is_seen ? Kind::Carried : Kind::Unknown, .is_linear = false};
  }
  if ((traits & (LinearModel::kLateOffset | LinearModel::kLateExtent)) == 0) return carried;

  IterationPair tidy(*this, {a, b}, subscripts(a, b), iterations, IterationPair::Tests::Respected);
  const LinearModel::Traits left = tidy.require_meeting(IterationPair::Rows::Assumed);
  if (!tidy.is_possible())
    return {.kind = Kind::Conditional, .is_likely_independent = step_alike(subscripts(a, b), iterations)};
  tidy.require_distance_up_to(kNear);
  return (left & LinearModel::kLateOffset) == 0 && tidy.is_possible() ? carried : Dependence{Kind::Conditional};
}

Dependence LoopNest::dependence(const Node* a, const Node* b, const Iterations& iterations) {
  const Address& first = address_of(a);
  const Address& second = address_of(b);
  // Most pairs are independent whatever the tests around them, and in a large loop most are alike.
  const uint64_t gap =
      static_cast<uint64_t>(first.subscripts[0].constant_term()) - second.subscripts[0].constant_term();
  const auto [known, is_new] =
      without_tests_.try_emplace({first.shape, second.shape, gap, iterations.first.node, iterations.second.node,
                                  iterations.except, iterations.falling, iterations.lean});
  if (is_new) {
    IterationPair pair(*this, {a, b}, subscripts(a, b), iterations, IterationPair::Tests::Ignored);
    pair.require_meeting(IterationPair::Rows::Proved);
    if (!pair.is_possible()) known->second = {.kind = Kind::Independent, .assumes_no_overflow = pair.may_overflow()};
  }
  return known->second ? *known->second : decide(a, b, iterations);
}

bool LoopNest::are_independent(std::span<Node* const> accesses, const Iterations& iterations) {
  const bool is_one_loop = iterations.first.node == iterations.second.node;
  for (size_t i = 0; i < accesses.size(); ++i) {
    if (!iterations.first.node->contains(accesses[i])) continue;
    for (const Node* other : accesses.subspan(is_one_loop ? i : 0)) {
      if ((accesses[i]->op == Op::Load && other->op == Op::Load) || !iterations.second.node->contains(other)) continue;
      if (!dependence(accesses[i], other, iterations).is_ruled_out()) return false;
    }
  }
  return true;
}

bool LoopNest::are_independent(const Iterations& iterations) {
  return std::ranges::all_of(arrays_, [&](const auto& accesses) { return are_independent(accesses, iterations); });
}

bool LoopNest::needs_order() const {
  return effects_.opaque || effects_.synchronizes || escapes(*root()) || may_not_end_after_failure(*root());
}

bool has_disjoint_iterations(ForLoop loop, Speculation& speculation) {
  if (loop.kind() == LoopKind::Parallel) return true;
  LoopNest nest(loop, speculation);
  return !nest.needs_order() && nest.are_independent({loop, loop});
}

bool may_not_end_after_failure(const Node& loop) { return contains(loop, Op::Loop) && effects_of(loop).may_throw; }

}  // namespace landspout::ir
