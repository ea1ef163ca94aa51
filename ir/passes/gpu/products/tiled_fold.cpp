#include "ir/passes/gpu/products/tiled_fold.h"

#include <algorithm>

#include "ir/passes/gpu/products/ending.h"
#include "ir/passes/gpu/products/multiply.h"
#include "ir/transform/padding.h"

namespace landspout::ir::products {
namespace {

class TiledFold {
 public:
  explicit TiledFold(const Group& group)
      : group_(group),
        builder_(group.builder),
        shape_(group.shape),
        schedule_(group.schedule),
        fold_(group.shape.fold()),
        jam_(group.at_totals()) {}

  void emit(const DeviceTraits& device) {
    // What only the ending needs would take up registers all through the fold.
    Values inputs = shape_.term ? fold_.initials() : inputs_of(*fold_.node);
    if (shape_.product.sides_of_range() == 0) inputs.insert(inputs.end(), {fold_.low(), fold_.high()});
    const std::vector<Node*> early =
        slice(shape_.before, inputs, [](const Node* node) { return effects_of(*node).may_throw; });
    for (Node* node : early) jam_.emit(*node);
    const Values initials = jam_.lookup_each(fold_.initials());
    const bool may_ignore_signs = !schedule_.pads || shape_.term->step.node->attributes.relaxed;
    Value* is_in_doubt = has_negative_zero(builder_, may_ignore_signs ? Values() : initials);
    const Values totals = negate_if_needed(fold(negate_if_needed(initials)));
    jam_.map_each(fold_.node->results(), totals);
    for (Node* node : shape_.before) {
      if (std::ranges::count(early, node) == 0) emit_late(*node);
    }
    if (shape_.has_gaps() || schedule_.unit == Unit::Tf32)
      is_in_doubt = builder_.either(is_in_doubt, has_nan(builder_, totals));
    emit_ending(group_, jam_, is_in_doubt, device);
  }

 private:
  /// By now, the iteration that a place beyond the nest repeats may be writing.
  void emit_late(Node& node) {
    const bool may_race = !is_pure(node.op) && !commutes(effects_of(node), effects_of(*group_.nest.root()));
    for (size_t total = 0; may_race && total < jam_.size(); ++total) {
      if (Value* is_inside = group_.is_inside(total); !is_inside->is_constant()) jam_.restrict(total, is_inside);
    }
    jam_.emit(node);
    for (size_t total = 0; total < jam_.size(); ++total) jam_.restrict(total, nullptr);
  }

  /// Tensor cores only add.
  Values negate_if_needed(Values totals) const {
    if (schedule_.unit == Unit::Scalar || shape_.term->step.node->op != Op::Sub) return totals;
    for (Value*& total : totals) total = builder_.op(Op::Neg, {total});
    return totals;
  }

  /// Sets `first_` and `slabs_` to cover the steps that the tile has, and returns where zeros take over, if they do.
  Value* find_slabs(Extremes& extremes) {
    Value* low = jam_.lookup(0, shape_.steps.least);
    Value* high = jam_.lookup(0, shape_.steps.greatest);
    Value* slab = builder_.i32(schedule_.slab);
    first_ = low;
    if (!schedule_.pads) {
      slabs_ = builder_.op(Op::UDiv, {builder_.sub(high, low), slab});
      return nullptr;
    }
    Value* last_needed = high;
    if (shape_.product.sides_of_range() != 0) {
      if (const std::optional<Extremes::Range> own = extremes.of(fold_.low()))
        first_ = builder_.add(low, builder_.both(builder_.sub(own->least, low), builder_.i32(-schedule_.slab)));
      if (const std::optional<Extremes::Range> own = extremes.of(fold_.high()))
        last_needed = builder_.max(own->greatest, first_);
    }
    slabs_ = builder_.divide_rounding_up(builder_.sub(last_needed, first_), slab);
    Value* rest = builder_.op(Op::URem, {builder_.sub(high, low), slab});
    return group_.speculation.is_within(rest, Interval::point(0), nullptr) ? nullptr : high;
  }

