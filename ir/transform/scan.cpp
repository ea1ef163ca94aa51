#include "ir/transform/scan.h"

#include "ir/fold.h"
#include "ir/transform/rehearsal.h"
#include "ir/transform/restarts.h"
#include "ir/transform/rewrite.h"

namespace landspout::ir {
namespace {

bool acts_on_carried(ForLoop loop) {
  const Influence carried = influence_of_carried(loop);
  return any_within(loop.body(), [&](const Node* node) {
    const bool acts =
        class_of(node->op) == OpClass::Write || class_of(node->op) == OpClass::Effect || node->op == Op::Loop;
    return acts && carried.affects(node);
  });
}

}  // namespace

bool can_scan(ForLoop loop, const Accumulations& accumulations) {
  return !accumulations.obstacle && !escapes(*loop.node) && !contains(*loop.node, Op::Grid) &&
         can_rehearse(loop, influence_of_carried(loop));
}

Scan::Scan(ForLoop loop, Accumulations accumulations)
    : loop_(loop), first_pass_(loop), accumulations_(std::move(accumulations.found)), replays_(acts_on_carried(loop)) {
  std::vector<Op> combiners;
  for (const Accumulation& each : accumulations_) {
    flags_.push_back(each.chain.restarts.empty() ? std::nullopt : std::optional(track_restarts(loop, each)));
    if (each.is_recurrence()) transfers_.emplace_back(loop, each);
    if (!flags_.back() && !each.is_recurrence()) combiners.push_back(each.chain.combiner.value_or(Op::Max));
  }
  if (combiners.size() == accumulations_.size()) combiners_ = combiners;
  // A contest starts from the first holder, so that no part sees a winner that Java's tests would have kept out.
  blank_ = loop.initials();
  for (const Accumulation& each : accumulations_) {
    Value*& start = blank_[each.carried.front()];
    if (each.chain.combiner)
      start = loop.node->function().constant(start->type, identity_of(*each.chain.combiner, start->type));
  }
  for (const Transfer& transfer : transfers_) transfer.make_blank(blank_);
  if (replays_) rehearse();
}

void Scan::rehearse() {
  Builder builder(loop_.node);
  Cloner cloner;
  first_pass_ = {cloner.clone(builder, *loop_.node)};
  const std::vector<Node*> guards = strip_for_rehearsal(first_pass_, influence_of_carried(first_pass_));
  if (guards.empty()) {
    const Influence carried = influence_of_carried(loop_);
    for (const Node* node : loop_.body().nodes()) {
      if (node->op == Op::Load && !carried.reaches(node->result()))
        shared_loads_.emplace_back(node->result(), cloner.lookup(builder, node->result()));
    }
    return;
  }
  // An iteration that fails here fails in the replay too, if it comes to that. What follows it does not matter.
  Node* block = enclose_body(first_pass_);
  const Values& arguments = first_pass_.body().arguments();
  for (Node* guard : guards) break_unless(guard, block, {arguments.begin() + 1, arguments.end()});
}

Values Scan::join(Builder& builder, Values before, const Values& after) const {
  for (size_t i = 0; i < accumulations_.size(); ++i) {
    const Accumulation& each = accumulations_[i];
    const size_t key = each.carried.front();
    if (each.chain.combiner) before[key] = builder.op(*each.chain.combiner, {before[key], after[key]});
    if (!flags_[i]) continue;
    const size_t flag = *flags_[i];
    Value* replaces = builder.op(Op::Ne, {after[flag], builder.i32(0)});
    if (each.contest) {
      const Values rivals =
          each.contest->is_for_most ? Values{before[key], after[key]} : Values{after[key], before[key]};
      replaces = builder.both(replaces, builder.op(each.contest->comparison, rivals));
    }
    for (const size_t position : each.carried)
      before[position] = builder.select(replaces, after[position], before[position]);
    before[flag] = builder.either(before[flag], after[flag]);
  }
  for (const Transfer& transfer : transfers_) transfer.apply(builder, before, after);
  return before;
}

Values Scan::allocate(Builder& builder, Space space, Value* count) const {
  Values scratch;
  for (const Value* value : blank_) scratch.push_back(builder.alloc(cell_of(value->type), space, count));
  return scratch;
}

Values Scan::read(Builder& builder, const Values& scratch, Value* slot) const {
  Values summary;
  for (size_t i = 0; i < scratch.size(); ++i)
    summary.push_back(from_cell(builder, builder.load(scratch[i], slot), blank_[i]->type));
  return summary;
}

void Scan::write(Builder& builder, const Values& scratch, Value* slot, const Values& summary) {
  for (size_t i = 0; i < scratch.size(); ++i) builder.store(scratch[i], slot, to_cell(builder, summary[i]));
}

void Scan::finish(const Values& results) {
  if (replays_) first_pass_.node->erase();
  loop_.node->replace_with(results);
}

}  // namespace landspout::ir
