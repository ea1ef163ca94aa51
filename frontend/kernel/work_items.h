// KernelContext: a task that uses its ids, barriers or local arrays becomes one Grid.
#pragma once
#include "frontend/kernel/intrinsics.h"

namespace landspout::frontend {

bool takes_kernel_context(const Context& context);

/// The Grid, which is made when something first needs it.
ir::Node& grid_of(Context& context);
ir::Value* global_id(Context& context, ir::Builder& builder, int dimension);
Slot read_work_item_field(Context& context, const Field& field);

// Local arrays of HalfFloat and Half2 hold their bits.
Slot unpack_halves(Context& context, const Class& type, ir::Value* bits);
ir::Value* pack_halves(Context& context, const Slot& value);

/// Moves the entry's code, which has no terminator unless it cannot end, into the Grid.
void wrap_in_grid(Context& context);

void add_work_item_intrinsics(Intrinsics& table);

}  // namespace landspout::frontend
