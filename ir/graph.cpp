#include "ir/graph.h"

namespace landspout::ir {
namespace {

void remove_and_renumber(Values& values, size_t i) {
  values.erase(values.begin() + i);
  for (; i < values.size(); ++i) values[i]->index = static_cast<int>(i);
}

}  // namespace

Node* Value::defined_by(Op op) const { return node != nullptr && node->op == op ? node : nullptr; }

Region* Value::scope() const { return node != nullptr ? node->parent() : region; }

void Value::replace_with(Value* other) {
  if (other == this) return;
  while (!uses.empty()) uses.back().node->set_operand(uses.back().operand, other);
}

Node* Node::owner() const { return parent_ != nullptr ? parent_->owner() : nullptr; }

void Node::drop_use(size_t i) {
  std::vector<Use>& uses = operands_[i]->uses;
  const Use moved = uses.back();
  uses[use_slots_[i]] = moved;
  moved.node->use_slots_[moved.operand] = use_slots_[i];
  uses.pop_back();
}

void Node::set_operand(size_t i, Value* value) {
  drop_use(i);
  operands_[i] = value;
  use_slots_[i] = static_cast<int>(value->uses.size());
  value->uses.push_back({this, static_cast<int>(i)});
}

void Node::add_operand(Value* value) {
  use_slots_.push_back(static_cast<int>(value->uses.size()));
  value->uses.push_back({this, static_cast<int>(operands_.size())});
  operands_.push_back(value);
}

void Node::set_operands(const Values& values) {
  if (&values == &operands_) return;
  for (size_t i = 0; i < operands_.size(); ++i) drop_use(i);
  operands_.clear();
  use_slots_.clear();
  for (Value* value : values) add_operand(value);
}

void Node::remove_operand(size_t i) {
  Values kept = operands_;
  kept.erase(kept.begin() + i);
  set_operands(kept);
}

Value* Node::add_result(Type type) {
  Value* value = function_->new_value(type);
  value->node = this;
  value->index = static_cast<int>(results_.size());
  return results_.emplace_back(value);
}

void Node::remove_result(size_t i) { remove_and_renumber(results_, i); }

Region& Node::add_region() { return *regions_.emplace_back(function_->new_region(this)); }

void Node::unlink() {
  if (parent_ == nullptr) return;
  (previous_ != nullptr ? previous_->next_ : parent_->first_) = next_;
  (next_ != nullptr ? next_->previous_ : parent_->last_) = previous_;
  parent_ = nullptr;
  previous_ = next_ = nullptr;
}

void Node::link(Region& region, Node* before) {
  unlink();
  parent_ = &region;
  next_ = before;
  previous_ = before != nullptr ? before->previous_ : region.last_;
  (previous_ != nullptr ? previous_->next_ : region.first_) = this;
  (next_ != nullptr ? next_->previous_ : region.last_) = this;
}

void Node::move_before(Node* other) {
  if (other != this) link(*other->parent_, other);
}

void Node::move_to_end(Region& region) { link(region, nullptr); }

void Node::erase() {
  for (Region* region : regions_) {
    while (region->last_ != nullptr) region->last_->erase();
  }
  set_operands({});
  unlink();
}

void Node::replace_with(const Values& values) {
  for (size_t i = 0; i < results_.size(); ++i) results_[i]->replace_with(values.at(i));
  erase();
}

bool Node::contains(const Node* other) const {
  while (other != nullptr && other != this) other = other->owner();
  return other == this;
}

bool Node::defines_inside(const Value* value) const {
  const Region* scope = value->scope();
  return scope != nullptr && contains(scope->owner());
}

std::vector<Node*> Region::nodes() const {
  std::vector<Node*> all;
  for (Node* node = first_; node != nullptr; node = node->next()) all.push_back(node);
  return all;
}

Value* Region::add_argument(Type type) {
  Value* value = function_->new_value(type);
  value->region = this;
  value->index = static_cast<int>(arguments_.size());
  return arguments_.emplace_back(value);
}

void Region::remove_argument(size_t i) { remove_and_renumber(arguments_, i); }

Function::Function(std::string function_name) : name(std::move(function_name)), body_(new_region(nullptr)) {}

Value* Function::new_value(Type type) {
  Value& value = values_.emplace_back();
  value.type = type;
  value.id = value_count() - 1;
  return &value;
}

Region* Function::new_region(Node* owner) {
  Region& region = regions_.emplace_back();
  region.function_ = this;
  region.owner_ = owner;
  return &region;
}

Value* Function::constant(Type type, Bits bits) {
  if (type == Type::I32) bits = static_cast<int32_t>(bits);
  if (type == Type::F32) bits = static_cast<uint32_t>(bits);
  Value*& value = constants_[{type, bits}];
  if (value == nullptr) {
    value = new_value(type);
    value->bits = bits;
  }
  return value;
}

Node* Function::create(Op op, const Values& operands) {
  Node& node = nodes_.emplace_back();
  node.function_ = this;
  node.op = op;
  node.set_operands(operands);
  return &node;
}

Function& Module::add(std::string name) { return *functions.emplace_back(std::make_unique<Function>(std::move(name))); }

Function* Module::find(std::string_view name) const {
  for (const auto& function : functions) {
    if (function->name == name) return function.get();
  }
  return nullptr;
}

}  // namespace landspout::ir
