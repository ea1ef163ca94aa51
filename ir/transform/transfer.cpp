#include "ir/transform/transfer.h"

#include "ir/analysis/recurrence.h"
#include "ir/clone.h"
#include "ir/fold.h"
#include "ir/transform/shadow.h"
#include "ir/walk.h"

namespace landspout::ir {
namespace {

Values pick(const Values& values, const std::vector<size_t>& positions) {
  Values picked;
  for (const size_t position : positions) picked.push_back(values[position]);
  return picked;
}

void put(Values& values, const std::vector<size_t>& positions, const Values& replacements) {
  for (size_t i = 0; i < positions.size(); ++i) values[positions[i]] = replacements[i];
}

/// The operation without what does not depend on the recurrence.
Value* differentiate(Shadow& shadow, Node* node, const Chain& chain) {
  Values slopes;
  for (const Value* operand : node->operands()) slopes.push_back(shadow.of(operand));
  const auto varies = [&](size_t operand) { return chain.versions.contains(node->operand(operand)); };
  // A part starts from other values than Java has there.
  node->attributes.no_wrap = false;
  Builder builder(node->next());
  const auto product = [&] {
    return varies(0) ? builder.mul(slopes[0], node->operand(1)) : builder.mul(node->operand(0), slopes[1]);
  };
  switch (node->op) {
    case Op::Add: return !varies(0) ? slopes[1] : !varies(1) ? slopes[0] : builder.add(slopes[0], slopes[1]);
    case Op::Mul: return product();
    case Op::And: return slopes[0];
    case Op::Fma:
      return !varies(2) ? product() : varies(0) || varies(1) ? builder.add(product(), slopes[2]) : slopes[2];
    case Op::Shl:
    case Op::Div: return builder.op(node->op, {slopes[0], node->operand(1)});
    default: return builder.pure(node->op, node->result()->type, slopes);
  }
}

/// A coefficient that dies away would end among the subnormal numbers, on which CPUs are slow, and stay there.
Value* flush_if_tiny(Builder& builder, Value* value) {
  if (!is_float(value->type)) return value;
  Value* tiny = value->type == Type::F32 ? builder.f32(0x1p-100F) : builder.f64(0x1p-900);
  return builder.select(builder.lt(builder.op(Op::Abs, {value}), tiny), builder.constant(value->type, 0), value);
}

/// A float coefficient may overflow where Java's values do not, because they are zero.
Value* scale(Builder& builder, Value* factor, Value* coefficient) {
  Value* product = builder.mul(factor, coefficient);
  Value* zero = builder.constant(factor->type, 0);
  return is_float(factor->type) ? builder.select(builder.eq(factor, zero), zero, product) : product;
}

}  // namespace

Transfer::Transfer(ForLoop loop, const Accumulation& recurrence)
    : loop_(loop), members_(recurrence.carried), states_(recurrence.states), mask_(recurrence.mask) {
  if (states_.empty()) {
    track_coefficients(recurrence.chain);
  } else {
    track_states();
  }
}

Values Transfer::add_row(const Values& initials) {
  Values carried;
  Row& row = rows_.emplace_back();
  for (Value* initial : initials) {
    loop_.node->add_operand(initial);
    row.push_back(loop_.node->add_result(initial->type)->index);
    carried.push_back(loop_.body().add_argument(initial->type));
  }
  return carried;
}

void Transfer::end_row(const Values& nexts) const {
  for (Value* next : nexts) loop_.body().last()->add_operand(next);
}

void Transfer::track_coefficients(const Chain& chain) {
  Node* end = loop_.body().last();
  Builder builder(end);
  const Type type = loop_.carried(members_.front())->type;
  for (size_t source = 0; source < members_.size(); ++source) {
    Values unit(members_.size(), builder.constant(type, 0));
    unit[source] = builder.constant(type, identity_of(Op::Mul, type));
    const Values carried = add_row(unit);
    Shadow shadow(
        chain, [&](const Value* value) { return builder.constant(value->type, 0); },
        [&](Shadow& same, Node* node) { return differentiate(same, node, chain); });
    for (size_t i = 0; i < members_.size(); ++i) shadow.start(loop_.carried(members_[i]), carried[i]);
    Values nexts;
    for (const size_t member : members_) nexts.push_back(flush_if_tiny(builder, shadow.of(end->operand(member))));
    end_row(nexts);
  }
}

void Transfer::track_states() {
  Node* end = loop_.body().last();
  Builder builder(end);
  const std::vector<Node*> transition = transition_of(loop_, members_);
  for (Node* node : transition) {
    // A part starts from other values than Java has there.
    node->attributes.no_wrap = false;
    walk(*node, [](Node* inner) { inner->attributes.no_wrap = false; });
  }
  for (const std::vector<Bits>& state : states_) {
    Values initials;
    for (size_t i = 0; i < state.size(); ++i)
      initials.push_back(builder.constant(loop_.carried(members_[i])->type, state[i]));
    const Values carried = add_row(initials);
    Cloner cloner;
    for (size_t i = 0; i < members_.size(); ++i) cloner.map(loop_.carried(members_[i]), carried[i]);
    for (const Node* node : transition) {
      const auto acts = [](const Node* inner) {
        return class_of(inner->op) == OpClass::Write || inner->op == Op::Guard;
      };
      for (Node* action : collect_if(*cloner.clone(builder, *node), acts)) action->erase();
    }
    end_row(cloner.lookup(builder, pick(end->operands(), members_)));
  }
}

void Transfer::make_blank(Values& initials) const {
  if (!states_.empty()) return;
  for (const size_t member : members_) initials[member] = loop_.node->function().constant(initials[member]->type, 0);
}

Values Transfer::multiply(Builder& builder, const Values& factors, const Values& summary) const {
  Values sums;
  for (size_t source = 0; source < factors.size(); ++source) {
    for (size_t i = 0; i < factors.size(); ++i) {
      Value* term = scale(builder, factors[source], summary[rows_[source][i]]);
      if (source == 0) sums.push_back(term);
      if (source != 0) sums[i] = builder.add(sums[i], term);
    }
  }
  return sums;
}

Values Transfer::look_up(Builder& builder, const Values& state, const Values& summary) const {
  Values ends = pick(summary, rows_.front());
  for (size_t row = 1; row < rows_.size(); ++row) {
    Value* matches = builder.boolean(true);
    for (size_t i = 0; i < state.size(); ++i)
      matches = builder.both(matches, builder.eq(state[i], builder.constant(state[i]->type, states_[row][i])));
    for (size_t i = 0; i < state.size(); ++i) ends[i] = builder.select(matches, summary[rows_[row][i]], ends[i]);
  }
  return ends;
}

void Transfer::apply(Builder& builder, Values& state, const Values& summary) const {
  const auto advance = [&](const Row& row) {
    const Values before = pick(state, row);
    put(state, row, states_.empty() ? multiply(builder, before, summary) : look_up(builder, before, summary));
  };
  advance(members_);
  for (const Row& row : rows_) advance(row);
  if (!states_.empty()) return;
  for (const size_t member : members_) {
    state[member] = builder.add(state[member], summary[member]);
    if (mask_) state[member] = builder.both(state[member], builder.constant(state[member]->type, *mask_));
  }
}

}  // namespace landspout::ir
