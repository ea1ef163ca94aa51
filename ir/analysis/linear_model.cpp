#include "ir/analysis/linear_model.h"

#include <algorithm>

namespace landspout::ir {
namespace {

using All = IntegerSystem::All;
using Any = IntegerSystem::Any;

// Beyond these a value is unknown, so that each system stays small.
constexpr int kMaxDepth = 24;
constexpr size_t kMostVariables = 64;
constexpr size_t kMostTerms = 64;
constexpr size_t kMostWays = 8;

Any always() { return {All{}}; }

Any either(Any a, const Any& b) {
  a.insert(a.end(), b.begin(), b.end());
  return a.size() > kMostWays || std::ranges::count(a, All{}) != 0 ? always() : a;
}

Any both(const Any& a, const Any& b) {
  if (a.size() * b.size() > kMostWays) return a;
  Any all;
  for (const All& left : a) {
    for (const All& right : b) std::ranges::copy(right, std::back_inserter(all.emplace_back(left)));
  }
  return all;
}

/// A version of a counter is at least `base + gain`.
struct Floor {
  Value* base = nullptr;
  int64_t gain = 0;
};

/// Goes back along every way through `choice`, which is a Select or a structure. No base if they start apart.
Floor floor_of(Value* version, const Node& choice, const Chain& chain, int depth = 0) {
  const Node* node = version->node;
  const Values& sources = chain.versions.at(version);
  if (node != nullptr && node->op == Op::Add && node->operand(1)->is_constant()) {
    const Floor before = floor_of(sources.front(), choice, chain, depth);
    return {before.base, before.gain + node->operand(1)->bits};
  }
  if (node != &choice && !choice.defines_inside(version)) return {version};
  if (depth == kMostWays) return {};
  // A loop may not run at all, and what it is given comes first.
  Floor least = floor_of(sources.front(), choice, chain, depth + 1);
  for (size_t i = 1; i < sources.size() && node != nullptr && node->op != Op::For; ++i) {
    const Floor other = floor_of(sources[i], choice, chain, depth + 1);
    least = {other.base == least.base ? least.base : nullptr, std::min(least.gain, other.gain)};
  }
  return least;
}

/// Whether the only way on from the start of a node in a Block is through that Block's last node, to its results.
bool ends_block(const Node& first) {
  const Node* end = first.parent()->last();
  for (const Node* node = &first; node != end; node = node->next()) {
    if (escapes(*node)) return false;
  }
  return end->op == Op::Yield || end->target == first.owner();
}

}  // namespace

LinearModel::LinearModel(LoopNest& nest, std::array<const Node*, 2> places, const Iterations& iterations)
    : nest_(nest), terms_(nest.speculation().terms()), places_(places), iterations_(iterations) {
  system_.ranges.push_back(Interval::point(number(1)));
}

LinearModel::TermId LinearModel::number(int64_t value) { return terms_.fixed(Type::I64, Interval::point(value)); }

std::optional<LinearModel::TermId> LinearModel::fixed(Value* value) {
  if (!nest_.is_fixed(value)) return std::nullopt;
  const TermId term = nest_.speculation().term_of(value, nullptr);
  return terms_.sample(term).is_point() ? std::optional(term) : std::nullopt;
}

/// Where to ask about a value: the side's place, if it is visible there.
const Node* LinearModel::place_for(const Value* value, Side side) const {
  const Node* place = places_[static_cast<int>(side)];
  for (const Node* node = place; node != nullptr; node = node->owner()) {
    if (node->parent() == value->scope()) return place;
  }
  return nullptr;
}

LinearModel::Form LinearModel::constant(int64_t value) { return {{{IntegerSystem::kOne, number(value)}}}; }

LinearModel::Form LinearModel::scale(Form form, TermId factor) {
  if (factor == number(1)) return form;
  for (IntegerSystem::Term& term : form.terms)
    term.coefficient = terms_.operation(Op::Mul, Type::I64, static_cast<TermId>(term.coefficient), factor);
  return form;
}

LinearModel::Form LinearModel::add(Form a, const Form& b, int64_t times) {
  std::ranges::copy(scale(b, number(times)).terms, std::back_inserter(a.terms));
  a.traits |= b.traits;
  return a;
}

IntegerSystem::Constraint LinearModel::at_most(const Form& a, const Form& b, int64_t margin) {
  return {add(add(b, a, -1), constant(-margin)).terms};
}

IntegerSystem::Constraint LinearModel::equal(const Form& a, const Form& b) { return {add(a, b, -1).terms, true}; }

LinearModel::Form LinearModel::variable(TermId range, Traits traits) {
  system_.ranges.push_back(Interval::point(range));
  return {{{static_cast<int>(system_.ranges.size()) - 1, number(1)}}, traits};
}

LinearModel::Form LinearModel::variable(Traits traits) { return variable(terms_.fixed(Type::I64, {}), traits); }

LinearModel::Form LinearModel::unknown(Value* value, Side side) {
  return variable(nest_.speculation().term_of(value, place_for(value, side)), nest_.is_carried(value) ? kCarriedValue
                                                                              : nest_.is_invariant(value) ? kLateOffset
                                                                                                          : kData);
}

LinearModel::Form LinearModel::of(Value* value, Side side) {
  if (const std::optional<TermId> term = fixed(value)) return {{{IntegerSystem::kOne, *term}}};
  const std::pair key{value, nest_.is_invariant(value) ? Side::First : side};
  if (const auto known = forms_.find(key); known != forms_.end()) return known->second;
  std::optional<Form> form;
  if (++depth_ <= kMaxDepth && system_.ranges.size() < kMostVariables) {
    Node* owner = value->region != nullptr ? value->region->owner() : nullptr;
    if (const Accumulation* counter = nest_.counter_of(value)) {
      form = of_counter(value, *counter, side);
    } else if (owner != nullptr && owner->op == Op::For && value->index == 0) {
      form = of_index({owner}, side);
    } else if (value->node != nullptr && is_pure(value->node->op)) {
      form = of_operation(*value->node, side);
    }
  }
  --depth_;
  return forms_[key] = form && form->terms.size() <= kMostTerms ? *form : unknown(value, side);
}

LinearModel::Form LinearModel::of_product(const Polynomial::Product& product, Side side) {
  if (product.size() <= 1) return product.empty() ? constant(1) : of(product[0], side);
  const auto varying = std::ranges::count_if(product, [&](const Value* factor) { return !nest_.is_invariant(factor); });
  if (const auto known = products_.find(product); known != products_.end()) return known->second;
  TermId range = number(1);
  Traits traits = varying == 0 ? 0 : varying == 1 ? kLateExtent : kData;
  for (Value* factor : product) {
    range = terms_.operation(Op::Mul, Type::I64, range, nest_.speculation().term_of(factor, place_for(factor, side)));
    traits |= of(factor, side).traits;
  }
  const Form form = variable(range, traits);
  if (varying == 0) products_[product] = form;
  return form;
}

LinearModel::Form LinearModel::of(const Polynomial& polynomial, Side side) {
  Form sum;
  for (const auto& [product, coefficient] : polynomial.terms()) {
    TermId factor = number(coefficient);
    Polynomial::Product rest;
    for (Value* each : product) {
      const std::optional<TermId> term = fixed(each);
      if (term) factor = terms_.operation(Op::Mul, Type::I64, factor, *term);
      if (!term) rest.push_back(each);
    }
    sum = add(std::move(sum), scale(of_product(rest, side), factor));
  }
  return sum;
}

LinearModel::Form LinearModel::of_index(ForLoop loop, Side side) {
  const Form low = of(loop.low(), side);
  const Form high = of(loop.high(), side);
  // Where a range starts is part of the subscript. Where it ends only says how far that goes.
  const bool is_compared = loop.node == iterations_.first.node || loop.node == iterations_.second.node;
  Traits traits = is_compared ? 0 : low.traits & (kData | kCarriedValue);
  if ((low.traits | high.traits) != 0) traits |= kLateExtent;
  Form index = variable(nest_.speculation().term_of(loop.index(), place_for(loop.index(), side)), traits);
  require(at_most(low, index));
  require(at_most(index, high, 1));
  const std::optional<TermId> step = fixed(loop.step());
  if (!step) index.traits |= nest_.is_invariant(loop.step()) ? kLateExtent : kData;
  if (step && !loop.step()->is_constant(1)) require(equal(index, add(low, scale(variable(0), *step))));
  return index;
}

/// A counter that overflowed would have left its array long before, so its sums count as exact.
LinearModel::Form LinearModel::of_counter(Value* version, const Accumulation& counter, Side side) {
  if (std::ranges::count(counters_, &counter) == 0) counters_.push_back(&counter);
  const Node* node = version->node;
  const Node* place = places_[static_cast<int>(side)];
  if (node != nullptr && node->op == Op::Add) return add(of(node->operand(0), side), of(node->operand(1), side));
  const Node* inside = place;
  while (inside != nullptr && inside->owner() != node) inside = inside->owner();
  const Node* end = node != nullptr && inside != nullptr ? inside->parent()->last() : nullptr;
  const bool is_on_the_way =
      end != nullptr && end->op == Op::Yield && (node->op == Op::If || node->op == Op::For) && !escapes(*node);
  if (is_on_the_way && node->op == Op::If) return of(end->operand(version->index), side);
  if (end != nullptr && node->op == Op::Block && ends_block(*inside)) return of(end->operand(version->index), side);

  const Form form = variable(kCarriedValue);
  Floor floor;
  if (is_on_the_way) {
    floor = {end->operand(version->index)};
  } else if (node == nullptr) {
    const Node* loop = version->region->owner();
    floor = {loop->operand(version->index + (loop->op == Op::For ? ForLoop::kFirstInitial - 1 : 0))};
  } else {
    floor = floor_of(version, *node, counter.chain);
  }
  if (floor.base != nullptr) require(at_most(of(floor.base, side), form, floor.gain));
  return form;
}

LinearModel::Division LinearModel::divide(Value* dividend, TermId divisor, bool rounds_down, Side side) {
  const std::tuple key{dividend, divisor, rounds_down, nest_.is_invariant(dividend) ? Side::First : side};
  if (const auto known = divisions_.find(key); known != divisions_.end()) return known->second;
  const Form whole = of(dividend, side);
  const Form quotient = variable(whole.traits);
  const Form remainder = add(whole, scale(quotient, divisor), -1);
  const Form zero = constant(0);
  const Form limit = scale(constant(1), divisor);
  Any ways = {{at_most(zero, remainder), at_most(remainder, limit, 1)}};
  if (!rounds_down) {
    ways[0].push_back(at_most(zero, whole));
    ways.push_back({at_most(whole, zero, 1), at_most(remainder, zero), at_most(add(zero, limit, -1), remainder, 1)});
  }
  require(ways);
  return divisions_[key] = {quotient, remainder};
}

std::optional<LinearModel::Form> LinearModel::of_division(const Node& node, Side side) {
  Value* dividend = node.operand(0);
  Value* operand = node.operand(1);
  std::optional<TermId> divisor = fixed(operand);
  if (!divisor) return std::nullopt;
  if (node.op == Op::And) {
    divisor = terms_.operation(Op::Add, Type::I64, *divisor, number(1));
    const TermId bits = terms_.add({Assumptions::Term::Kind::Operation, Op::PopCount, Type::I64, {*divisor, -1, -1}});
    if (!terms_.ask(bits, Interval::point(1))) return std::nullopt;
  } else if (node.op == Op::Shr || node.op == Op::UShr) {
    const TermId distance = terms_.operation(Op::And, Type::I64, *divisor, number(bit_width(operand->type) - 1));
    divisor = terms_.operation(Op::Shl, Type::I64, number(1), distance);
  }
  const bool rounds_down = node.op == Op::And || node.op == Op::Shr;
  const bool is_natural = !rounds_down && nest_.speculation().is_at_least(dividend, 0, place_for(node.result(), side));
  if (!terms_.ask(*divisor, {1, INT64_MAX}) ||
      (!rounds_down && !is_natural && node.op != Op::Div && node.op != Op::Rem))
    return std::nullopt;
  const Division parts = divide(dividend, *divisor, rounds_down || is_natural, side);
  return node.op == Op::And || node.op == Op::Rem || node.op == Op::URem ? parts.remainder : parts.quotient;
}

LinearModel::Form LinearModel::of_choice(Any yes, const Form& a, Any no, const Form& b, Traits traits) {
  Form form = variable(traits | a.traits | b.traits);
  for (All& way : yes) way.push_back(equal(form, a));
  for (All& way : no) yes.emplace_back(std::move(way)).push_back(equal(form, b));
  require(std::move(yes));
  return form;
}

std::optional<LinearModel::Form> LinearModel::of_operation(const Node& node, Side side) {
  Speculation& speculation = nest_.speculation();
  const Node* place = place_for(node.result(), side);
  const auto operand = [&](size_t i) { return of(node.operand(i), side); };
  const auto is_exact = [&] { return speculation.is_exact(node.op, node.operand(0), node.operand(1), place); };
  const Type type = node.result()->type;
  switch (node.op) {
    case Op::Add:
    case Op::Sub:
      if (!is_exact()) break;
      return add(operand(0), operand(1), node.op == Op::Add ? 1 : -1);
    case Op::Mul:
      for (const int i : {0, 1}) {
        if (const std::optional<TermId> factor = fixed(node.operand(i)); factor && is_exact())
          return scale(operand(1 - i), *factor);
      }
      break;
    case Op::Shl:
      if (const std::optional<TermId> distance = fixed(node.operand(1)); distance && is_exact()) {
        const TermId masked = terms_.operation(Op::And, Type::I64, *distance, number(bit_width(type) - 1));
        return scale(operand(0), terms_.operation(Op::Shl, Type::I64, number(1), masked));
      }
      break;
    case Op::Neg:
    case Op::Abs: {
      if (!speculation.is_at_least(node.operand(0), -max_of(type), place)) break;
      Form negated = add({}, operand(0), -1);
      if (node.op == Op::Neg) return negated;
      return of_choice({{at_most(negated, operand(0))}}, operand(0), {{at_most(operand(0), negated)}}, negated, 0);
    }
    case Op::Min:
    case Op::Max: {
      const size_t lesser = node.op == Op::Min ? 0 : 1;
      return of_choice({{at_most(operand(lesser), operand(1 - lesser))}}, operand(0),
                       {{at_most(operand(1 - lesser), operand(lesser), 1)}}, operand(1), 0);
    }
    case Op::Select: {
      Traits traits = 0;
      Any yes = ways(node.operand(0), true, side, traits);
      Any no = ways(node.operand(0), false, side, traits);
      return of_choice(std::move(yes), operand(1), std::move(no), operand(2), traits);
    }
    case Op::Convert:
      if (!is_integer(node.operand(0)->type) || !speculation.is_within(node.operand(0), Interval::of(type), place))
        break;
      return operand(0);
    case Op::Div:
    case Op::Rem:
    case Op::UDiv:
    case Op::URem:
    case Op::Shr:
    case Op::UShr:
    case Op::And: return of_division(node, side);
    default: break;
  }
  return std::nullopt;
}

Any LinearModel::ways(Value* condition, bool truth, Side side, Traits& traits) {
  const Node* node = condition->node;
  const bool is_binary = node != nullptr && depth_ < kMaxDepth && is_pure(node->op) && node->operands().size() == 2;
  if (is_binary && node->op == Op::Xor && node->operand(1)->is_constant(1))
    return ways(node->operand(0), !truth, side, traits);
  if (is_binary && (node->op == Op::And || node->op == Op::Or)) {
    depth_ += kMaxDepth / 6;
    const Any left = ways(node->operand(0), truth, side, traits);
    const Any right = ways(node->operand(1), truth, side, traits);
    depth_ -= kMaxDepth / 6;
    return (node->op == Op::And) == truth ? both(left, right) : either(left, right);
  }
  if (!is_binary || class_of(node->op) != OpClass::Compare || !is_integer(node->operand(0)->type)) {
    traits |= nest_.is_invariant(condition) ? kLateOffset : kData;
    return always();
  }
  const Form a = of(node->operand(0), side);
  const Form b = of(node->operand(1), side);
  traits |= a.traits | b.traits;
  if (((a.traits | b.traits) & kData) != 0) return always();
  switch (node->op) {
    case Op::Lt: return {{truth ? at_most(a, b, 1) : at_most(b, a)}};
    case Op::Le: return {{truth ? at_most(a, b) : at_most(b, a, 1)}};
    case Op::ULt:
      return truth ? Any{{at_most(constant(0), a), at_most(a, b, 1)}, {at_most(b, constant(-1))}} : always();
    default: return (node->op == Op::Eq) == truth ? Any{{equal(a, b)}} : Any{{at_most(a, b, 1)}, {at_most(b, a, 1)}};
  }
}

bool LinearModel::is_possible(const All& also) {
  require(Any{also});
  const bool answer = terms_.may_solve(system_);
  system_.conditions.pop_back();
  return answer;
}

}  // namespace landspout::ir
