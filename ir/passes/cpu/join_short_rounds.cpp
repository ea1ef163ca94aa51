#include "ir/passes/cpu/join_short_rounds.h"

#include <algorithm>
#include <unordered_map>
#include <utility>

#include "ir/clone.h"
#include "ir/passes/cpu/lanes.h"
#include "ir/transform/rewrite.h"

namespace landspout::ir {
namespace {

/// In operations. A loop with no more than this would be one chunk anyway.
constexpr int64_t kMostShortWork = 16 * 1024;
/// What an inner loop of unknown length counts as, so that a few iterations with one still get their threads.
constexpr int64_t kUnknownWork = kMostShortWork / 4;
constexpr int kFewestRounds = 16;

/// The launched loops within a region, but not those within them.
void find_launches(const Region& region, std::vector<Node*>& found) {
  for (Node* node : region.nodes()) {
    if (is_launched(node)) {
      found.push_back(node);
    } else {
      for (const Region* inner : node->regions()) find_launches(*inner, found);
    }
  }
}

std::vector<Node*> launches_in(const Node& loop) {
  std::vector<Node*> found;
  find_launches(loop.region(), found);
  return found;
}

void keep_in_order(const Node& rounds) {
  for (Node* loop : collect_if(rounds, is_launched)) {
    const bool suits_vectors = is_parallel_for(loop) && loop->operand(2)->is_constant(1) &&
                               loop->operand(2)->type == Type::I32 && !has_loop(loop->region()) &&
                               !contains(*loop, Op::Guard) && !contains(*loop, Op::Alloc);
    const std::vector<Op> combiners = std::exchange(loop->attributes.combiners, {});
    loop->attributes.role = Role::None;
    loop->attributes.loop = LoopKind::Sequential;
    if (suits_vectors) make_lanes({loop}, combiners);
  }
}

/// Builds, before a node, the number of operations in loops that come later.
class WorkBuilder {
 public:
  explicit WorkBuilder(Node* before) : before_(before), builder_(before) {}

  void assume(const Value* value, Value* replacement) { values_[value] = replacement; }

  /// Null unless the loop's own length can be computed here.
  Value* work_of(const Node& loop) {
    if (loop.op != Op::For) return nullptr;
    Values range;
    for (size_t i = 0; i < ForLoop::kFirstInitial; ++i) range.push_back(compute(loop.operand(i)));
    if (std::ranges::count(range, nullptr) > 0) return nullptr;
    Value* trips = builder_.min(builder_.trip_count(range[0], range[1], range[2]), builder_.i64(kMostShortWork + 1));
    return builder_.min(builder_.mul(trips, work_of(loop.region())), builder_.i64(kMostShortWork + 1));
  }

  /// That of the longest.
  Value* work_of(const std::vector<Node*>& loops) {
    Value* most = builder_.i64(0);
    for (const Node* loop : loops) {
      Value* work = work_of(*loop);
      if (work == nullptr) return nullptr;
      most = builder_.max(most, work);
    }
    return most;
  }

 private:
  Value* work_of(const Region& region) {
    Value* work = builder_.i64(0);
    for (const Node* node : region.nodes()) {
      if (is_loop(node->op)) {
        Value* inner = work_of(*node);
        work = builder_.add(work, inner != nullptr ? inner : builder_.i64(kUnknownWork));
        continue;
      }
      work = builder_.add(work, is_math(node->op) ? 16 : 1);
      for (const Region* inner : node->regions()) work = builder_.add(work, work_of(*inner));
    }
    return work;
  }

  bool is_visible(const Value* value) const {
    if (value->is_constant()) return true;
    for (const Node* at = before_; at != nullptr; at = at->owner()) {
      if (at->parent() != value->scope()) continue;
      while (at != nullptr && at->previous() != value->node) at = at->previous();
      return at != nullptr;
    }
    return false;
  }

