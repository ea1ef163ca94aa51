#include "ir/passes/cpu/unroll_serial_loops.h"

#include <algorithm>

#include "ir/transform/rewrite.h"

namespace landspout::ir {
namespace {

constexpr int kMostTinyNodes = 16;
constexpr int kSteps = 4;

bool is_tiny_loop(const Node* node) {
  return node->op == Op::For && node->attributes.loop == LoopKind::Sequential && node->attributes.unroll == 0 &&
         size_of(*node) <= kMostTinyNodes && !has_loop(node->region()) && !contains(*node, Op::Guard);
}

}  // namespace

bool unroll_serial_loops(Function& function, PassContext& context) {
  if (context.device.has_work_groups) return false;
  bool changed = false;
  for (const Node* grid : collect(function.body(), Op::Grid)) {
    if (!std::ranges::all_of(grid->operands(), [](const Value* size) { return size->is_constant(1); })) continue;
    // A loop that runs once, such as the sum of a reduction's chunks, is not worth the time to compile it.
    for (Node* loop : collect_if(*grid, is_tiny_loop)) {
      if (enclosing(loop, Op::For) == nullptr && enclosing(loop, Op::Loop) == nullptr) continue;
      loop->attributes.unroll = kSteps;
      changed = true;
    }
  }
  return changed;
}

}  // namespace landspout::ir
