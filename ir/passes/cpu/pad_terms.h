#pragma once
#include "ir/passes/pass.h"
#include "ir/transform/nest.h"

namespace landspout::ir {

/// If the nest's product has tests of the column around its term, as a padded convolution has: makes the term
/// unconditional, with zero for the column's factor where a test fails. Then returns the If that follows the new fold,
/// and runs the old one where zeros may have changed the total; else null.
Node* pad_terms(const Nest& nest, PassContext& context);

}  // namespace landspout::ir
