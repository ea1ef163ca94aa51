#include "ir/passes/loops/split_searches.h"

#include <algorithm>

#include "ir/analysis/loop_nest.h"
#include "ir/clone.h"
#include "ir/transform/nest.h"
#include "ir/transform/rehearsal.h"
#include "ir/transform/rewrite.h"

namespace landspout::ir {
namespace {

/// Fewer iterations are done in order before a launch would be.
constexpr int64_t kShortestSearch = 4096;

struct Windows {
  int64_t first;
  int64_t growth;
};

/// A window costs a round trip to the host, and what lies in it beyond the hit is wasted.
Windows windows_for(ForLoop loop, const DeviceTraits& device) {
  const bool is_heavy = has_loop(loop.body());
  if (device.has_work_groups) return {int64_t{is_heavy ? 256 : 16384} * device.compute_units, 16};
  // The first ones wake no thread, so that an early hit costs next to nothing.
  return {is_heavy ? device.compute_units : 1024, 4};
}

bool leaves(const Node* exit, const Node& loop) {
  return exit->op == Op::Return || (exit->op == Op::Break && !loop.contains(exit->target));
}

/// The outermost arms of branches from which every way leads out of the loop.
void find_exits(const Region& region, const Node& loop, std::vector<Region*>& exits) {
  for (const Node* node : region.nodes()) {
    for (Region* arm : node->regions()) {
      const auto goes_on = [&](const Node* inner) {
        return inner->op == Op::Break && !leaves(inner, loop) && inner->target->contains(node);
      };
      if (node->op == Op::If && arm->last()->op != Op::Yield && !any_within(*arm, goes_on)) {
        exits.push_back(arm);
      } else {
        find_exits(*arm, loop, exits);
      }
    }
  }
}

std::vector<Region*> exits_from(ForLoop loop) {
  std::vector<Region*> exits;
  find_exits(loop.body(), *loop.node, exits);
  return exits;
}

Builder emptied(Region& arm) {
  while (arm.last() != nullptr) arm.last()->erase();
  return Builder(arm);
}

ForLoop copy_without_exits(ForLoop loop) {
  Builder builder(loop.node);
  const ForLoop copy{Cloner().clone(builder, *loop.node)};
  for (Region* arm : exits_from(copy)) {
    arm->owner()->set_operand(0, builder.boolean(arm != &arm->owner()->region(0)));
    emptied(*arm).node(Op::Unreachable);
  }
  return copy;
}

bool reads_only_its_own(ForLoop loop, Speculation& speculation) {
  LoopNest nest(loop, speculation);
  for (const std::vector<Node*>& accesses : nest.arrays()) {
    for (const Node* load : accesses) {
      const auto feeds = [&](const Node* write) {
        return write->op != Op::Load && !nest.dependence(load, write).is_ruled_out();
      };
      if (load->op == Op::Load && std::ranges::any_of(accesses, feeds)) return false;
    }
  }
  return true;
}

class Search {
 public:
  Search(ForLoop loop, PassContext& context)
      : loop_(loop), context_(context), speculation_(context.speculation), builder_(loop.node) {}

  void split() {
    Value* trips = builder_.trip_count(loop_.low(), loop_.high(), loop_.step());
    if (!is_worthwhile(trips) || !speculation_.is_at_most(trips, INT32_MAX, loop_.node)) return;
    const ForLoop before = copy_without_exits(loop_);
    if (!is_possible(before)) return before.node->erase();
    builder_.move_before(before.node);
    Value* count = builder_.convert(trips, Type::I32);
    Value* first = builder_.min(builder_.max(find_first(count), builder_.i32(0)), count);
    // The bounds come out the same with the min, and it keeps their ranges known.
    Value* stop = builder_.min(index_at(first), builder_.max(loop_.high(), loop_.low()));
    before.node->set_operand(1, stop);
    context_.applied(loop_.node, "the first iteration that leaves the loop is searched for in parallel");
    run_last(stop, before.node->results());
  }

 private:
  bool is_annotated() const { return loop_.kind() == LoopKind::Annotated; }

  bool is_worthwhile(Value* trips) {
    if (is_annotated()) return true;
    // An iteration that Java never reaches might not end.
    if (contains(*loop_.node, Op::Loop) ||
        any_within(*loop_.node, [](const Node* node) { return node->attributes.loop != LoopKind::Sequential; }))
      return false;
    const bool repeats = enclosing(loop_.node, Op::For) != nullptr || enclosing(loop_.node, Op::Loop) != nullptr;
    return !repeats && !speculation_.is_at_most(trips, kShortestSearch, loop_.node);
  }

