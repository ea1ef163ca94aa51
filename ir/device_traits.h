#pragma once
#include <array>
#include <cstdint>

namespace landspout::ir {

/// Chooses the table of rates with which schedules are ranked.
enum class GpuKind : uint8_t { Desktop, Datacenter };

/// All that passes may know of a device.
struct DeviceTraits {
  /// Work-items of a group run side by side. If false, a kernel has groups of one item, no barriers and no shuffles,
  /// each group is one piece of work for a thread pool, and Lanes loops use the vector unit.
  bool has_work_groups = true;
  bool emulates_groups = false;  ///< A CPU core runs each group, as in OpenCL for CPUs.
  int compute_units = 1;
  int max_group_size = 1024;
  std::array<int, 3> max_group_extent = {1024, 1024, 64};
  std::array<int, 3> max_group_count = {INT32_MAX, 65535, 65535};
  int local_memory_bytes = 48 * 1024;
  int private_memory_bytes = 64 * 1024;  ///< For the Private buffers of one work-item.
  int vector_bytes = 16;                 ///< The widest access on a GPU; a vector register on the CPU.
  int cache_bytes = 512 * 1024;          ///< On the CPU, the largest cache that a core has to itself.
  bool has_doubles = true;
  bool has_long_atomics = true;
  bool has_java_floats = true;    ///< If not, float arithmetic needs fast math.
  bool has_watchdog = false;      ///< A kernel that runs for more than a few seconds is ended.
  bool has_shuffle = false;       ///< Shuffle works among 32 neighbouring work-items.
  bool has_device_fence = false;  ///< After a Fence and an atomic, ordered loads see what other groups wrote.
  bool has_early_return = false;  ///< A work-item may end while others still meet at barriers.
  int matrix_formats = 0;         ///< MatrixMultiply works for this many MatrixFormats, from the first.
  /// CopyAsync and LoadMatrices work, and MatrixMultiply does for Half and Tf32.
  bool has_matrix_pipeline = false;
  bool has_panel_products = false;  ///< MultiplyPanel works for Half, Int8 and Tf32.
  GpuKind gpu_kind = GpuKind::Desktop;
};

}  // namespace landspout::ir
