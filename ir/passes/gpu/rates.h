// What a compute unit of each kind of GPU does in a clock cycle. Schedules are ranked with these, so only their
// proportions matter.
#pragma once
#include "ir/device_traits.h"

namespace landspout::ir {

struct GpuRates {
  double instructions;   ///< Of a whole warp.
  double local_bytes;    ///< To or from local memory.
  double cache_bytes;    ///< From the cache that all units share.
  double memory_bytes;   ///< From the device's memory.
  double half_products;  ///< Multiply-adds of tensor cores that sum in floats.
  double tf32_products;
  double panel_gain;      ///< How much faster those two are with a panel.
  double memory_latency;  ///< In cycles.
  double barrier_latency;
  double launch;           ///< From the end of one small kernel to the start of the next.
  int registers;           ///< Words, for all its work-items.
  int local_memory_bytes;  ///< For all its groups, unless the device allows more for one.
  int most_items;
};

constexpr GpuRates rates_of(GpuKind kind) {
  // The first row follows NVIDIA's descriptions of its GeForce cards, and the second was fitted on an H200.
  // clang-format off
  constexpr std::array<GpuRates, 2> kRates = {{
      {4, 128, 24,  5,  256, 128, 1.0, 600, 60, 3000, 1 << 16, 64 << 10, 1536},
      {4, 128, 40, 18, 1400, 700, 1.6, 700, 60, 1100, 1 << 16, 160 << 10, 2048},
  }};
  // clang-format on
  return kRates[static_cast<size_t>(kind)];
}

}  // namespace landspout::ir
