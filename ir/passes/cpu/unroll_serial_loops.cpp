#include "ir/passes/cpu/unroll_serial_loops.h"

#include <algorithm>

#include "ir/transform/early_checks.h"
#include "ir/transform/rewrite.h"

namespace landspout::ir {
namespace {

constexpr int kMostTinyNodes = 16;
constexpr int kSteps = 4;

/// A loop that runs once, such as the sum of a reduction's chunks, is not worth the time to compile it.
bool is_repeated_inner_loop(const Node* node) {
  return node->op == Op::For && node->attributes.loop == LoopKind::Sequential && node->attributes.unroll == 0 &&
         !has_loop(node->region()) && (enclosing(node, Op::For) != nullptr || enclosing(node, Op::Loop) != nullptr);
}

bool is_tiny(const Node& loop) { return size_of(loop) - 2 * std::ssize(collect(loop, Op::Guard)) <= kMostTinyNodes; }

}  // namespace

bool unroll_serial_loops(Function& function, PassContext& context) {
  if (context.device.has_work_groups) return false;
  bool changed = false;
  for (const Node* grid : collect(function.body(), Op::Grid)) {
    if (!std::ranges::all_of(grid->operands(), [](const Value* size) { return size->is_constant(1); })) continue;
    for (Node* loop : collect_if(*grid, is_repeated_inner_loop)) {
      if (!is_tiny(*loop)) continue;
      if (contains(*loop, Op::Guard)) loop = copy_without_checks({loop}, context.speculation);
      if (loop == nullptr) continue;
      loop->attributes.unroll = kSteps;
      changed = true;
    }
  }
  return changed;
}

}  // namespace landspout::ir
