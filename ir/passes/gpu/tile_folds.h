#pragma once
#include "ir/passes/pass.h"
#include "ir/transform/nest.h"

namespace landspout::ir {

/// Tiles a nest in the shape of a matrix product: an inner loop that folds values of which some depend only on the
/// nest's rows, and some only on its columns.
///
/// A group brings those values into local memory, a slab of the loop at a time, and each work-item folds them into a
/// block of totals in registers. Every total still sees its terms in order, so its bits do not change. For bytes, or
/// with fast math, tensor cores may multiply instead.
///
/// The folder `products` has the steps: fold_shape.h finds the facts, choose.h ranks schedules by cost.h, and
/// tiled_fold.h carries out the winner.
bool tile_folds(Function& function, PassContext& context);

/// Whether the nest is a product with an atomic update for each row or each column, which its tiles can combine.
bool updates_lines_of_a_product(const Nest& nest);

}  // namespace landspout::ir
