#include "vm/jvm/jit/compiler/local_types.h"

namespace landspout::jvm::jit {
namespace {

using classfile::BasicType;
using classfile::Opcode;

const frontend::Step* first_use(const frontend::MethodPlan& plan, const frontend::BasicBlock& block, size_t local) {
  for (int i = block.first_step; i <= block.last_step; ++i) {
    const frontend::Step& step = plan.steps[i];
    const bool uses =
        frontend::loads_local(step.opcode) || frontend::stores_local(step.opcode) || step.opcode == Opcode::Iinc;
    if (uses && static_cast<size_t>(step.operand) == local) return &step;
  }
  return nullptr;
}

BasicType type_read_by(Opcode opcode) {
  if (opcode == Opcode::Iinc) return BasicType::Int;
  return static_cast<BasicType>("IJFDL"[static_cast<int>(opcode) - static_cast<int>(Opcode::Iload)]);
}

BasicType type_of_local(const frontend::MethodPlan& plan, size_t local) {
  std::vector<bool> is_seen(plan.blocks.size());
  for (std::vector<int> pending = {plan.entry}; !pending.empty();) {
    const int index = pending.back();
    const frontend::BasicBlock& block = plan.blocks[index];
    pending.pop_back();
    if (is_seen[index] || !block.live.has(local)) continue;
    is_seen[index] = true;
    const frontend::Step* use = first_use(plan, block, local);
    if (use && !frontend::stores_local(use->opcode)) return type_read_by(use->opcode);
    if (!use) pending.insert(pending.end(), block.successors.begin(), block.successors.end());
    for (const frontend::BasicBlock::Handler& handler : block.handlers) pending.push_back(handler.block);
  }
  return BasicType::Void;
}

}  // namespace

std::vector<BasicType> local_types(const frontend::MethodPlan& plan, size_t local_count) {
  std::vector<BasicType> types;
  for (size_t local = 0; local < local_count; ++local) types.push_back(type_of_local(plan, local));
  return types;
}

}  // namespace landspout::jvm::jit
