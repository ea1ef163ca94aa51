#include "ir/analysis/recurrence.h"

#include <algorithm>
#include <bit>
#include <unordered_set>
#include <utility>

#include "ir/analysis/interval.h"
#include "ir/walk.h"

namespace landspout::ir {
namespace {

/// A summary has the square of this many coefficients.
constexpr size_t kMostMembers = 4;
/// A summary has each member once for each state.
constexpr int64_t kMostMachineValues = 16;
constexpr int kMostTransitionNodes = 512;

Value* next_of(ForLoop loop, size_t position) { return loop.body().last()->operand(position); }

/// The position, and those of the carried values that it depends on, in this iteration or through earlier ones.
std::vector<size_t> members_with(ForLoop loop, size_t position) {
  std::vector<size_t> members = {position};
  for (size_t known = 0; known < members.size() && members.size() <= kMostMembers;) {
    known = members.size();
    for (size_t other = 0; other < loop.carried_count(); ++other) {
      if (std::ranges::count(members, other) != 0) continue;
      const Influence influence(*loop.node, {loop.carried(other)});
      if (std::ranges::any_of(members, [&](size_t member) { return influence.reaches(next_of(loop, member)); }))
        members.push_back(other);
    }
  }
  if (members.size() > kMostMembers) members.clear();
  return members;
}

/// Whether a value has no bits outside the mask, in whichever iteration of whichever loops it is carried.
bool is_cut(const Value* value, Bits mask, std::unordered_set<const Value*>& seen) {
  if (value->is_constant()) return (value->bits & ~mask) == 0;
  if (const Node* cut = value->defined_by(Op::And)) return cut->operand(1)->is_constant(mask);
  const ForLoop loop{value->node != nullptr ? value->node : value->region->owner()};
  if (loop.node == nullptr || loop.node->op != Op::For || value == loop.index() || loop.body().last()->op != Op::Yield)
    return false;
  const size_t position = value->index - (value->node == nullptr ? 1 : 0);
  return !seen.insert(value).second ||
         (is_cut(loop.initial(position), mask, seen) && is_cut(next_of(loop, position), mask, seen));
}

/// Walks backwards from the values that an iteration ends with to those that it starts with.
class LinearTracer {
 public:
  LinearTracer(ForLoop loop, const Influence& influence) : loop_(loop), influence_(influence) {
    found_.is_linear = found_.chain.is_observed = true;
  }

  std::optional<Accumulation> trace(size_t position) {
    if (!follow(loop_.carried(position)) || found_.carried.size() > kMostMembers) return std::nullopt;
    for (const size_t member : found_.carried) {
      std::unordered_set<const Value*> seen;
      if (found_.mask && !is_cut(loop_.carried(member), *found_.mask, seen)) return std::nullopt;
    }
    return std::move(found_);
  }

 private:
  /// The low bits of sums and products depend on low bits alone, so one cut at the end does as well as one each time.
  bool cuts_alike(const Value* mask) {
    if (!mask->is_constant() || mask->bits <= 0 || !std::has_single_bit(static_cast<uint64_t>(mask->bits) + 1))
      return false;
    return std::exchange(found_.mask, mask->bits).value_or(mask->bits) == mask->bits;
  }

  bool follow(const Value* version) {
    if (!influence_.reaches(version) || !found_.chain.versions.try_emplace(version).second) return true;
    if (version->type == Type::Bool) return false;
    found_.chain.rounds |= is_float(version->type);
    if (version->region == &loop_.body()) {
      found_.carried.push_back(version->index - 1);
      return version->type == loop_.carried(found_.carried.front())->type && follow(next_of(loop_, version->index - 1));
    }
    Node* node = version->node != nullptr ? version->node : version->region->owner();
    if (node->regions().empty())
      return is_linear(*node) && std::ranges::all_of(node->operands(), [&](const Value* v) { return follow(v); });
    if (influence_.steers(node) || node->op == Op::Loop) return false;
    if (node->op != Op::For)
      return std::ranges::all_of(exits_of(*node), [&](Node* exit) { return follow(exit->operand(version->index)); });
    const ForLoop inner{node};
    const size_t position = version->index - (version->region != nullptr ? 1 : 0);
    return inner.body().last()->op == Op::Yield && follow(inner.initial(position)) && follow(next_of(inner, position));
  }

  bool is_linear(const Node& node) {
    const auto is_fixed = [&](size_t operand) { return !influence_.reaches(node.operand(operand)); };
    switch (node.op) {
      case Op::Add:
      case Op::Sub:
      case Op::Neg: return true;
      case Op::Mul:
      case Op::Fma: return is_fixed(0) || is_fixed(1);
      case Op::And: return cuts_alike(node.operand(1));
      case Op::Shl: return is_fixed(1);
      case Op::Div: return is_fixed(1) && is_float(node.result()->type);
      case Op::Select: return is_fixed(0);
      case Op::Convert: return is_float(node.operand(0)->type) && is_float(node.result()->type);
      default: return false;
    }
  }

