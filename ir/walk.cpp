#include "ir/walk.h"

#include <algorithm>
#include <unordered_set>

#include "ir/warp_operations.h"

namespace landspout::ir {
namespace {

void add_once(Values& buffers, Value* buffer) {
  if (std::ranges::find(buffers, buffer) == buffers.end()) buffers.push_back(buffer);
}

bool any_alias(const Values& buffers, const Value* buffer) {
  return std::ranges::any_of(buffers, [&](const Value* other) { return may_alias(buffer, other); });
}

void add_own_effects(const Node& node, Effects& effects) {
  effects.synchronizes |= node.attributes.ordered;
  if (is_access(node.op)) {
    if (node.op != Op::Store) add_once(effects.reads, node.operand(0));
    if (node.op != Op::Load) add_once(effects.writes, node.operand(0));
  } else if (node.op == Op::Guard) {
    effects.may_throw = true;
  } else if (node.op == Op::CopyAsync) {
    add_once(effects.reads, node.operand(0));
    add_once(effects.writes, node.operand(2));
  } else if (node.op == Op::Barrier || node.op == Op::Fence || node.op == Op::AwaitCopies ||
             node.op == Op::AwaitPanels || is_warp_operation(node.op)) {
    effects.synchronizes = true;
    if (loads_matrices(node.op) || multiplies_panel(node.op)) add_once(effects.reads, node.operand(0));
  } else if (node.op != Op::Alloc && (class_of(node.op) == OpClass::Effect || class_of(node.op) == OpClass::Write)) {
    effects.opaque = true;
    effects.may_throw |= node.op != Op::Print && node.op != Op::Sort && node.op != Op::Copy;
    for (Value* operand : node.operands()) {
      if (operand->type != Type::Buffer) continue;
      add_once(effects.reads, operand);
      add_once(effects.writes, operand);
    }
  }
}

/// `targets` gathers the nodes that a Break may leave without escaping. Nothing leaves a Grid.
bool leaves(const Node& node, std::unordered_set<const Node*>& targets) {
  if (node.op == Op::Grid) return false;
  if (node.op == Op::Block || node.op == Op::Loop) targets.insert(&node);
  for (const Region* region : node.regions()) {
    const Node* end = region->last();
    if (end != nullptr && (end->op == Op::Return || (end->op == Op::Break && !targets.contains(end->target))))
      return true;
    for (const Node* inner = region->first(); inner != nullptr; inner = inner->next()) {
      if (!inner->regions().empty() && leaves(*inner, targets)) return true;
    }
  }
  return false;
}

}  // namespace

bool any_within(const Node& node, const std::function<bool(const Node*)>& test) {
  return test(&node) ||
         std::ranges::any_of(node.regions(), [&](const Region* each) { return any_within(*each, test); });
}

bool any_within(const Region& region, const std::function<bool(const Node*)>& test) {
  for (const Node* node = region.first(); node != nullptr; node = node->next()) {
    if (any_within(*node, test)) return true;
  }
  return false;
}

bool contains(const Region& region, Op op) {
  return any_within(region, [op](const Node* node) { return node->op == op; });
}

bool contains(const Node& owner, Op op) {
  return std::ranges::any_of(owner.regions(), [op](const Region* region) { return contains(*region, op); });
}

std::vector<Node*> exits_of(const Node& node) {
  std::vector<Node*> exits;
  if (node.op != Op::If) exits = collect_if(node, [&](const Node* inner) { return inner->target == &node; });
  if (node.op == Op::Loop) return exits;
  for (const Region* region : node.regions()) {
    if (region->last()->op == Op::Yield) exits.push_back(region->last());
  }
  return exits;
}

bool escapes(const Node& node) {
  std::unordered_set<const Node*> targets;
  return leaves(node, targets);
}

Values captures_of(const Node& node) {
  Values captures;
  std::unordered_set<const Value*> seen;
  walk(node, [&](const Node* inner) {
    for (Value* operand : inner->operands()) {
      if (!operand->is_constant() && seen.insert(operand).second && !node.defines_inside(operand)) {
        captures.push_back(operand);
      }
    }
  });
  return captures;
}

Values inputs_of(const Node& node) {
  Values inputs = captures_of(node);
  inputs.insert(inputs.end(), node.operands().begin(), node.operands().end());
  return inputs;
}

std::vector<Node*> slice(const std::vector<Node*>& nodes, const Values& values,
                         const std::function<bool(const Node*)>& is_wanted) {
  std::unordered_set<const Node*> needed;
  for (const Value* value : values) needed.insert(value->node);
  std::vector<Node*> kept;
  for (auto node = nodes.rbegin(); node != nodes.rend(); ++node) {
    if (!needed.contains(*node) && !is_wanted(*node)) continue;
    for (const Value* input : inputs_of(**node)) needed.insert(input->node);
    kept.push_back(*node);
  }
  std::ranges::reverse(kept);
  return kept;
}

Node* enclosing(const Node* node, Op op) {
  Node* owner = node->owner();
  while (owner != nullptr && owner->op != op) owner = owner->owner();
  return owner;
}

bool runs_on_device(const Node* node) {
  for (const Node* owner = node->owner(); owner != nullptr; owner = owner->owner()) {
    if (owner->op == Op::Grid || owner->attributes.loop != LoopKind::Sequential) return true;
  }
  return false;
}

Value* length_of(const Value* buffer) {
  if (buffer->node != nullptr) return buffer->node->operand(0);
  const int offset = buffer->buffer.length_offset;
  return offset != 0 ? buffer->region->argument(buffer->index + offset) : nullptr;
}

bool may_alias(const Value* buffer, const Value* other) {
  return buffer == other ||
         (buffer->buffer.alias_group != 0 && buffer->buffer.alias_group == other->buffer.alias_group);
}

bool Effects::may_read(const Value* buffer) const { return any_alias(reads, buffer); }

bool Effects::may_write(const Value* buffer) const { return any_alias(writes, buffer); }

Effects effects_of(const Node& node) {
  Effects effects;
  add_own_effects(node, effects);
  walk(node, [&](const Node* inner) { add_own_effects(*inner, effects); });
  return effects;
}

bool commutes(const Effects& a, const Effects& b) {
  const auto disturbs = [](const Effects& writer, const Effects& other) {
    return std::ranges::any_of(writer.writes, [&](const Value* v) { return other.may_read(v) || other.may_write(v); });
  };
  return !disturbs(a, b) && !disturbs(b, a);
}

bool is_repeatable(const Node& node, const Effects& nest) {
  return is_pure(node.op) || (node.op == Op::Load && !node.attributes.ordered && !nest.may_write(node.operand(0)));
}

}  // namespace landspout::ir
