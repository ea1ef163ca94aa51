#pragma once
#include <optional>

#include "ir/analysis/speculation.h"
#include "ir/builder.h"
#include "ir/device_traits.h"

namespace landspout::ir {

/// Cuts a loop of the host code into stretches whose values fit into tables: within the limit on scratch on a GPU, and
/// into the caches on a CPU. The loop counts an I32 in steps of 1.
class Waves {
 public:
  /// Builds the iterations from `first` on, and returns the carried values after them.
  using Body = std::function<Values(Builder&, Value* first, Value* count, const Values& before)>;

  /// Nothing if the number of iterations could overflow, or if it may not `cut` a loop that exceeds the limit.
  static std::optional<Waves> plan(ForLoop loop, const Values& kept, const DeviceTraits& device,
                                   Speculation& speculation, bool cut = true);

  /// Waves of this length, however short the loop may be.
  static std::optional<Waves> of_length(ForLoop loop, int length, Speculation& speculation);

  /// A table for each value, with an element for each iteration of a wave.
  Values allocate(const Values& kept) const;
  /// Builds the waves, and returns what stands for the loop's results.
  Values run(Builder& builder, const Body& body) const;

 private:
  Waves(ForLoop loop, int length, int capacity) : loop_(loop), length_(length), capacity_(capacity) {}

  ForLoop loop_;
  int length_;  // Of each wave but the last, which takes the rest too. 0 if there is one.
  int capacity_;
  bool may_be_short_ = false;
};

}  // namespace landspout::ir
