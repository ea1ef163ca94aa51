#include "ir/clone.h"

namespace landspout::ir {
namespace {

Value* like(Value* copy, const Value* original) {
  copy->buffer = original->buffer;
  copy->name = original->name;
  return copy;
}

}  // namespace

void Cloner::map(const Values& originals, const Values& replacements) {
  for (size_t i = 0; i < originals.size(); ++i) map(originals[i], replacements.at(i));
}

Value* Cloner::lookup(Builder& builder, Value* original) const {
  if (original->is_constant()) return builder.constant(original->type, original->bits);
  const auto found = values_.find(original);
  return found != values_.end() ? found->second : original;
}

Values Cloner::lookup(Builder& builder, const Values& originals) const {
  Values copies;
  copies.reserve(originals.size());
  for (Value* original : originals) copies.push_back(lookup(builder, original));
  return copies;
}

void Cloner::clone_arguments(const Region& from, Region& to) {
  for (const Value* argument : from.arguments()) map(argument, like(to.add_argument(argument->type), argument));
}

Node* Cloner::clone(Builder& builder, const Node& node) {
  Node* copy = builder.node(node.op, lookup(builder, node.operands()));
  copy->attributes = node.attributes;
  copy->position = node.position;
  if (node.target != nullptr) {
    const auto found = targets_.find(node.target);
    copy->target = found != targets_.end() ? found->second : node.target;
  }
  if (!node.regions().empty()) targets_[&node] = copy;
  for (const Region* region : node.regions()) {
    Builder inside(copy->add_region());
    clone_arguments(*region, inside.region());
    for (const Node* inner = region->first(); inner != nullptr; inner = inner->next()) clone(inside, *inner);
  }
  for (const Value* result : node.results()) map(result, like(copy->add_result(result->type), result));
  return copy;
}

Values Cloner::clone_body(Builder& builder, const Region& region) {
  for (const Node* node : region.nodes()) {
    if (node->op == Op::Yield) return lookup(builder, node->operands());
    clone(builder, *node);
  }
  return {};
}

Function& clone_into(Module& module, const Function& function) {
  Function& copy = module.add(function.name);
  copy.result_types = function.result_types;
  copy.is_kernel = function.is_kernel;
  copy.group_size = function.group_size;
  Cloner cloner;
  Builder builder(copy.body());
  cloner.clone_arguments(function.body(), copy.body());
  cloner.clone_body(builder, function.body());
  return copy;
}

Module clone(const Module& module) {
  Module copy;
  for (const auto& function : module.functions) clone_into(copy, *function);
  return copy;
}

}  // namespace landspout::ir
