// The meaning of pure operations, shared by constant folding, range analysis and the evaluator.
#pragma once
#include <optional>
#include <span>

#include "ir/op.h"
#include "ir/types.h"

namespace landspout::ir {

/// The result of `op` on constants, or nothing if it is not arithmetic. `operand_type` is that of the last operand.
std::optional<Bits> fold(Op op, Type result_type, Type operand_type, std::span<const Bits> operands);

/// The value that `combiner` leaves every other value unchanged with.
Bits identity_of(Op combiner, Type type);

}  // namespace landspout::ir
