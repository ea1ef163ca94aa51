#pragma once
#include "backends/device.h"
#include "ir/evaluator.h"

namespace landspout::backends::testing {

/// Runs each launch on the CPU device twice, with every buffer first right after and then right before a page that may
/// not be touched. Vector code that reaches too far ends the test.
class FencedMachine : public ir::HostMachine {
 public:
  explicit FencedMachine(Device& device) : device_(device) {}
  bool launch(const ir::Node& launch, const ir::Function& kernel, std::array<int32_t, 3> group_counts,
              std::span<const ir::Bits> arguments) override;

 private:
  Device& device_;
};

}  // namespace landspout::backends::testing
