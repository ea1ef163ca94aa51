// From the grid that a program gives a task to a launch that fits the device.
#pragma once
#include <array>
#include <cstdint>

#include "ir/device_traits.h"

namespace landspout::taskgraph {

/// A WorkerGrid, laid out as the API flattens it.
struct Grid {
  int64_t dimensions = 0;  ///< 0 if the task has no grid.
  std::array<int64_t, 3> global{};
  std::array<int64_t, 3> local{};  ///< Zeros leave the choice to the runtime.
  std::array<int64_t, 3> offset{};
  bool operator==(const Grid&) const = default;

  bool has_local_size() const { return local != std::array<int64_t, 3>{}; }
};

struct Shape {
  std::array<int32_t, 3> global = {1, 1, 1};
  std::array<int32_t, 3> local = {1, 1, 1};
  std::array<int32_t, 3> offset{};

  std::array<int32_t, 3> group_counts() const;
};

bool local_size_fits(const Grid& grid, const ir::DeviceTraits& device);

/// Keeps the grid's local size if it fits. Otherwise picks one, which divides the global size if `needs_whole_groups`.
/// Throws JavaError if the ids do not fit an int.
Shape choose_shape(const Grid& grid, const ir::DeviceTraits& device, bool needs_whole_groups);

}  // namespace landspout::taskgraph
