#include "ir/passes/cpu/lockstep.h"

#include <algorithm>

#include "ir/analysis/variance.h"
#include "ir/passes/cpu/group_control.h"
#include "ir/walk.h"

namespace landspout::ir {
namespace {

using Accesses = std::vector<const Node*>;

Accesses local_accesses(const Node& statement) {
  Accesses found;
  const auto note = [&](const Node* node) {
    const bool is_plain = node->op == Op::Load || node->op == Op::Store;
    if (is_plain && node->operand(0)->buffer.space == Space::Local) found.push_back(node);
  };
  note(&statement);
  walk(statement, note);
  return found;
}

bool conflict(const Accesses& earlier, const Accesses& later) {
  return std::ranges::find_first_of(earlier, later, [](const Node* a, const Node* b) {
           return a->op != b->op && a->operand(0) == b->operand(0) && a->operand(1) != b->operand(1);
         }) != earlier.end();
}

void separate(const Region& region, const Variance& variance) {
  Accesses pending;
  for (Node* statement : region.nodes()) {
    for (const Region* inner : statement->regions()) {
      if (variance.of_control(inner->last()) == 0) separate(*inner, variance);
    }
    // A statement with a barrier in it starts and ends a phase anyway.
    if (meets(*statement)) {
      pending.clear();
      continue;
    }
    const Accesses own = local_accesses(*statement);
    if (conflict(pending, own)) {
      Builder(statement).node(Op::Barrier);
      pending.clear();
    }
    pending.insert(pending.end(), own.begin(), own.end());
  }
  const Node& owner = *region.owner();
  if (is_loop(owner.op) && !meets(owner) && conflict(pending, pending)) Builder(region.last()).node(Op::Barrier);
}

}  // namespace

void add_lockstep_barriers(Grid grid) { separate(grid.body(), Variance(*grid.node, grid.local_ids())); }

bool keep_in_step(Function& function, PassContext& context) {
  if (!context.device.has_work_groups || context.device.has_shuffle) return false;
  std::vector<Node*> grids = collect(function.body(), Op::Grid);
  std::erase_if(grids, [](const Node* grid) { return !contains(*grid, Op::Barrier) || contains(*grid, Op::Return); });
  for (Node* grid : grids) add_lockstep_barriers({grid});
  return !grids.empty();
}

}  // namespace landspout::ir
