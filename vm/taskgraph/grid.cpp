#include "vm/taskgraph/grid.h"

#include <algorithm>

#include "vm/taskgraph/errors.h"

namespace landspout::taskgraph {
namespace {

constexpr int kUsualGroupSize = 256;
constexpr int kWarpSize = 32;

int largest_divisor(int32_t number, int limit) {
  int divisor = std::clamp(number, 1, limit);
  while (number % divisor != 0) --divisor;
  return divisor;
}

void pick_local_size(Shape& shape, const ir::DeviceTraits& device, bool needs_whole_groups) {
  int room = std::min(kUsualGroupSize, device.max_group_size);
  for (int d = 0; d < 3; ++d) {
    int limit = std::min(room, device.max_group_extent[d]);
    if (d == 0 && shape.global[1] >= kUsualGroupSize / kWarpSize) limit = std::min(limit, kWarpSize);
    shape.local[d] = largest_divisor(shape.global[d], limit);
    const bool is_poor = shape.local[d] < shape.global[d] && shape.local[d] * 2 <= limit;
    const bool can_pad = !needs_whole_groups && shape.global[d] < INT32_MAX - limit - shape.offset[d];
    if (is_poor && can_pad) shape.local[d] = limit;
    room /= shape.local[d];
  }
}

}  // namespace

std::array<int32_t, 3> Shape::group_counts() const {
  std::array<int32_t, 3> counts{};
  for (int d = 0; d < 3; ++d) counts[d] = static_cast<int32_t>((int64_t{global[d]} + local[d] - 1) / local[d]);
  return counts;
}

bool local_size_fits(const Grid& grid, const ir::DeviceTraits& device) {
  int64_t items = 1;
  for (int d = 0; d < std::min<int64_t>(grid.dimensions, 3); ++d) {
    if (grid.local[d] < 1 || grid.local[d] > device.max_group_extent[d]) return false;
    items *= grid.local[d];
  }
  return items <= device.max_group_size;
}

Shape choose_shape(const Grid& grid, const ir::DeviceTraits& device, bool needs_whole_groups) {
  Shape shape;
  const bool keeps_local_size = local_size_fits(grid, device);
  for (int d = 0; d < std::min<int64_t>(grid.dimensions, 3); ++d) {
    if (grid.global[d] < 0 || grid.offset[d] < 0 || grid.global[d] > INT32_MAX - grid.offset[d]) {
      throw api_error("TornadoRuntimeException", "A grid of {} threads from {} has ids outside 0 to {}", grid.global[d],
                      grid.offset[d], INT32_MAX);
    }
    shape.global[d] = static_cast<int32_t>(grid.global[d]);
    shape.offset[d] = static_cast<int32_t>(grid.offset[d]);
    if (keeps_local_size) shape.local[d] = static_cast<int32_t>(grid.local[d]);
  }
  if (!keeps_local_size) pick_local_size(shape, device, needs_whole_groups);
  return shape;
}

}  // namespace landspout::taskgraph
