#include "ir/analysis/range_deriver.h"

#include <algorithm>
#include <array>

#include "ir/analysis/accumulation.h"
#include "ir/walk.h"

namespace landspout::ir {
namespace {

using Kind = Assumptions::Term::Kind;

// These keep the analysis linear in the size of the function.
constexpr int kContextBudget = 64;
constexpr size_t kMaxUses = 128;
constexpr int kMaxConditionDepth = 8;
constexpr int kMaxDepth = 100;

std::span<const Use> some_uses(const Value* value) {
  return std::span(value->uses).first(std::min(value->uses.size(), kMaxUses));
}

/// `next` is `value` divided or shifted right, so it lies between `value` and zero.
bool shrinks(const Value* next, const Value* value) {
  const Node* node = next->node;
  if (node == nullptr || (node->op != Op::Shr && node->op != Op::Div) || node->operand(0) != value) return false;
  return node->operand(1)->is_constant() && node->operand(1)->bits > 0;
}

/// Another argument of the same loop that a test compares with this one, or null.
Value* opponent_of(const Value* argument) {
  for (const auto& [user, side] : some_uses(argument)) {
    if (user->op != Op::Lt && user->op != Op::Le) continue;
    Value* other = user->operand(1 - side);
    if (other != argument && other->region == argument->region) return other;
  }
  return nullptr;
}

}  // namespace

RangeDeriver::TermId RangeDeriver::term_of(Value* value, const Node* at) {
  Query query{at, at != nullptr ? kContextBudget : 0, {}};
  return in_context(value, query);
}

void RangeDeriver::forget() {
  general_.clear();
  derived_.clear();
  order_.clear();
}

RangeDeriver::TermId RangeDeriver::either(Type type, TermId a, TermId b) {
  return terms_.add({.kind = Kind::Either, .type = type, .inputs = {a, b, -1}});
}

RangeDeriver::TermId RangeDeriver::in_context(Value* value, Query& query) {
  const TermId anywhere = general(value);
  if (query.budget <= 0 || terms_.sample(anywhere).is_point() || value->type > Type::I64) return anywhere;
  --query.budget;
  if (value->type == Type::Bool) {
    if (const auto known = outcome(value, query, 0)) return terms_.fixed(Type::Bool, Interval::point(*known));
  }
  const bool is_operation = value->node != nullptr && is_pure(value->node->op);
  const bool is_index = value->region != nullptr && value->index == 0 && value->region->owner() != nullptr &&
                        value->region->owner()->op == Op::For;
  return narrow(is_operation || is_index ? derive(value, query) : anywhere, value, query, true);
}

RangeDeriver::TermId RangeDeriver::general(Value* value) {
  if (value->is_constant()) return terms_.fixed(value->type, Interval::point(value->bits));
  if (const auto found = general_.find(value); found != general_.end()) return found->second;
  if (depth_ > kMaxDepth) return unknown(value->type);
  ++depth_;
  general_[value] = unknown(value->type);  // What a cycle back to this value sees.
  derived_.push_back(value);
  Query query{nullptr, 0, {}};
  const TermId term = derive(value, query);
  --depth_;
  return general_[value] = term;
}

RangeDeriver::TermId RangeDeriver::derive(Value* value, Query& query) {
  if (value->type > Type::F64) return unknown(value->type);
  if (value->region != nullptr) return derive_argument(value, query);
  const Node& node = *value->node;
  if (node.op == Op::FloatToHalf) return terms_.fixed(Type::I32, {INT16_MIN, INT16_MAX});
  if (is_pure(node.op) && !node.operands().empty()) return derive_operation(node, query);
  if (node.op == Op::If || node.op == Op::Block || node.op == Op::Loop) return derive_result(value);
  if (node.op != Op::Load && node.op != Op::HeapLoad) return unknown(value->type);
  switch (node.op == Op::Load ? node.operand(0)->buffer.element : node.attributes.element) {
    case Element::I8: return terms_.fixed(Type::I32, {INT8_MIN, INT8_MAX});
    case Element::I16: return terms_.fixed(Type::I32, {INT16_MIN, INT16_MAX});
    case Element::U16: return terms_.fixed(Type::I32, {0, UINT16_MAX});
    default: return unknown(value->type);
  }
}

RangeDeriver::TermId RangeDeriver::derive_operation(const Node& node, Query& query) {
  Assumptions::Term term{Kind::Operation, node.op, node.result()->type};
  for (size_t i = 0; i < node.operands().size(); ++i) {
    const bool is_arm = node.op == Op::Select && i > 0;
    if (is_arm) query.assumed.emplace_back(node.operand(0), i == 1);
    term.inputs[i] = in_context(node.operand(i), query);
    if (is_arm) query.assumed.pop_back();
  }
  return terms_.add(term);
}

RangeDeriver::TermId RangeDeriver::derive_argument(Value* argument, Query& query) {
  const Region& region = *argument->region;
  const Node* owner = region.owner();
  const Type type = argument->type;
  if (owner == nullptr) return &region == &function_.body() ? terms_.parameter(type, argument->index) : unknown(type);
  const auto index = [&](TermId low, TermId high, TermId step) {
    return terms_.add({.kind = Kind::Index, .type = type, .inputs = {low, high, step}});
  };
  if (owner->op == Op::Grid) {
    return index(terms_.fixed(type, Interval::point(0)), general(owner->operand(argument->index)),
                 terms_.fixed(type, Interval::point(1)));
  }
  if (owner->op == Op::For && argument->index == 0) {
    return index(in_context(owner->operand(0), query), in_context(owner->operand(1), query),
                 general(owner->operand(2)));
  }
  // A reduction may start from its identity.
  if (!is_integer(type) || region.last() == nullptr || region.last()->op != Op::Yield ||
      owner->attributes.loop >= LoopKind::Parallel) {
    return unknown(type);
  }
  if (Value* opponent = owner->op == Op::Loop ? opponent_of(argument) : nullptr) {
    if (const std::optional<TermId> range = derive_closing_in(argument, opponent)) return *range;
  }
  const int carried = argument->index - (owner->op == Op::For ? 1 : 0);
  return derive_carried(argument, owner->operand(carried + (owner->op == Op::For ? ForLoop::kFirstInitial : 0)),
                        {region.last(), carried});
}

/// Guesses that the value is never negative, and keeps the guess if one iteration preserves it.
RangeDeriver::TermId RangeDeriver::derive_carried(Value* argument, Value* initial, Use end) {
  const Type type = argument->type;
  Value* next = end.node->operand(end.operand);
  const TermId first = term_of(initial, argument->region->owner());
  if (shrinks(next, argument)) return either(type, first, terms_.fixed(type, Interval::point(0)));
  const Interval not_negative{0, max_of(type)};
  if (!terms_.sample(first).is_within(not_negative)) return unknown(type);
  const size_t mark = derived_.size();
  general_[argument] = terms_.fixed(type, not_negative);
  unchecked_loops_.push_back(argument->region->owner());
  TermId all = either(type, first, term_of(next, end.node));
  // Where it is only kept, it gains no new value.
  if (const Chain choices = trace_choices(argument, end); choices.versions.size() > 1) {
    TermId chosen = first;
    for (const Use use : choices.terms)
      chosen = either(type, chosen, term_of(use.node->operand(use.operand), use.node));
    all = terms_.add({.kind = Kind::Both, .type = type, .inputs = {all, chosen, -1}});
  }
  unchecked_loops_.pop_back();
  for (; derived_.size() > mark; derived_.pop_back()) general_.erase(derived_.back());
  return terms_.sample(all).is_within(not_negative) && terms_.ask(all, not_negative) ? all : unknown(type);
}

/// Guesses that two values move towards each other and at most just cross, as the ends of a binary search do.
std::optional<RangeDeriver::TermId> RangeDeriver::derive_closing_in(Value* argument, Value* opponent) {
  const Type type = argument->type;
  const Node* loop = argument->region->owner();
  const Node* end = argument->region->last();
  const auto start_of = [&](const Value* value) { return term_of(loop->operand(value->index), loop); };
  const bool rises = terms_.sample(start_of(argument)).low <= terms_.sample(start_of(opponent)).low;
  const std::array ends = rises ? std::array{argument, opponent} : std::array{opponent, argument};
  const std::array starts = {start_of(ends[0]), start_of(ends[1])};
  if (!terms_.sample(starts[0]).is_point() || !terms_.sample(starts[1]).is_point()) return std::nullopt;
  const TermId one = terms_.fixed(type, Interval::point(1));
  const std::array lows = {starts[0], terms_.operation(Op::Sub, type, starts[0], one)};
  const std::array highs = {terms_.operation(Op::Add, type, starts[1], one), starts[1]};

  const std::optional<TermId> former = general_.contains(opponent) ? std::optional(general_[opponent]) : std::nullopt;
  const size_t mark = derived_.size();
  std::array<TermId, 2> ranges{};
  for (size_t i = 0; i < 2; ++i) general_[ends[i]] = either(type, lows[i], highs[i]);
  for (size_t i = 0; i < 2; ++i) ranges[i] = either(type, starts[i], term_of(end->operand(ends[i]->index), end));
  for (; derived_.size() > mark; derived_.pop_back()) general_.erase(derived_.back());
  general_.erase(opponent);
  if (former) general_[opponent] = *former;
  general_[argument] = unknown(type);

  const auto is_ordered = [&](TermId a, TermId b) {
    const TermId holds = terms_.operation(Op::Le, Type::Bool, a, b);
    return terms_.sample(holds).is_within(Interval::point(1)) && terms_.ask(holds, Interval::point(1));
  };
  const auto is_kept = [&](size_t i) { return is_ordered(lows[i], ranges[i]) && is_ordered(ranges[i], highs[i]); };
  return is_kept(0) && is_kept(1) ? std::optional(ranges[rises ? 0 : 1]) : std::nullopt;
}

RangeDeriver::TermId RangeDeriver::derive_result(const Value* result) {
  if (!is_integer(result->type)) return unknown(result->type);
  TermId term = terms_.fixed(result->type, Interval::none());
  for (const Node* exit : exits_of(*result->node))
    term = either(result->type, term, term_of(exit->operand(result->index), exit));
  return term;
}

RangeDeriver::TermId RangeDeriver::narrow(TermId term, const Value* value, const Query& query, bool through_offsets) {
  const Type type = value->type;
  if (!is_integer(type)) return term;
  for (const auto& [user, side] : some_uses(value)) {
    if (user->op == Op::Add && through_offsets && side == 0 && user->operand(1)->is_constant()) {
      // What is known of `value + 1` is known of `value`.
      const TermId offset = general(user->operand(1));
      const TermId shifted = terms_.operation(Op::Add, type, term, offset);
      const TermId narrowed = narrow(shifted, user->result(), query, false);
      if (narrowed == shifted) continue;
      term = terms_.add(
          {.kind = Kind::Both, .type = type, .inputs = {term, terms_.operation(Op::Sub, type, narrowed, offset), -1}});
    }
    if (class_of(user->op) != OpClass::Compare) continue;
    const std::optional<bool> holds = outcome(user->result(), query, 0);
    if (!holds || (user->op == Op::ULt && (!*holds || side == 1))) continue;
    const bool is_equality = user->op == Op::Eq || user->op == Op::Ne;
    const Op opposite = is_equality ? (user->op == Op::Eq ? Op::Ne : Op::Eq) : (user->op == Op::Lt ? Op::Le : Op::Lt);
    const Kind kind = is_equality || (side == 0) == *holds ? Kind::Below : Kind::Above;
    term = terms_.add({kind, *holds ? user->op : opposite, type, {term, general(user->operand(1 - side)), -1}});
  }
  return term;
}

/// What a condition is known to be at the query's place, from the branches and guards that it takes part in.
std::optional<bool> RangeDeriver::outcome(const Value* condition, const Query& query, int depth) {
  for (const auto& [assumed, truth] : query.assumed) {
    if (assumed == condition) return truth;
  }
  for (const auto& [user, operand] : some_uses(condition)) {
    if (user->op == Op::Guard && operand == 0 && is_reliable(user) && precedes(user, query.at)) return true;
    if (user->op == Op::If && user != query.at) {
      const Node* inside = query.at;
      while (inside != nullptr && inside->owner() != user) inside = inside->owner();
      if (inside != nullptr) return inside->parent() == &user->region(0);
      const auto yields = [&](int branch) { return user->region(branch).last()->op == Op::Yield; };
      if (precedes(user, query.at) && yields(0) != yields(1)) return yields(0);
    }
    if (user->op < Op::And || user->op > Op::Xor || depth == kMaxConditionDepth) continue;
    const std::optional<bool> whole = outcome(user->result(), query, depth + 1);
    if (whole && user->op == Op::Xor && user->operand(1)->is_constant(1)) return !*whole;
    if (whole && user->op == (*whole ? Op::And : Op::Or)) return whole;
  }
  return std::nullopt;
}

/// A For may come to run in parts, and a part starts from what its forerunners leave whether or not they fail. So its
/// own guards say nothing of what it carries.
bool RangeDeriver::is_reliable(const Node* guard) const {
  return std::ranges::none_of(unchecked_loops_,
                              [&](const Node* loop) { return loop->op == Op::For && loop->contains(guard); });
}

/// Whether `node` has completed whenever `at` runs.
bool RangeDeriver::precedes(const Node* node, const Node* at) {
  while (at != nullptr && at->parent() != node->parent()) at = at->owner();
  if (at == nullptr) return false;
  if (!order_.contains(node) || !order_.contains(at)) {
    int position = 0;
    for (const Node* sibling = node->parent()->first(); sibling != nullptr; sibling = sibling->next())
      order_[sibling] = position++;
  }
  return order_[node] < order_[at];
}

}  // namespace landspout::ir
