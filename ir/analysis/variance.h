#pragma once
#include <unordered_map>

#include "ir/analysis/affine.h"
#include "ir/graph.h"

namespace landspout::ir {

/// Which of some parallel indices each value depends on, through data or through control.
///
/// A value that does not depend on an index is the same for all iterations (or work-items) that differ only in that
/// index and reach its definition together. That is what tiling shares, and what a vector loop keeps scalar.
class Variance {
 public:
  using Mask = uint32_t;  ///< Bit k stands for `indices[k]`.

  /// Covers the contents of `root`; values from outside it depend on nothing. The carried values of a loop whose
  /// index is listed, atomics, shuffles and the contents of Private buffers from within depend on every index.
  Variance(const Node& root, Values indices);

  Mask of(const Value* value) const;
  /// What decides whether, and how often, `node` runs.
  Mask of_control(const Node* node) const;
  Mask bit(const Value* index) const;
  bool depends_on(const Value* value, const Value* index) const { return (of(value) & bit(index)) != 0; }

  /// How much `value` grows when `index` grows by one, if that does not itself depend on `index`. Zero if uniform.
  std::optional<Polynomial> stride(Value* value, const Value* index) const;

 private:
  /// For each Block or Loop that the code may leave for (null for a Return), what decides whether it does.
  using Escapes = std::map<const Node*, Mask>;
  Escapes visit(const Region& region, Mask control);
  Escapes visit_structure(const Node& node, Mask control);
  void visit_operation(const Node& node);
  void pass(std::span<Value* const> from, std::span<Value* const> to, Mask extra);
  void raise(const Value* value, Mask mask);

  const Node& root_;
  Values indices_;
  std::unordered_map<const Value*, Mask> values_;
  std::unordered_map<const Node*, Mask> control_;
  std::unordered_map<const Node*, Mask> loop_exits_;
  bool changed_ = false;
};

}  // namespace landspout::ir
