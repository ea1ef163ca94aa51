#include "ir/passes/gpu/products/multiply.h"

namespace landspout::ir::products {
namespace {

void read_side(const Group& group, const Stage& stage, size_t side, Jam& jam, Value* slot, Value* step) {
  Builder& builder = group.builder;
  const Values& values = group.schedule.stagings[side].values;
  for (size_t i = 0; i < values.size(); ++i) {
    Values read;
    for (int copy = 0; copy < group.schedule.axes[side].copies; ++copy) {
      Value* cell = builder.load(stage.buffers()[i], stage.cell(slot, step, group.place(side, copy)));
      read.push_back(from_cell(builder, cell, values[i]->type));
    }
    for (size_t total = 0; total < jam.size(); ++total) jam.map(total, values[i], read[group.copy_of(total, side)]);
  }
}

Values fuse_halves(Builder& builder, const Product::Term& term, Jam& jam, Values totals) {
  for (size_t total = 0; total < totals.size(); ++total) {
    Values factors = jam.lookup(total, {term.factors[0], term.factors[1]});
    if (term.step.node->op == Op::Sub) factors[0] = builder.op(Op::Neg, {factors[0]});
    totals[total] = builder.op(Op::Fma, {factors[0], factors[1], totals[total]});
  }
  return totals;
}

Values fold_step(const Group& group, Jam& jam, const Values& totals) {
  const FoldShape& shape = group.shape;
  if (shape.multiplies_halves()) return fuse_halves(group.builder, *shape.term, jam, totals);
  if (shape.term) {
    jam.emit(*shape.term->product);
    jam.emit(*shape.term->step.node);
    return jam.lookup_each(shape.term->step.node->results());
  }
  const Values& next = shape.fold().body().last()->operands();
  for (Node* node : slice(shape.fold().body().nodes(), next, [](const Node*) { return false; })) jam.emit(*node);
  return jam.lookup_each(next);
}

}  // namespace

Jam enter_step(Jam jam, ForLoop fold, Value* index, const Values& totals) {
  jam.map_all(fold.index(), index);
  jam.map_each({fold.body().arguments().begin() + 1, fold.body().arguments().end()}, totals);
  return jam;
}

Values fold_in_order(const Group& group, const Stages& stages, const Jam& jam, Slab slab, const Values& totals) {
  Builder& builder = group.builder;
  const auto body = [&](Value* step, const Values& carried) {
    Jam at_step = enter_step(jam, group.shape.fold(), builder.add(slab.first, step), carried);
    for (size_t side = 0; side < 2; ++side) read_side(group, stages[side], side, at_step, slab.slot, step);
    return fold_step(group, at_step, carried);
  };
  const ForLoop loop = builder.for_loop(builder.i32(0), builder.i32(group.schedule.slab), builder.i32(1), totals, body);
  loop.node->attributes.unroll = group.schedule.unroll;
  return loop.node->results();
}

}  // namespace landspout::ir::products
