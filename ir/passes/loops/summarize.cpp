#include "ir/passes/loops/summarize.h"

#include <algorithm>

#include "ir/walk.h"

namespace landspout::ir {
namespace {

/// The loop, if the function does nothing but count from 0 to a parameter in parallel.
std::optional<ForLoop> only_loop(const std::vector<Node*>& impure) {
  if (impure.size() != 1 || impure[0]->op != Op::For) return std::nullopt;
  const ForLoop loop{impure[0]};
  const bool counts = loop.low()->is_constant(0) && loop.step()->is_constant(1) && loop.high()->region != nullptr;
  return loop.kind() == LoopKind::Parallel && counts ? std::optional(loop) : std::nullopt;
}

bool is_elementwise(const Value* buffer, ForLoop loop, bool written) {
  const auto at_index = [&](Use use) {
    return (use.node->op == Op::Load || use.node->op == Op::Store) && use.node->operand(1) == loop.index();
  };
  const auto always_stores = [&](Use use) { return use.node->op == Op::Store && use.node->owner() == loop.node; };
  return buffer->buffer.alias_group == 0 && std::ranges::all_of(buffer->uses, at_index) &&
         (!written || (std::ranges::any_of(buffer->uses, always_stores) && !contains(*loop.node, Op::Guard)));
}

bool always_stores_first_element(const Value* buffer, const Region& body) {
  for (const Node* node = body.first(); node != nullptr && !escapes(*node); node = node->next()) {
    if (node->op == Op::Store && node->operand(0) == buffer && node->operand(1)->is_constant(0)) return true;
  }
  return false;
}

}  // namespace

bool summarize(Function& function, PassContext& context) {
  std::vector<Node*> impure = function.body().nodes();
  std::erase_if(impure, [](const Node* node) { return is_pure(node->op) || node->op == Op::Return; });
  const std::optional<ForLoop> loop = only_loop(impure);
  for (const Value* parameter : function.parameters()) {
    BufferUse& use = context.program.uses[parameter->index];
    if (parameter->type != Type::Buffer || parameter->uses.empty()) continue;
    use.read = std::ranges::any_of(parameter->uses, [](Use any) { return any.node->op != Op::Store; });
    use.written = std::ranges::any_of(parameter->uses, [](Use any) { return any.node->op != Op::Load; });
    if (loop && is_elementwise(parameter, *loop, use.written)) use.elementwise_bound = loop->high()->index;
    // Where the task leaves a @Reduce target alone, its start value is the result.
    if (parameter->buffer.reduce && use.written && !use.elementwise_bound)
      use.read |= !always_stores_first_element(parameter, function.body());
  }
  const auto addresses_element = [&](Use use) {
    const Value* buffer = use.node->operand(0);
    return is_access(use.node->op) && use.operand == 1 && buffer->region != nullptr &&
           context.program.uses[buffer->index].elementwise_bound;
  };
  context.program.is_position_free =
      loop && loop->high()->uses.size() == 1 && std::ranges::all_of(loop->index()->uses, addresses_element);
  std::erase_if(impure, [](const Node* node) { return is_access(node->op); });
  context.program.is_fusable = impure.size() == 1 && impure[0]->attributes.loop == LoopKind::Parallel &&
                               !contains(function.body(), Op::Guard) && !contains(function.body(), Op::Print);
  return false;
}

}  // namespace landspout::ir
