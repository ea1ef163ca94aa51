// The meaning of the operations on matrices, in which the 32 lanes of a warp each hold a share.
#pragma once
#include "ir/evaluator.h"

namespace landspout::ir {

constexpr bool loads_matrices(Op op) { return op == Op::LoadMatrices || op == Op::LoadTransposedMatrices; }
constexpr bool multiplies_panel(Op op) { return op == Op::MultiplyPanel || op == Op::MultiplyTransposedPanel; }
/// The lanes of a warp run it together.
constexpr bool is_warp_operation(Op op) {
  return op == Op::Shuffle || op == Op::MatrixMultiply || loads_matrices(op) || multiplies_panel(op);
}

// A panel is made of lines, and a line of eight pieces. Piece p of line l lies at position p ^ l % 8, which spreads the
// pieces of any eight lines over all banks. A line holds steps of one column. In a transposed panel, which only halves
// have, it holds one step of 64 columns, and the next 64 columns follow after 64 lines.
constexpr int kPanelPieceBytes = 16;
constexpr int kPanelPieces = 8;
constexpr int kPanelLineBytes = kPanelPieces * kPanelPieceBytes;
constexpr int kTransposedPanelLines = 64;
/// A MultiplyPanel's sums start at this operand.
constexpr int kFirstPanelSum = 6;

/// For each lane, its operands or its results.
using WarpValues = std::vector<std::vector<Bits>>;

WarpValues load_matrices(const Node& load, const WarpValues& operands, Machine& machine);

/// For halves, bytes and TF32. Each float sum is rounded once, to nearest; a GPU may round otherwise.
WarpValues multiply_matrices(const Node& product, const WarpValues& operands);
WarpValues multiply_panel(const Node& product, const WarpValues& operands, Machine& machine);

}  // namespace landspout::ir
