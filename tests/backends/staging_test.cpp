#include "backends/staging.h"

#include <gtest/gtest.h>

#include <cstring>
#include <numeric>

namespace landspout::backends::testing {
namespace {

// The device here moves each piece as late as it may, which shows a slot that is reused too early.
TEST(Staging, MovesEveryByteThroughItsFewSlots) {
  std::vector<std::byte> slots;
  Staging staging([&](size_t bytes) { return slots.resize(bytes), slots.data(); });
  for (const size_t count : {524'288, 700'001, 5'000'003}) {
    std::vector<int> there(count), back(count);
    std::iota(there.begin(), there.end(), static_cast<int>(count));
    std::vector<std::byte> device(count * sizeof(int));
    size_t arrived = 0;
    EXPECT_TRUE(staging.upload(there.data(), device.size(), [&](std::byte* slot, size_t at, size_t bytes) {
      return [&, slot, at, bytes] { std::memcpy(&device[at], slot, bytes), arrived += bytes; };
    }));
    EXPECT_LT(arrived, device.size());
    EXPECT_TRUE(staging.download(back.data(), device.size(), [&](std::byte* slot, size_t at, size_t bytes) {
      return [&, slot, at, bytes] { std::memcpy(slot, &device[at], bytes); };
    }));
    EXPECT_TRUE(there == back);
  }
  EXPECT_FALSE(staging.upload(slots.data(), 1000, nullptr));
}

}  // namespace
}  // namespace landspout::backends::testing
