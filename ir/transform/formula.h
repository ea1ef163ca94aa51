// What an iteration of a producer stores, as values that can be computed again somewhere else.
#pragma once
#include <unordered_set>
#include <vector>

#include "ir/analysis/producer.h"
#include "ir/clone.h"

namespace landspout::ir {

/// What an element holds after an iteration. If it was not stored, the value is arbitrary.
struct Content {
  Value* value = nullptr;
  Value* is_stored = nullptr;
};

/// Makes the loads of one element take what it holds from registers, and returns what it holds at the end. The stores
/// stay.
Content follow_element(const Region& region, const Value* buffer, const Polynomial& element, Content content);

/// Makes the nest take what it has stored to the output from registers, and returns the content of each element at
/// the end of its body. The stores stay.
std::vector<Content> hold_in_registers(const Producer& producer, const Output& output);

/// Makes the load happen only if `content` was not stored.
void prefer_content(Node* load, Content content);

/// The part of a producer that computes some contents.
class Formula {
 public:
  /// Nothing if that takes more than arithmetic, loads and branches.
  static std::optional<Formula> of(const Producer& producer, std::vector<Content> contents);

  /// The buffers that it loads.
  const Values& inputs() const { return inputs_; }
  /// Those that it loads anew for each element.
  const Values& streams() const { return streams_; }
  /// As cost_of() counts, but without subscripts and tests for borders, which neighbours share.
  int cost() const { return cost_; }
  int size() const { return static_cast<int>(nodes_.size()); }

  /// Builds it before `at`, for an iteration that may lie outside the nest, and returns the contents.
  std::vector<Content> build(Node* at, const std::vector<Polynomial>& iteration) const;

 private:
  Formula(const Producer& producer, std::vector<Content> contents)
      : loops_(producer.loops()), contents_(std::move(contents)) {}
  bool need(Value* value, Values* subscripts);
  void emit(Builder& builder, const Region& region, Cloner& cloner) const;

  std::vector<ForLoop> loops_;
  std::vector<Content> contents_;
  std::unordered_set<const Value*> values_;
  std::unordered_set<const Node*> nodes_;
  Values inputs_;
  Values streams_;
  int cost_ = 0;
};

}  // namespace landspout::ir
