#include "ir/passes/gpu/crew.h"

#include <algorithm>
#include <vector>

#include "ir/fold.h"
#include "ir/passes/gpu/group_reduction.h"
#include "ir/passes/gpu/team.h"
#include "ir/passes/lower/lower_guards.h"
#include "ir/transform/scan.h"

namespace landspout::ir {
namespace {

Value* count_of(Builder& builder, ForLoop loop) {
  return builder.convert(builder.trip_count(loop.low(), loop.high(), loop.step()), Type::I32);
}

void make_sequential(Node* loop) {
  loop->attributes.loop = LoopKind::Sequential;
  loop->attributes.combiners.clear();
  loop->attributes.role = Role::None;
}

class Crew {
 public:
  Crew(Grid grid, const CrewPlan& plan, const DeviceTraits& device)
      : plan_(plan),
        device_(device),
        lane_(grid.local_id(0)),
        builder_(grid.body().first()),
        team_(builder_, {.lanes = plan.lanes()}, builder_.i32(1), builder_.i32(0), lane_) {}

  /// What has happened since the last barrier.
  using Pending = std::vector<Effects>;

  Pending run(const Region& region, Pending pending) {
    for (Node* node : region.nodes()) {
      if (is_pure(node->op)) continue;
      builder_.move_before(node);
      builder_.position = node->position;
      // A barrier ends each round, and each way out of one, so that the next starts afresh.
      if (node->op == Op::Break || (node->op == Op::Yield && is_loop(node->owner()->op))) meet(pending);
      if (is_terminator(node->op)) continue;
      if (is_walked_by_all(*node)) {
        pending = run_structure(*node, pending);
        continue;
      }
      const Effects effects = effects_of(*node);
      // Of two checks that fail, the first is reported only if the group has stopped in between.
      const auto conflicts = [&](const Effects& earlier) { return !commutes(effects, earlier) || earlier.may_throw; };
      if (std::ranges::any_of(pending, conflicts)) meet(pending);
      pending.push_back(effects);
      if (const SharedLoop* shared = plan_.find(node)) {
        share(*shared);
      } else if (!effects.writes.empty()) {
        node->replace_with(team_.run_in_one_lane(*node));
      }
    }
    return pending;
  }

 private:
  void meet(Pending& pending) {
    builder_.node(Op::Barrier);
    pending.clear();
  }

  /// Whether all work-items follow its branches and rounds, with barriers within.
  bool is_walked_by_all(const Node& node) const {
    const auto is_shared = [&](const Node* inner) { return plan_.find(inner) != nullptr; };
    return !is_shared(&node) && (any_within(node, is_shared) || escapes(node));
  }

  Pending run_structure(const Node& node, const Pending& before) {
    Pending after = node.op == Op::For ? before : Pending{};
    for (const Region* region : node.regions()) std::ranges::move(run(*region, before), std::back_inserter(after));
    return after;
  }

  void share(const SharedLoop& shared) {
    Node* root = shared.loops.front().node;
    for (Node* inner : collect(*root, Op::For)) make_sequential(inner);
    make_sequential(root);
    switch (shared.kind) {
      case SharedLoop::Kind::Spread: return root->replace_with(spread(shared));
      case SharedLoop::Kind::Parts: return run_in_parts({root}, shared.copies);
      case SharedLoop::Kind::Ordered:
        return root->replace_with(team_.share(*shared.row, {.items = plan_.lanes(), .copies = shared.copies}));
    }
  }

