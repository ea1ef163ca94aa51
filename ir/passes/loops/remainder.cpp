#include "ir/passes/loops/remainder.h"

#include <algorithm>
#include <optional>
#include <vector>

#include "ir/clone.h"
#include "ir/passes/scalar/simplify.h"
#include "ir/walk.h"

namespace landspout::ir {
namespace {

bool is_plain_write(const Node* node) {
  return node->op == Op::Store || (node->op == Op::Atomic && node->result()->uses.empty());
}

/// Whether it always runs to its end, and does nothing but load and store.
bool is_plain(const Function& function) {
  return std::ranges::all_of(function.body().nodes(), [](const Node* statement) {
    const Effects effects = effects_of(*statement);
    const auto is_other = [](const Node* node) {
      const bool takes_buffer = std::ranges::count(node->operands(), Type::Buffer, &Value::type) > 0;
      return node->op == Op::Grid || (takes_buffer && node->op != Op::Load && !is_plain_write(node));
    };
    return statement->op == Op::Return || (!effects.may_throw && !effects.synchronizes && !effects.opaque &&
                                           !escapes(*statement) && !any_within(*statement, is_other));
  });
}

/// Leaves the stores to the parameters in `wanted` and to what the copy allocates. Returns the position of the first
/// statement that still loads something which would have changed by then.
std::optional<size_t> strip(Function& copy, const Values& wanted) {
  const auto is_kept = [&](const Value* buffer) {
    return buffer->node != nullptr || std::ranges::count(wanted, buffer->index, &Value::index) > 0;
  };
  const std::vector<Node*> statements = copy.body().nodes();
  std::vector<Effects> before;
  for (const Node* statement : statements) before.push_back(effects_of(*statement));
  for (Node* write : collect_if(copy.body(), is_plain_write)) {
    if (!is_kept(write->operand(0))) write->erase();
  }
  remove_dead_code(copy);
  for (size_t i = 0; i < statements.size(); ++i) {
    if (statements[i]->parent() == nullptr) continue;
    for (const Value* read : effects_of(*statements[i]).reads) {
      const auto writes = [&](const Effects& later) { return later.may_write(read); };
      if (!is_kept(read) && std::ranges::any_of(std::span(before).subspan(i), writes)) return i;
    }
  }
  return std::nullopt;
}

}  // namespace

std::shared_ptr<const Module> split_off_remainder(const Function& function, Values& buffers) {
  if (!buffers.empty() && !is_plain(function)) buffers.clear();
  const std::vector<Node*> statements = function.body().nodes();
  while (!buffers.empty()) {
    Module module;
    const std::optional<size_t> spoiled = strip(clone_into(module, function), buffers);
    if (!spoiled) return std::make_shared<const Module>(clone(module));
    // The first writer from there on is the likeliest to need it.
    const size_t count = buffers.size();
    for (size_t i = *spoiled; i < statements.size() && buffers.size() == count; ++i) {
      const Effects effects = effects_of(*statements[i]);
      std::erase_if(buffers, [&](const Value* buffer) { return effects.may_write(buffer); });
    }
    if (buffers.size() == count) buffers.clear();
  }
  return nullptr;
}

}  // namespace landspout::ir