  bool is_possible(ForLoop before) {
    const Accumulations accumulations = find_accumulations(before, context_.options.fast_math);
    return !influence_of_carried(loop_).steers(loop_.node) && !escapes(*before.node) && !accumulations.obstacle &&
           can_rehearse(before, influence_of_carried(before)) &&
           (is_annotated() ? reads_only_its_own(before, speculation_) : has_disjoint_iterations(before, speculation_));
  }

  /// The iteration that was found leaves or throws, so no loop is left that could be taken for long serial code.
  void run_last(Value* index, const Values& carried) {
    builder_.move_before(loop_.node);
    loop_.index()->replace_with(index);
    for (size_t i = 0; i < carried.size(); ++i) loop_.carried(i)->replace_with(carried[i]);
    loop_.node->replace_with(builder_.if_else(
        builder_.lt(index, loop_.high()), [&] { return move_body(builder_, loop_.body()); }, [&] { return carried; }));
  }

  Value* index_at(Value* number) {
    return builder_.add(builder_.mul(builder_.convert(number, loop_.index()->type), loop_.step()), loop_.low());
  }

  /// Whether the iteration leaves or throws.
  Value* stops_at(Value* number) {
    Value* index = index_at(number);
    Node* block = builder_.node(Op::Block, {}, {Type::Bool});
    builder_.fill(block->add_region(), [&] {
      const ForLoop copy{Cloner().clone(builder_, *loop_.node)};
      for (Region* arm : exits_from(copy)) emptied(*arm).break_to(block, {builder_.boolean(true)});
      for (Node* guard : strip_for_rehearsal(copy, influence_of_carried(copy)))
        break_unless(guard, block, {builder_.boolean(true)});
      walk(*copy.node, [](Node* node) { node->attributes.loop = LoopKind::Sequential; });
      copy.index()->replace_with(index);
      for (size_t i = 0; i < copy.carried_count(); ++i) copy.carried(i)->replace_with(copy.initial(i));
      move_body(builder_, copy.body());
      copy.node->erase();
      return Values{builder_.boolean(false)};
    });
    return block->result();
  }

  /// The first number from `low` below `high` at which the loop stops, else `count`.
  Value* find_in(Value* low, Value* high, Value* count) {
    const ForLoop search =
        builder_.for_loop(low, high, builder_.i32(1), {count}, [&](Value* number, const Values& first) {
          return Values{builder_.min(first[0], builder_.select(stops_at(number), number, builder_.i32(INT32_MAX)))};
        });
    search.node->attributes.loop = LoopKind::Parallel;
    search.node->attributes.combiners = {Op::Min};
    return search.node->result();
  }

  Value* find_first(Value* count) {
    const Windows windows = windows_for(loop_, context_.device);
    if (speculation_.is_at_most(count, windows.first, loop_.node)) return find_in(builder_.i32(0), count, count);
    Node* rounds = builder_.node(Op::Loop, {builder_.i64(0)}, {Type::I32});
    Value* done = rounds->add_region().add_argument(Type::I64);
    builder_.fill(rounds->region(), [&] {
      const auto narrow = [&](Value* number) {
        return builder_.convert(builder_.min(builder_.max(number, builder_.i64(0)), builder_.convert(count, Type::I64)),
                                Type::I32);
      };
      Value* end = builder_.add(builder_.mul(done, windows.growth), windows.first);
      Value* first = find_in(narrow(done), narrow(end), count);
      builder_.if_then(builder_.le(first, narrow(end)), [&] { builder_.break_to(rounds, {first}); });
      return Values{end};
    });
    return rounds->result();
  }

  ForLoop loop_;
  PassContext& context_;
  Speculation& speculation_;
  Builder builder_;
};

}  // namespace

bool split_searches(Function& function, PassContext& context) {
  bool changed = false;
  for (Node* node : collect(function.body(), Op::For)) {
    if (runs_on_device(node) || node->attributes.loop >= LoopKind::Parallel || !escapes(*node) ||
        node->region().last()->op != Op::Yield)
      continue;
    changed = true;
    Search({node}, context).split();
    context.speculation.forget();
  }
  return changed;
}

}  // namespace landspout::ir