  ForLoop loop_;
  const Influence& influence_;
  Accumulation found_;
};

/// Bounds integers from the bounds of some others, without a look at the branches around them.
class Bounds {
 public:
  void assume(const Value* value, Interval interval) { known_[value] = interval; }

  Interval of(const Value* value) {
    if (value->is_constant()) return Interval::point(value->bits);
    if (const auto known = known_.find(value); known != known_.end()) return known->second;
    const Interval interval = derive(value);
    return known_[value] = interval;
  }

 private:
  Interval derive(const Value* value) {
    const Node* node = value->node;
    if (node == nullptr || !is_integer(value->type)) return Interval::of(value->type);
    if (node->op == Op::Select) return hull(of(node->operand(1)), of(node->operand(2)));
    if (node->op == Op::If || node->op == Op::Block) {
      Interval all = Interval::none();
      for (const Node* exit : exits_of(*node)) all = hull(all, of(exit->operand(value->index)));
      return all;
    }
    if (!is_pure(node->op) || node->operands().empty()) return Interval::of(value->type);
    std::vector<Interval> operands;
    for (const Value* operand : node->operands()) operands.push_back(of(operand));
    return bound(node->op, value->type, node->operands().back()->type, operands);
  }

  std::unordered_map<const Value*, Interval> known_;
};

/// Ranges that hold the members' first values, and that no iteration leaves. Empty if they would be too wide.
std::vector<Interval> close_ranges(ForLoop loop, const std::vector<size_t>& members) {
  std::vector<Interval> ranges;
  for (const size_t member : members) ranges.push_back(Bounds().of(loop.initial(member)));
  for (std::vector<Interval> before; before != ranges;) {
    before = ranges;
    Bounds bounds;
    auto values = static_cast<int64_t>(members.size());
    for (size_t i = 0; i < members.size(); ++i) {
      if (ranges[i].is_empty() || !ranges[i].is_within({INT16_MIN, INT16_MAX})) return {};
      values *= ranges[i].high - ranges[i].low + 1;
      if (values > kMostMachineValues) return {};
      bounds.assume(loop.carried(members[i]), ranges[i]);
    }
    for (size_t i = 0; i < members.size(); ++i) ranges[i] = hull(ranges[i], bounds.of(next_of(loop, members[i])));
  }
  return ranges;
}

/// Whether the transition can be repeated, without its writes and checks, from a state that Java is not in.
bool can_probe(ForLoop loop, const std::vector<size_t>& members, const Influence& influence) {
  const Effects effects = effects_of(*loop.node);
  Values out_of_reach;
  int size = 0;
  const auto is_in_the_way = [&](const Node* node) {
    const bool repeats = node->op == Op::Load ? !influence.affects(node) && !effects.may_write(node->operand(0))
                                              : is_pure(node->op) || !node->regions().empty();
    if (!repeats) std::ranges::copy(node->results(), std::back_inserter(out_of_reach));
    return ++size > kMostTransitionNodes || is_loop(node->op) || node->op == Op::Unreachable;
  };
  for (const Node* node : transition_of(loop, members)) {
    if (any_within(*node, is_in_the_way)) return false;
  }
  const Influence unknown(*loop.node, out_of_reach);
  return std::ranges::none_of(members, [&](size_t member) { return unknown.reaches(next_of(loop, member)); });
}

}  // namespace

std::optional<Accumulation> find_linear(ForLoop loop, size_t position, const Influence& influence) {
  return LinearTracer(loop, influence).trace(position);
}

std::optional<Accumulation> find_machine(ForLoop loop, size_t position, const Influence& influence) {
  const auto may_be_small = [&](size_t member) {
    const Value* initial = loop.initial(member);
    return initial->type == Type::Bool || (is_integer(initial->type) && initial->is_constant());
  };
  if (!may_be_small(position)) return std::nullopt;
  Accumulation machine{members_with(loop, position)};
  if (machine.carried.empty() || !std::ranges::all_of(machine.carried, may_be_small)) return std::nullopt;
  const std::vector<Interval> ranges = close_ranges(loop, machine.carried);
  if (ranges.empty() || !can_probe(loop, machine.carried, influence)) return std::nullopt;
  machine.chain.is_observed = true;
  machine.states = {{}};
  for (const Interval range : ranges) {
    for (std::vector<Bits> state : std::exchange(machine.states, {})) {
      for (state.push_back(range.low); state.back() <= range.high; ++state.back()) machine.states.push_back(state);
    }
  }
  return machine;
}

std::vector<Node*> transition_of(ForLoop loop, const std::vector<size_t>& positions) {
  Values olds;
  Values nexts;
  for (const size_t position : positions) {
    olds.push_back(loop.carried(position));
    nexts.push_back(next_of(loop, position));
  }
  const Influence influence(*loop.node, olds);
  std::vector<Node*> nodes = slice(loop.body().nodes(), nexts, [](const Node*) { return false; });
  std::erase_if(nodes, [&](const Node* node) {
    return std::ranges::none_of(node->results(), [&](const Value* result) { return influence.reaches(result); });
  });
  return nodes;
}

}  // namespace landspout::ir
