// A product on the CPU: what is known of it, and what is decided about its blocks.
#pragma once
#include "ir/analysis/product.h"
#include "ir/passes/pass.h"
#include "ir/transform/extremes.h"
#include "ir/transform/nest.h"

namespace landspout::ir {

/// A value of each step that depends on just one side. A block computes it once, into a buffer of its own.
struct Packed {
  Value* value;
  Element cell;
  std::vector<Node*> computation;
  bool lies_along_side;  ///< Neighbours along the side read neighbouring elements.
  bool lies_along_fold;
};

/// A thread takes a block of the totals through all steps, a slab of steps at a time. For each slab it packs the
/// columns' values, and then takes one strip of rows after the other across the block, tile by tile.
struct BlockedFold {
  ForLoop loop;
  size_t rows;
  size_t columns;
  Extremes::Range steps;          ///< Over the whole nest.
  std::vector<Condition> guards;  ///< The branches that the loop has been taken out of.
  bool has_uneven_rows;           ///< Its range depends on the row.

  int strip = 0;       ///< The rows of a tile, whose totals stay in registers.
  int last_strip = 0;  ///< For the rows that whole strips leave.
  int vectors = 0;     ///< Of columns in a tile.
  int tile = 0;        ///< The same, in columns.
  bool has_whole_tiles = false;
  std::array<std::vector<Packed>, 2> packed;  ///< For the columns, and for the rows.
  int panel_cells = 0;                        ///< The room for each value of the columns.
  int longest_slab = 0;
  /// Otherwise one slab has all steps. Between slabs the totals wait in memory.
  bool has_slabs = false;

  // Built before the nest.
  Value* height = nullptr;
  Value* width = nullptr;
  Value* slab = nullptr;
  /// If anything is packed, a formula to copy and erase: from a block's first and last column, and its first and last
  /// row, to the steps that any of its totals needs.
  Region* own_steps = nullptr;

  static constexpr int kMostRows = 1020;
  static constexpr int kMostColumns = 512;
  static constexpr int kMostTotals = kMostRows * kMostColumns;
  /// The rows that are packed at once: whole strips, and whole vectors.
  static constexpr int kPackedRows = 48;

  /// The padding keeps the rows of a strip in different sets of the cache.
  int pitch_of_rows() const { return longest_slab + 16; }
  int packed_cells(size_t side) const { return side == 0 ? panel_cells : kPackedRows * pitch_of_rows(); }
};

/// Prepares the nest's product for blocking, if it has one that gains from it.
std::optional<BlockedFold> plan_blocks(const Nest& nest, PassContext& context);

}  // namespace landspout::ir
