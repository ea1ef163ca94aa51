// A parallel nest seen as a function from an iteration to the elements that it stores.
#pragma once
#include <optional>
#include <vector>

#include "ir/analysis/affine.h"
#include "ir/analysis/speculation.h"

namespace landspout::ir {

/// The loop and the parallel loops within that have only pure nodes beside them, and perhaps loads.
std::vector<ForLoop> perfect_nest(Node* loop, bool passes_loads = false);

/// Whether loop indices and arguments alone decide the value, and nothing in memory does.
bool is_free_of_data(const Value* value);

/// An array of which each iteration touches only elements of its own, such as `a[3 * i]` and `a[3 * i + 1]`.
struct Output {
  Value* buffer = nullptr;
  std::vector<Polynomial> elements;  ///< Their indices, which differ by constants.
  bool reads_before_writing = false;
  /// Which elements are written does not depend on memory.
  bool has_fixed_extent = false;
};

/// The iteration that stores an element, if it lies within the nest's ranges. No other does.
struct Source {
  std::vector<Polynomial> iteration;  ///< The indices, outermost first.
  size_t element = 0;                 ///< In Output::elements.
};

class Producer {
 public:
  /// Of a loop whose iterations are independent. Nothing unless it takes steps of 1 over a box, and nothing but
  /// accesses has an effect.
  static std::optional<Producer> of(Node* root);

  Node* root() const { return loops_.front().node; }
  const std::vector<ForLoop>& loops() const { return loops_; }
  Region& body() const { return loops_.back().body(); }
  const std::vector<Output>& outputs() const { return outputs_; }

  /// For a load that comes after the nest. Adds pure nodes before it.
  std::optional<Source> source_of(Node* load, const Output& output, Speculation& speculation) const;

 private:
  explicit Producer(std::vector<ForLoop> loops) : loops_(std::move(loops)) {}
  std::optional<Output> output_for(Value* buffer) const;
  std::optional<std::vector<Polynomial>> strides_of(const Polynomial& index) const;

  std::vector<ForLoop> loops_;
  std::vector<Output> outputs_;
};

}  // namespace landspout::ir
