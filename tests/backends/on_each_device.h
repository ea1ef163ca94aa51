// Runs tests on the first device of every back end. A back end without one skips, and says why.
#pragma once
#include <gtest/gtest.h>

#include "backends/kernel_cache.h"
#include "ir/evaluator.h"

namespace landspout::backends::testing {

class DeviceTest : public ::testing::TestWithParam<BackendKind> {
 protected:
  void SetUp() override;
  Device& device() const { return *backend(GetParam()).devices.front(); }
  /// The first function of `text`.
  std::shared_ptr<const LoadedKernel> load(std::string_view text) const;
};

/// This processor, and the narrower ones whose code it can run.
const std::vector<Device*>& cpu_variants();

std::string backend_name(const ::testing::TestParamInfo<BackendKind>& test);

#define LANDSPOUT_ON_EACH_DEVICE(Suite)                                                                             \
  INSTANTIATE_TEST_SUITE_P(                                                                                         \
      , Suite, ::testing::Values(BackendKind::Cuda, BackendKind::OpenCl, BackendKind::LevelZero, BackendKind::Cpu), \
      backend_name)

/// Runs each launch on a device, in the middle of a larger allocation whose other bytes must not change.
class DeviceMachine : public ir::HostMachine {
 public:
  explicit DeviceMachine(Device& device) : device_(device) {}
  bool launch(const ir::Node& launch, const ir::Function& kernel, std::array<int32_t, 3> group_counts,
              std::span<const ir::Bits> arguments) override;

 private:
  Device& device_;
};

}  // namespace landspout::backends::testing