  Values spread(const SharedLoop& shared) {
    const ForLoop root = shared.loops.front();
    Values counts;
    Value* total = builder_.i32(1);
    for (const ForLoop loop : shared.loops) total = builder_.mul(total, counts.emplace_back(count_of(builder_, loop)));
    Values identities;
    for (size_t i = 0; i < root.carried_count(); ++i)
      identities.push_back(
          builder_.constant(root.initial(i)->type, identity_of(shared.combiners[i], root.initial(i)->type)));
    Values numbers;
    const auto round = [&](Value* first, Values partials) {
      Jam jam(builder_, shared.copies);
      for (int copy = 0; copy < shared.copies; ++copy) {
        Value* rest = numbers.emplace_back(builder_.add(first, copy * plan_.lanes()));
        if (copy > 0) jam.restrict(copy, builder_.lt(rest, total));
        for (size_t level = shared.loops.size(); level-- > 0;) {
          const ForLoop loop = shared.loops[level];
          Value* above = level == 0 ? builder_.i32(0) : builder_.op(Op::UDiv, {rest, counts[level]});
          Value* steps = builder_.convert(builder_.sub(rest, builder_.mul(above, counts[level])), loop.index()->type);
          jam.map(copy, loop.index(), builder_.add(builder_.mul(steps, loop.step()), loop.low()));
          rest = above;
        }
      }
      for (size_t i = 0; i < identities.size(); ++i) jam.map_all(root.carried(i), identities[i]);
      for (size_t level = 0; level + 1 < shared.loops.size(); ++level) {
        for (Node* node : shared.loops[level].body().nodes()) {
          if (is_pure(node->op)) jam.emit(*node);
        }
      }
      const Values terms = jam.emit_body(shared.loops.back().body());
      for (size_t t = 0; t < terms.size(); ++t) {
        const size_t i = t % partials.size();
        Value* term = builder_.select(builder_.lt(numbers[t / partials.size()], total), terms[t], identities[i]);
        partials[i] = builder_.op(shared.combiners[i], {partials[i], term});
      }
      return partials;
    };
    const ForLoop rounds =
        builder_.for_loop(lane_, total, builder_.i32(plan_.lanes() * shared.copies), identities, round);
    rounds.node->attributes.unroll = 1;
    // Several copies have one check each.
    for (size_t i = 0; Node* guard : collect(*rounds.node, Op::Guard)) set_rank(*guard, numbers[i++ % numbers.size()]);
    if (identities.empty()) return {};
    GroupReduction reduction(builder_, device_, plan_.lanes(), lane_, shared.combiners, identities);
    return combine(builder_, shared.combiners, root.initials(),
                   team_.broadcast(reduction.reduce(rounds.node->results())));
  }

  void run_in_parts(ForLoop loop, int copies) {
    Value* count = count_of(builder_, loop);
    const Type type = loop.index()->type;
    renumber(loop, builder_.convert(count, type), loop.step());
    Scan scan(loop, find_accumulations(loop, /*fast_math=*/true));
    Value* length = builder_.divide_rounding_up(count, builder_.i32(plan_.lanes()));
    Value* first = builder_.mul(lane_, length);
    Values operands{builder_.convert(first, type),
                    builder_.convert(builder_.min(builder_.add(first, length), count), type), loop.step()};
    operands.insert(operands.end(), scan.blank().begin(), scan.blank().end());
    const Values slots = scan.allocate(builder_, Space::Local, builder_.i32(plan_.lanes()));
    Node* part = Cloner().clone(builder_, *loop.node);
    part->set_operands(operands);
    part->attributes.unroll = copies;
    Scan::write(builder_, slots, lane_, part->results());
    builder_.node(Op::Barrier);
    for (int distance = 1; distance < plan_.lanes(); distance *= 2) {
      builder_.if_then(builder_.eq(builder_.both(lane_, builder_.i32(2 * distance - 1)), builder_.i32(0)), [&] {
        const Values own = scan.read(builder_, slots, lane_);
        Scan::write(builder_, slots, lane_,
                    scan.join(builder_, own, scan.read(builder_, slots, builder_.add(lane_, distance))));
      });
      builder_.node(Op::Barrier);
    }
    scan.finish(scan.join(builder_, loop.initials(), scan.read(builder_, slots, builder_.i32(0))));
  }

  const CrewPlan& plan_;
  const DeviceTraits& device_;
  Value* lane_;
  Builder builder_;
  Team team_;
};

}  // namespace

void run_as_crew(Grid grid, const CrewPlan& plan, const DeviceTraits& device) {
  Crew(grid, plan, device).run(grid.body(), {});
  for (Node* alloc : collect(*grid.node, Op::Alloc)) {
    if (alloc != grid.body().first()) alloc->move_before(grid.body().first());
  }
  grid.node->attributes.role = Role::LeavesTogether;
}

}  // namespace landspout::ir