  Values fold(const Values& initials) {
    Extremes extremes = group_.extremes();
    Value* end = find_slabs(extremes);
    stages_.emplace(Stages{Stage(group_, 0, end), Stage(group_, 1, end)});
    const auto all_steps = [&] {
      const Values totals = schedule_.copies_async() ? fold_copied_slabs(initials) : fold_fetched_slabs(initials);
      return schedule_.pads ? totals : fold_rest(totals);
    };
    Value* has_work =
        shape_.product.sides_of_range() != 0 ? builder_.lt(builder_.i32(0), slabs_) : builder_.boolean(true);
    for (const Condition& guard : shape_.guards) has_work = builder_.both(has_work, extremes.may_hold(guard));
    // The barrier keeps the reads before the fold apart from the writes after it.
    const auto no_steps = [&] { return builder_.node(Op::Barrier), initials; };
    return has_work->is_constant(1) ? all_steps() : builder_.if_else(has_work, all_steps, no_steps);
  }

  Value* first_of(Value* slab) const { return builder_.add(first_, builder_.mul(slab, schedule_.slab)); }

  Values over_slabs(const Values& initials, const Builder::LoopBody& body) const {
    const ForLoop loop = builder_.for_loop(builder_.i32(0), slabs_, builder_.i32(1), initials, body);
    loop.node->attributes.unroll = 1;
    return {loop.node->results().begin(), loop.node->results().begin() + total_count()};
  }

  ptrdiff_t total_count() const { return schedule_.totals() * std::ssize(fold_.node->results()); }

  Values multiply(Slab slab, const Values& carried, const Meanwhile& meanwhile) const {
    const Values totals(carried.begin(), carried.begin() + total_count());
    if (schedule_.unit != Unit::Scalar) return multiply_on_tensor_cores(group_, *stages_, slab, totals, meanwhile);
    meanwhile(0);
    meanwhile(1);
    return fold_in_order(group_, *stages_, jam_, slab, totals);
  }

  /// The loop carries the totals, and a later slab's values, which are on their way while this one is folded. Local
  /// memory has two slabs, so that one can be written while slower work-items still read the other. Tensor cores that
  /// work from a panel leave the work-items time to write the next slab meanwhile, or to have side 1 of it copied.
  Values fold_fetched_slabs(Values initials) const {
    const auto slab_at = [&](Value* number, int later) {
      Value* own = builder_.add(number, later);
      return Slab{first_of(later == 0 ? own : builder_.min(own, builder_.add(slabs_, -1))),
                  builder_.both(own, builder_.i32(1))};
    };
    const auto is_copied = [&](size_t side) { return schedule_.stagings[side].copies_async; };
    std::array<Values, 2> fetched;
    const auto publish = [&](size_t side, Slab slab) { (*stages_)[side].publish(slab, fetched[side]); };
    const auto fetch = [&](size_t side, Slab slab) { fetched[side] = (*stages_)[side].fetch(slab.first); };
    const auto bring_in = [&](size_t side, Value* number, int later) {
      if (is_copied(side)) return start_copies(side, builder_.add(number, later), slab_at(number, later).slot);
      publish(side, slab_at(number, later));
      fetch(side, slab_at(number, later + 1));
    };
    const auto with_fetched = [&](Values values) {
      for (const Values& more : fetched) values.insert(values.end(), more.begin(), more.end());
      return values;
    };
    for (size_t side = 0; side < 2 && !is_copied(side); ++side) fetch(side, slab_at(builder_.i32(0), 0));
    for (size_t side = 0; side < 2 && schedule_.has_panel; ++side) bring_in(side, builder_.i32(0), 0);
    const Values totals = over_slabs(with_fetched(std::move(initials)), [&](Value* number, const Values& carried) {
      const auto middle = carried.begin() + total_count() + std::ssize(fetched[0]);
      fetched = {Values(carried.begin() + total_count(), middle), Values(middle, carried.end())};
      for (size_t side = 0; side < 2 && !schedule_.has_panel; ++side) publish(side, slab_at(number, 0));
      if (is_copied(1)) await_copies(0);
      builder_.node(Op::Barrier);
      for (size_t side = 0; side < 2 && !schedule_.has_panel; ++side) fetch(side, slab_at(number, 1));
      return with_fetched(multiply(slab_at(number, 0), carried, [&](size_t side) {
        if (schedule_.has_panel) bring_in(side, number, 1);
      }));
    });
    if (is_copied(1)) await_copies(0);
    return totals;
  }