  Value* compute(Value* value) {
    if (const auto known = values_.find(value); known != values_.end()) return known->second;
    if (is_visible(value)) return value;
    if (value->node == nullptr || !is_pure(value->node->op)) return nullptr;
    Values operands;
    for (Value* operand : value->node->operands()) operands.push_back(compute(operand));
    const bool is_known = std::ranges::count(operands, nullptr) == 0;
    return values_[value] = is_known ? builder_.pure(value->node->op, value->type, operands) : nullptr;
  }

  Node* before_;
  Builder builder_;
  std::unordered_map<const Value*, Value*> values_;
};

bool is_always_short(Node* launch, Speculation& speculation) {
  Value* work = WorkBuilder(launch).work_of(*launch);
  return speculation.is_at_most(work, kMostShortWork, launch);
}

/// Whether the arguments show that its rounds are few, or that the one in the middle is long.
bool is_worth_its_launches(Node* rounds, Speculation& speculation) {
  Builder builder(rounds);
  WorkBuilder middle(rounds);
  if (const ForLoop loop{rounds}; rounds->op == Op::For) {
    if (speculation.is_at_most(builder.trip_count(loop.low(), loop.high(), loop.step()), kFewestRounds - 1, rounds))
      return true;
    const auto half = [&](Value* end) { return builder.op(Op::Shr, {end, builder.constant(end->type, 1)}); };
    middle.assume(loop.index(), builder.add(half(loop.low()), half(loop.high())));
  }
  return std::ranges::any_of(launches_in(*rounds), [&](const Node* launch) {
    Value* work = middle.work_of(*launch);
    return work != nullptr && speculation.is_at_least(work, kMostShortWork + 1, rounds);
  });
}

/// The first node of a round that is too costly or too harmful to run twice.
Node* first_effect_of(const Node& rounds) {
  Node* node = rounds.region().first();
  for (; !has_loop(*node); node = node->next()) {
    const Effects effects = effects_of(*node);
    if (!effects.writes.empty() || effects.opaque || effects.synchronizes || node->op == Op::Alloc) break;
  }
  return node;
}

/// Builds a copy of the loop that goes on from the present round until one is long, or the loop ends. Its results are
/// the arguments of that round.
Values run_while_short(Builder& builder, Node& rounds, const Node* rest, Value* is_short) {
  const Values& arguments = rounds.region().arguments();
  Node* whole = builder.node(Op::Block);
  for (const Value* argument : arguments) whole->add_result(argument->type);
  const auto round = [&](const Values& own) {
    Cloner cloner;
    cloner.map(arguments, own);
    for (const Node* node = rounds.region().first(); node->op != Op::Yield; node = node->next()) {
      if (node == rest)
        builder.if_then(builder.negate(cloner.lookup(builder, is_short)), [&] { builder.break_to(whole, own); });
      cloner.clone(builder, *node);
    }
    return cloner.lookup(builder, rounds.region().last()->operands());
  };
  builder.fill(whole->add_region(), [&] {
    if (rounds.op == Op::Loop) {
      Region& body = builder.node(Op::Loop, arguments)->add_region();
      for (const Value* argument : arguments) body.add_argument(argument->type);
      builder.fill(body, [&] { return round(body.arguments()); });
      builder.node(Op::Unreachable);
      return Values();
    }
    const ForLoop loop{&rounds};
    const auto with = [](Value* index, Values carried) { return carried.insert(carried.begin(), index), carried; };
    const ForLoop copy =
        builder.for_loop(loop.index(), loop.high(), loop.step(), {arguments.begin() + 1, arguments.end()},
                         [&](Value* index, const Values& carried) { return round(with(index, carried)); });
    return with(loop.high(), copy.node->results());
  });
  keep_in_order(*whole);
  return whole->results();
}

/// A counted loop cannot jump ahead. So it carries the first round that has not run, and passes those before it.
void pass_finished_rounds(ForLoop loop, Node* choice) {
  Node* whole = Builder(loop.node).node(Op::Block);
  for (Value* result : loop.node->results()) result->replace_with(whole->add_result(result->type));
  Builder builder(whole->add_region());
  builder.insert(loop.node);
  builder.yield(loop.node->results());

  const Values carried(loop.body().arguments().begin() + 1, loop.body().arguments().end());
  loop.node->add_operand(loop.low());
  loop.node->add_result(loop.index()->type);
  Value* first_to_run = loop.body().add_argument(loop.index()->type);
  Value* next = choice->results().back();
  builder.move_before(loop.body().last());
  builder.if_then(builder.le(loop.high(), next), [&] { builder.break_to(whole, loop.body().last()->operands()); });
  loop.body().last()->add_operand(next);

  const std::vector<Node*> nodes = loop.body().nodes();
  builder.move_before(nodes.back());
  const auto pass = [&] {
    Values same = carried;
    same.push_back(first_to_run);
    return same;
  };
  const auto run = [&] {
    for (Node* node : std::span(nodes).first(nodes.size() - 1)) builder.insert(node);
    return nodes.back()->operands();
  };
  nodes.back()->set_operands(builder.if_else(builder.lt(loop.index(), first_to_run), pass, run));
}

bool test_each_round(Node* rounds) {
  Node* rest = first_effect_of(*rounds);
  Node* end = rounds->region().last();
  Value* work = end->op == Op::Yield ? WorkBuilder(rest).work_of(launches_in(*rounds)) : nullptr;
  if (work == nullptr) return false;
  Builder builder(rest);
  Value* is_short = builder.le(work, builder.i64(kMostShortWork));
  // The copy is made outside the loop that it copies, and moves in afterwards.
  builder.move_before(rounds);
  Values after_short = run_while_short(builder, *rounds, rest, is_short);
  Node* copy = rounds->previous();

  Values after_long = end->operands();
  if (rounds->op == Op::For) {
    std::ranges::rotate(after_short, after_short.begin() + 1);
    after_long.push_back(ForLoop{rounds}.index());
  }
  std::vector<Node*> remainder;
  for (Node* node = rest; node != end; node = node->next()) remainder.push_back(node);
  builder.move_before(end);
  const auto long_round = [&] {
    for (Node* node : remainder) builder.insert(node);
    return after_long;
  };
  Values next = builder.if_else(is_short, [&] { return builder.insert(copy), after_short; }, long_round);
  next.resize(end->operands().size());
  end->set_operands(next);
  if (rounds->op == Op::For) pass_finished_rounds({rounds}, end->previous());
  return true;
}

bool needs_the_host(const Node* node) {
  return node->op == Op::Grid || node->op == Op::Sort ||
         (node->op == Op::Alloc && node->result()->buffer.space == Space::Global);
}

/// Returns whether all of the loop's short rounds now run in order.
bool join_rounds(Node* rounds, PassContext& context) {
  Speculation& speculation = context.speculation;
  const std::vector<Node*> launches = launches_in(*rounds);
  if (launches.empty() || any_within(*rounds, needs_the_host) || is_worth_its_launches(rounds, speculation))
    return false;
  const auto is_direct = [&](const Node* launch) {
    const Node* owner = launch->owner();
    while (!is_loop(owner->op)) owner = owner->owner();
    return owner == rounds;
  };
  if (std::ranges::all_of(launches, [&](Node* launch) { return is_always_short(launch, speculation); })) {
    keep_in_order(*rounds);
    context.applied(rounds,
                    "the parallel loops in this one are too short for threads, so all its rounds are one launch");
  } else if (std::ranges::all_of(launches, is_direct) && test_each_round(rounds)) {
    context.applied(rounds, "rounds whose parallel loops are too short for threads share one launch");
  } else {
    return false;
  }
  speculation.forget();
  return true;
}

bool search(const Region& region, PassContext& context) {
  bool changed = false;
  for (Node* node : region.nodes()) {
    if (is_launched(node)) continue;
    if (is_loop(node->op) && join_rounds(node, context)) {
      changed = true;
    } else {
      for (const Region* inner : node->regions()) changed |= search(*inner, context);
    }
  }
  return changed;
}

}  // namespace

bool join_short_rounds(Function& function, PassContext& context) {
  return !context.device.has_work_groups && search(function.body(), context);
}

}  // namespace landspout::ir
