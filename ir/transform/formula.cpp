#include "ir/transform/formula.h"

#include <algorithm>
#include <utility>

#include "ir/analysis/cost.h"
#include "ir/transform/rewrite.h"

namespace landspout::ir {
namespace {

/// What is one or the other after the If.
Value* join(Node* branch, Value* then, Value* otherwise) {
  if (then == otherwise) return then;
  if (then->type == Type::Bool && then->is_constant() && otherwise->is_constant())
    return then->bits != 0 ? branch->operand(0) : Builder(branch).negate(branch->operand(0));
  branch->region(0).last()->add_operand(then);
  branch->region(1).last()->add_operand(otherwise);
  return branch->add_result(then->type);
}

/// As Builder::if_else(), with no If for a test that holds.
Values branch(Builder& builder, Value* test, const Builder::Branch& then, const Builder::Branch& otherwise) {
  return test->is_constant(1) ? then() : builder.if_else(test, then, otherwise);
}

}  // namespace

Content follow_element(const Region& region, const Value* buffer, const Polynomial& element, Content content) {
  for (Node* node : region.nodes()) {
    if (node->op == Op::If) {
      const Content then = follow_element(node->region(0), buffer, element, content);
      const Content otherwise = follow_element(node->region(1), buffer, element, content);
      content = {join(node, then.value, otherwise.value), join(node, then.is_stored, otherwise.is_stored)};
    } else if (is_access(node->op) && node->operand(0) == buffer && Polynomial::of(node->operand(1)) == element) {
      Builder builder(node);
      if (node->op == Op::Load) {
        prefer_content(node, content);
      } else {
        content = {builder.narrow(node->operand(2), buffer->buffer.element), builder.boolean(true)};
      }
    }
  }
  return content;
}

std::vector<Content> hold_in_registers(const Producer& producer, const Output& output) {
  const Builder builder(producer.root());
  const Content none{builder.constant(type_of(output.buffer->buffer.element), 0), builder.boolean(false)};
  std::vector<Content> contents;
  for (const Polynomial& element : output.elements)
    contents.push_back(follow_element(producer.body(), output.buffer, element, none));
  return contents;
}

void prefer_content(Node* load, Content content) {
  if (content.is_stored->is_constant(0)) return;
  Builder builder(load);
  load->replace_with(branch(
      builder, content.is_stored, [&] { return Values{content.value}; },
      [&] { return Values{builder.load(load->operand(0), load->operand(1))}; }));
}

std::optional<Formula> Formula::of(const Producer& producer, std::vector<Content> contents) {
  Formula formula(producer, std::move(contents));
  Values subscripts;
  for (const Content& content : formula.contents_) {
    subscripts.push_back(content.is_stored);
    if (!formula.need(content.value, &subscripts)) return std::nullopt;
  }
  const bool is_whole = std::ranges::all_of(subscripts, [&](Value* value) { return formula.need(value, nullptr); });
  return is_whole ? std::optional(std::move(formula)) : std::nullopt;
}

/// With `subscripts`, it counts the cost and leaves those there for later.
bool Formula::need(Value* value, Values* subscripts) {
  if (!loops_.front().node->defines_inside(value) || !values_.insert(value).second) return true;
  const Node* node = value->node;
  if (node == nullptr) return std::ranges::count(loops_, value, &ForLoop::index) > 0;
  if (nodes_.insert(node).second && subscripts != nullptr && node->op != Op::If) cost_ += own_cost(*node);
  Values operands = node->operands();
  if (node->op == Op::If) {
    if (escapes(*node)) return false;
    if (subscripts != nullptr && is_free_of_data(operands[0])) subscripts->push_back(std::exchange(operands, {})[0]);
    for (const Region* region : node->regions()) operands.push_back(region->last()->operand(value->index));
  } else if (node->op == Op::Load && !loops_.front().node->defines_inside(node->operand(0))) {
    if (std::ranges::count(inputs_, node->operand(0)) == 0) inputs_.push_back(node->operand(0));
    if (loops_.back().node->contains(node) && std::ranges::count(streams_, node->operand(0)) == 0)
      streams_.push_back(node->operand(0));
    if (subscripts != nullptr) return subscripts->push_back(node->operand(1)), true;
  } else if (!is_pure(node->op)) {
    return false;
  }
  return std::ranges::all_of(operands, [&](Value* operand) { return need(operand, subscripts); });
}

void Formula::emit(Builder& builder, const Region& region, Cloner& cloner) const {
  for (const Node* node : region.nodes()) {
    if (!nodes_.contains(node)) continue;
    if (node->op != Op::If) {
      cloner.clone(builder, *node);
      continue;
    }
    Values results = node->results();
    std::erase_if(results, [&](const Value* result) { return !values_.contains(result); });
    const auto side = [&](size_t which) {
      emit(builder, node->region(which), cloner);
      Values yielded;
      for (const Value* result : results) yielded.push_back(node->region(which).last()->operand(result->index));
      return cloner.lookup(builder, yielded);
    };
    Value* test = cloner.lookup(builder, node->operand(0));
    cloner.map(results, branch(builder, test, [&] { return side(0); }, [&] { return side(1); }));
  }
}

std::vector<Content> Formula::build(Node* at, const std::vector<Polynomial>& iteration) const {
  Builder builder(at);
  Cloner cloner;
  Value* is_inside = builder.boolean(true);
  for (size_t level = 0; level < loops_.size(); ++level) {
    Value* index = iteration[level].build(builder, Type::I32);
    cloner.map(loops_[level].index(), index);
    is_inside = builder.both(is_inside, builder.le(loops_[level].low(), index));
    is_inside = builder.both(is_inside, builder.lt(index, loops_[level].high()));
  }
  Values wanted;
  for (const Content& content : contents_) wanted.insert(wanted.end(), {content.value, content.is_stored});
  Values within;
  const auto compute = [&] {
    for (const ForLoop loop : loops_) emit(builder, loop.body(), cloner);
    return within = cloner.lookup(builder, wanted);
  };
  const Values results = branch(builder, is_inside, compute, [&] { return zeros_like(builder, wanted); });
  std::vector<Content> contents;
  for (size_t i = 0; i < results.size(); i += 2)
    contents.push_back({results[i], within[i + 1]->is_constant(1) ? is_inside : results[i + 1]});
  return contents;
}

}  // namespace landspout::ir
