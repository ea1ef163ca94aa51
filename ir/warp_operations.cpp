// Of a matrix with 8 rows of 4 words, lane 4r + w holds word w of row r.
#include "ir/warp_operations.h"

#include "ir/error.h"
#include "ir/fold.h"

namespace landspout::ir {
namespace {

constexpr int kLanes = 32;
constexpr int kRows = 8;
constexpr int kWordsInARow = 4;
constexpr int kRowBytes = 16;
constexpr Bits kTf32Bits = 0xFFFFE000;

/// The 16 bits at `offset` bytes from the start of the buffer that is the node's first operand.
uint32_t half_at(const Node& node, Bits buffer, Bits offset, Machine& machine) {
  const int bytes = size_of(node.operand(0)->buffer.element);
  const auto byte_at = [&](Bits at) {
    const Bits cell = machine.load({node, buffer, static_cast<int32_t>(at / bytes)});
    return uint32_t{static_cast<uint8_t>(cell >> (at % bytes * 8))};
  };
  return byte_at(offset) | byte_at(offset + 1) << 8;
}

Bits offset_of(const Node& node, const std::vector<Bits>& lane) {
  const Bits offset = lane[1] * size_of(node.operand(0)->buffer.element);
  require(offset % kRowBytes == 0, "a row of a matrix is not aligned");
  return offset;
}

/// One of the eight words that a column of a panel gives to a product.
uint32_t panel_word(const Node& product, const std::vector<Bits>& lane, int column, int word, Machine& machine) {
  constexpr int kHalvesInALine = kPanelLineBytes / 2;
  uint32_t bits = 0;
  for (int half = 0; half < 2; ++half) {
    int line = column;
    int position = 2 * word + half;
    if (product.op == Op::MultiplyTransposedPanel) {
      line = column / kHalvesInALine * kTransposedPanelLines + position;
      position = column % kHalvesInALine;
    }
    const Bits offset = offset_of(product, lane) + Bits{line} * kPanelLineBytes + Bits{position} * 2;
    const Bits moved = offset ^ offset / kPanelLineBytes % kPanelPieces * kPanelPieceBytes;
    bits |= half_at(product, lane[0], moved, machine) << (16 * half);
  }
  return bits;
}

double half_value(Bits bits) {
  return as_f32(fold(Op::HalfToFloat, Type::F32, Type::I32, std::array{bits}).value_or(0));
}

double product_of_words(MatrixFormat format, Bits a, Bits b) {
  if (format == MatrixFormat::Tf32) return double{as_f32(a & kTf32Bits)} * as_f32(b & kTf32Bits);
  if (format == MatrixFormat::Int8) {
    int sum = 0;
    for (int shift = 0; shift < 32; shift += 8)
      sum += static_cast<int8_t>(a >> shift) * static_cast<int8_t>(b >> shift);
    return sum;
  }
  require(format == MatrixFormat::Half, "the evaluator multiplies only matrices of halves, bytes and TF32");
  return half_value(a) * half_value(b) + half_value(a >> 16) * half_value(b >> 16);
}

}  // namespace

WarpValues load_matrices(const Node& load, const WarpValues& operands, Machine& machine) {
  WarpValues results(kLanes);
  for (int lane = 0; lane < kLanes; ++lane) {
    for (size_t matrix = 0; matrix < load.results().size(); ++matrix) {
      uint32_t word = 0;
      for (int half = 0; half < 2; ++half) {
        int row = lane / kWordsInARow;
        int position = lane % kWordsInARow * 2 + half;
        if (load.op == Op::LoadTransposedMatrices) std::swap(row, position);
        const std::vector<Bits>& owner = operands[matrix * kRows + row];
        word |= half_at(load, owner[0], offset_of(load, owner) + Bits{position} * 2, machine) << (16 * half);
      }
      results[lane].push_back(static_cast<int32_t>(word));
    }
  }
  return results;
}

WarpValues multiply_matrices(const Node& product, const WarpValues& operands) {
  constexpr int kFirstOfB = 4;
  constexpr int kFirstSum = 6;
  const bool sums_floats = product.result()->type == Type::F32;
  WarpValues results(kLanes);
  for (int lane = 0; lane < kLanes; ++lane) {
    for (int i = 0; i < 4; ++i) {
      const int row = lane / kWordsInARow;
      const int column = lane % kWordsInARow * 2 + i % 2;
      const Bits start = operands[lane][kFirstSum + i];
      double sum = sums_floats ? as_f32(start) : static_cast<double>(start);
      for (int word = 0; word < 2 * kWordsInARow; ++word) {
        const int matrix = word / kWordsInARow;
        sum += product_of_words(product.attributes.format,
                                operands[row * kWordsInARow + word % kWordsInARow][2 * matrix + i / 2],
                                operands[column * kWordsInARow + word % kWordsInARow][kFirstOfB + matrix]);
      }
      results[lane].push_back(sums_floats ? bits_of(static_cast<float>(sum))
                                          : static_cast<int32_t>(static_cast<int64_t>(sum)));
    }
  }
  return results;
}

WarpValues multiply_panel(const Node& product, const WarpValues& operands, Machine& machine) {
  constexpr int kFirstOfA = 2;
  WarpValues results(kLanes);
  for (int matrix = 0; 4 * matrix < std::ssize(product.results()); ++matrix) {
    WarpValues own;
    for (int lane = 0; lane < kLanes; ++lane) {
      require(operands[lane][1] == operands[0][1], "the lanes of a warp name different panels");
      const auto first = operands[lane].begin();
      std::vector<Bits>& words = own.emplace_back(first + kFirstOfA, first + kFirstPanelSum);
      for (const int word : {lane % kWordsInARow, lane % kWordsInARow + kWordsInARow})
        words.push_back(panel_word(product, operands[lane], matrix * kRows + lane / kWordsInARow, word, machine));
      for (int i = 0; i < 4; ++i) words.push_back(operands[lane][kFirstPanelSum + 4 * matrix + i]);
    }
    const WarpValues sums = multiply_matrices(product, own);
    for (int lane = 0; lane < kLanes; ++lane)
      results[lane].insert(results[lane].end(), sums[lane].begin(), sums[lane].end());
  }
  return results;
}

}  // namespace landspout::ir
