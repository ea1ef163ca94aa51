#include "ir/passes/mapping/borders.h"

#include <algorithm>
#include <map>

#include "ir/fold.h"

namespace landspout::ir {
namespace {

constexpr size_t kMostTests = 128;

/// The polynomial for the present arguments, if they and `index` decide it.
std::optional<Bits> sample(const Polynomial& polynomial, const Value* index, Bits at, const Nest& nest, Speculation& speculation) {
  uint32_t sum = 0;
  for (const auto& [product, coefficient] : polynomial.terms()) {
    auto term = static_cast<uint32_t>(coefficient);
    for (Value* factor : product) {
      if (factor != index && nest.root()->defines_inside(factor)) return std::nullopt;
      const Interval value = factor == index ? Interval::point(at) : speculation.peek(factor, nest.root());
      if (!value.is_point()) return std::nullopt;
      term *= static_cast<uint32_t>(value.low);
    }
    sum += term;
  }
  return static_cast<int32_t>(sum);
}

/// The operand that a Min or Max gives when the first is, or is not, at most the second.
size_t chosen_operand(Op op, bool first_is_less) { return (op == Op::Min) == first_is_less ? 0 : 1; }

}  // namespace

Borders::Borders(const Nest& nest, Speculation& speculation) {
  walk(nest.body(), [&](Node* node) {
    if (tests_.size() == kMostTests) return;
    if (const std::optional<Test> test = as_test(node, nest, speculation)) tests_.push_back(*test);
  });
}

Polynomial Borders::in_interior(Value* value) const {
  const auto test = std::ranges::find(tests_, value->node, &Test::node);
  return test != tests_.end() ? test->sides[chosen_operand(test->node->op, test->outcome)] : Polynomial::of(value);
}

std::optional<Borders::Test> Borders::as_test(Node* node, const Nest& nest, Speculation& speculation) const {
  const bool chooses = node->op == Op::Min || node->op == Op::Max;
  if ((!chooses && class_of(node->op) != OpClass::Compare) || node->operand(0)->type != Type::I32) return std::nullopt;
  Test test{node, chooses ? Op::Le : node->op, {in_interior(node->operand(0)), in_interior(node->operand(1))}};
  for (size_t d = 0; d < nest.depth(); ++d) {
    test.index = nest.index(d);
    const auto outcome_at = [&](Bits at) -> std::optional<Bits> {
      const std::optional<Bits> a = sample(test.sides[0], test.index, at, nest, speculation);
      const std::optional<Bits> b = sample(test.sides[1], test.index, at, nest, speculation);
      return a && b ? fold(test.comparison, Type::Bool, Type::I32, std::array{*a, *b}) : std::nullopt;
    };
    const int64_t count = speculation.peek(nest.count(d), nest.root()).high;
    const std::optional<Bits> early = outcome_at(count / 16);
    if (!early || early != outcome_at(count - 1 - count / 16)) continue;
    if (!test.sides[0].stride(test.index) || !test.sides[1].stride(test.index)) continue;
    test.outcome = *early != 0;
    return test;
  }
  return std::nullopt;
}

Value* Borders::assume_interior(Builder& builder, Jam& jam) const {
  Value* holds = builder.boolean(true);
  for (const Test& test : tests_) {
    std::map<Value*, Value*> results;  // By the copy's index.
    for (size_t copy = 0; copy < jam.size(); ++copy) {
      Value* index = jam.lookup(copy, test.index);
      Value*& result = results[index];
      if (result == nullptr) {
        Values sides;
        for (const Polynomial& side : test.sides) {
          Value* scaled = builder.mul(index, side.stride(test.index)->build(builder, Type::I32));
          sides.push_back(builder.add(scaled, side.without(test.index).build(builder, Type::I32)));
        }
        Value* outcome = builder.op(test.comparison, sides);
        holds = builder.both(holds, test.outcome ? outcome : builder.negate(outcome));
        const bool compares = test.node->result()->type == Type::Bool;
        result = compares ? builder.boolean(test.outcome) : sides[chosen_operand(test.node->op, test.outcome)];
      }
      jam.map(copy, test.node->result(), result);
    }
  }
  return holds;
}

}  // namespace landspout::ir
