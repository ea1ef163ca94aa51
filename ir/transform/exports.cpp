#include "ir/transform/exports.h"

#include <map>

namespace landspout::ir {

void export_values(const Values& values, Grid grid, Node* inside) {
  std::map<Element, Values> by_cell;
  for (Value* value : values) by_cell[cell_of(value->type)].push_back(value);
  Builder before(grid.node);
  Builder within(inside);
  Builder after(grid.node->next());
  for (const auto& [cell, members] : by_cell) {
    Value* scratch = before.alloc(cell, Space::Global, before.i32(static_cast<int32_t>(members.size())));
    int32_t slot = 0;
    for (Value* value : members) {
      within.store(scratch, within.i32(slot), to_cell(within, value));
      Value* read_back = from_cell(after, after.load(scratch, after.i32(slot++)), value->type);
      replace_uses_if(value, read_back, [&](const Node* user) { return !grid.node->contains(user); });
    }
  }
}

}  // namespace landspout::ir
