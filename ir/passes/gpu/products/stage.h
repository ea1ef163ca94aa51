#pragma once
#include "ir/passes/gpu/products/group.h"

namespace landspout::ir::products {

/// Some consecutive steps of the fold, and which of the slabs in local memory holds them.
struct Slab {
  Value* first;
  Value* slot;
};

/// The bits of a float that is rounded to a TF32, and those of the float that this leaves out.
std::array<Value*, 2> split_float(Builder& builder, Value* bits);

/// Brings one side's values into local memory, a slab at a time. All work-items of the group share the work.
class Stage {
 public:
  /// With an `end`, the steps from there on are zeros.
  Stage(const Group& group, size_t side, Value* end);

  /// Loads this work-item's share of the slab. What follows from the loads waits for publish(), so that nothing waits
  /// for memory here.
  Values fetch(Value* first) const;
  void publish(Slab slab, const Values& fetched) const;
  /// Instead of those two. Reads nothing unless `is_wanted`.
  void start_copies(Slab slab, Value* is_wanted) const;

  const Values& buffers() const { return buffers_; }
  Value* cell(Value* slot, Value* step, Value* place) const;

 private:
  /// Where a copy stands in the slab.
  struct Position {
    Value* run_step;  ///< That of the first in its run.
    Value* step;
    Value* place;
  };

  void deal_out();
  int piece() const;
  Value* panel_cell(Value* step, Value* place) const;
  void store(size_t buffer, Value* slot, size_t copy, Value* value) const;
  Jam enter(Value* first) const;
  Value* is_present(Jam& jam, size_t copy, Value* first) const;

  const Group& group_;
  Builder& builder_;
  size_t side_;
  const Operand& operand_;
  const Staging& staging_;
  Value* end_;
  Value* takes_part_ = nullptr;  // A small slab has less to fetch than the group has work-items.
  Values buffers_;
  Values loaded_;  // The results of the source's nodes that read memory.
  std::vector<Position> positions_;
  std::optional<Jam> jam_;
};

}  // namespace landspout::ir::products
