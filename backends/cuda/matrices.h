#pragma once
#include "backends/llvm/lowering.h"

namespace landspout::backends::cuda {

/// Lowers the node if it is an operation of the tensor cores, or one that feeds them.
bool lower_matrix_operation(Lowering& lowering, const ir::Node& node);

/// The Local buffers that the kernel's MultiplyPanels read.
ir::Values panels_of(const ir::Function& kernel);

/// Whether the node completes what the work-item brings into a panel, so that release_panels() has to follow it.
bool ends_writing_panels(const ir::Node& node, const ir::Values& panels);

/// Lets the tensor cores see those writes after the next barrier. It also waits for the work-item's loads, and so is
/// cheaper before those of the next slab than at the barrier.
void release_panels(LlvmBuilder& builder);

}  // namespace landspout::backends::cuda
