#include "ir/passes/cpu/private_tables.h"

#include <algorithm>
#include <bit>

#include "ir/fold.h"
#include "ir/passes/cpu/lanes.h"
#include "ir/passes/cpu/shared_updates.h"
#include "ir/walk.h"

namespace landspout::ir {
namespace {

constexpr int64_t kSmallestTable = 64;
constexpr int kTablesPerThread = 4;

struct Table {
  Value* buffer;
  std::vector<Node*> updates;
  int64_t size = kSmallestTable;
  Value* copy = nullptr;

  Op combiner() const { return updates.front()->attributes.combiner; }
  Value* identity(const Builder& builder) const {
    const Type type = type_of(buffer->buffer.element);
    return builder.constant(type, identity_of(combiner(), type));
  }
};

std::optional<Table> find_table(Grid grid, Value* buffer, Speculation& speculation) {
  Table table{buffer, blind_updates(grid, buffer)};
  for (const Node* update : table.updates) {
    if (update->attributes.role == Role::Unshared) return std::nullopt;
    const int64_t highest =
        std::clamp<int64_t>(speculation.peek(update->operand(1), update).high, 0, kLargestTable - 1);
    table.size = std::max<int64_t>(table.size, std::bit_ceil<uint64_t>(highest + 1));
    if (!speculation.is_at_most(update->operand(1), table.size - 1, update)) return std::nullopt;
  }
  return table.updates.empty() ? std::nullopt : std::optional(table);
}

void create_copy(Builder& builder, Table& table) {
  Value* size = builder.i32(static_cast<int32_t>(table.size));
  table.copy = builder.alloc(table.buffer->buffer.element, Space::Local, size);
  make_lanes(
      builder.for_each(builder.i32(0), size, [&](Value* i) { builder.store(table.copy, i, table.identity(builder)); }));
  for (Node* update : table.updates) {
    update->set_operand(0, table.copy);
    update->attributes.role = Role::Unshared;
  }
}

/// The copy may be longer than the array, but only cells within the array have changed.
void merge(Builder& builder, const Table& table) {
  make_lanes(builder.for_each(builder.i32(0), table.copy->node->operand(0), [&](Value* i) {
    Value* part = builder.load(table.copy, i);
    const Type bits = bit_width(part->type) == 64 ? Type::I64 : Type::I32;
    Value* has_changed =
        builder.op(Op::Ne, {builder.bitcast(part, bits), builder.bitcast(table.identity(builder), bits)});
    builder.if_then(has_changed, [&] { builder.atomic(table.combiner(), table.buffer, i, part); });
  }));
}

void coarsen(Grid grid, std::vector<Table>& tables, int most_groups) {
  Builder builder(grid.node);
  Value* total = count_groups(builder, grid);
  Value* share = builder.max(builder.divide_rounding_up(total, builder.i64(most_groups)), builder.i64(1));
  builder.grid({builder.convert(builder.divide_rounding_up(total, share), Type::I32)}, {},
               [&](const Values& group, const Values&) {
                 for (Table& table : tables) create_copy(builder, table);
                 Value* first = builder.mul(builder.convert(group[0], Type::I64), share);
                 builder.for_each(first, builder.min(builder.add(first, share), total),
                                  [&](Value* number) { run_as_group(builder, grid, number); });
                 for (const Table& table : tables) merge(builder, table);
               });
  grid.node->erase();
}

}  // namespace

bool use_private_tables(Function& function, PassContext& context) {
  bool changed = false;
  for (Node* grid : grids_with_atomics(function, context.device)) {
    std::vector<Table> tables;
    for (Value* capture : captures_of(*grid)) {
      if (std::optional<Table> table = find_table({grid}, capture, context.speculation))
        tables.push_back(std::move(*table));
    }
    if (tables.empty()) continue;
    context.applied(tables.front().updates.front(), "each thread updates its own copy of the array");
    coarsen({grid}, tables, kTablesPerThread * context.device.compute_units);
    context.speculation.forget();
    changed = true;
  }
  return changed;
}

}  // namespace landspout::ir
