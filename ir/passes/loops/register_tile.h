// A tile of a wavefront for one work-item of a GPU, with no loop. All that it reads is requested first, and its cells
// take their neighbours from registers, so that it waits for memory once and not for every cell.
#pragma once
#include <array>
#include <map>
#include <optional>
#include <vector>

#include "ir/analysis/loop_nest.h"
#include "ir/analysis/product.h"
#include "ir/clone.h"

namespace landspout::ir {

class RegisterTile {
 public:
  /// The cells may need only those above and to the left. Nothing if they are too large, or hold loops or checks.
  static std::optional<RegisterTile> of(ForLoop rows, ForLoop columns, Speculation& speculation);

  int side() const { return side_; }
  /// From the indices of its first cell, which lies within the loops' ranges.
  void emit(Builder& builder, Value* top, Value* left) const;

 private:
  using Place = std::array<int, 2>;  // The row and the column.

  /// A load that can be made early, or of a neighbour's element.
  struct Read {
    Node* load;
    Node* store = nullptr;  ///< Null for an array that no cell writes.
    Place offset{};         ///< Of the cell that the element belongs to.
    Sources::Mask indices = 0;
    bool may_be_early = false;
  };
  class Emitter;

  RegisterTile(ForLoop rows, ForLoop columns, int side) : rows_(rows), columns_(columns), side_(side) {}
  std::optional<Place> offset_of(LoopNest& nest, const Node* load, const Node* store) const;
  bool may_be_early(const Node& node, LoopNest& nest) const;

  ForLoop rows_;
  ForLoop columns_;
  int side_;
  std::vector<Node*> stores_;  // One for each array in which every cell writes one element.
  std::vector<Read> reads_;
};

}  // namespace landspout::ir