  void start_copies(size_t side, Value* number, Value* slot) const {
    (*stages_)[side].start_copies({first_of(number), slot}, builder_.lt(number, slabs_));
  }

  void await_copies(int most_pending) const { builder_.node(Op::AwaitCopies, {builder_.i32(most_pending)}); }

  /// While one slab is folded, all others in local memory are on their way. After the barrier, nobody reads the one
  /// before any more, so the newest takes its place. The loop carries the totals and those two slots.
  Values fold_copied_slabs(Values initials) const {
    const int ahead = schedule_.depth - 1;
    for (int number = 0; number < ahead; ++number) {
      if (number > 0) await_copies(ahead);
      for (size_t side = 0; side < 2; ++side) start_copies(side, builder_.i32(number), builder_.i32(number));
    }
    initials.insert(initials.end(), {builder_.i32(0), builder_.i32(ahead)});
    const Values totals = over_slabs(initials, [&](Value* number, const Values& carried) {
      const Slab slab{first_of(number), carried[total_count()]};
      await_copies(ahead - 1);
      builder_.node(Op::Barrier);
      Values results = multiply(slab, carried,
                                [&](size_t side) { start_copies(side, builder_.add(number, ahead), carried.back()); });
      Value* is_last = builder_.eq(slab.slot, builder_.i32(ahead));
      results.insert(results.end(), {builder_.select(is_last, builder_.i32(0), builder_.add(slab.slot, 1)), slab.slot});
      return results;
    });
    await_copies(0);
    return totals;
  }

  Values fold_rest(const Values& totals) {
    Value* high = jam_.lookup(0, fold_.high());
    Value* rest = builder_.op(Op::URem, {builder_.sub(high, first_), builder_.i32(schedule_.slab)});
    if (group_.speculation.is_within(rest, Interval::point(0), nullptr)) return totals;
    Jam jam = jam_;
    for (Node* node : slice(shape_.before, inputs_of(*fold_.node), [](const Node*) { return false; })) jam.emit(*node);
    const ForLoop loop =
        builder_.for_loop(first_of(slabs_), high, builder_.i32(1), totals, [&](Value* index, const Values& carried) {
          return enter_step(jam, fold_, index, carried).emit_body(fold_.body());
        });
    loop.node->attributes.unroll = 1;
    return loop.node->results();
  }

  const Group& group_;
  Builder& builder_;
  const FoldShape& shape_;
  const Schedule& schedule_;
  ForLoop fold_;
  Jam jam_;
  Value* first_ = nullptr;  // The first step that the group stages.
  Value* slabs_ = nullptr;
  std::optional<Stages> stages_;
};

}  // namespace

void emit_tiled_fold(const Nest& nest, const FoldShape& shape, const Schedule& schedule, PassContext& context) {
  Builder builder(nest.root());
  Value* groups = builder.convert(Group::count(nest, shape, schedule), Type::I32);
  Node* grid = builder.grid({groups}, {builder.i32(schedule.items())}, [&](const Values& group, const Values& item) {
    TiledFold(Group(builder, nest, shape, schedule, context.speculation, group[0], item[0])).emit(context.device);
  });
  grid->move_before(nest.root());  // Behind what the host has to compute for it.
  const auto shares_integers = [](const Operand& operand) {
    return std::ranges::any_of(operand.values, [](const Value* value) { return !is_float(value->type); });
  };
  if (std::ranges::any_of(shape.operands, shares_integers)) grid->attributes.role = Role::LeavesTogether;
  nest.root()->erase();
}

}  // namespace landspout::ir::products
