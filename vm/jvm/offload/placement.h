// Decides whether a call is worth the trip to a device, from its size and from how long earlier ones took.
#pragma once

#include <map>
#include <mutex>

#include "vm/jvm/heap/values.h"

namespace landspout::jvm {

/// Orders of magnitude, as bit widths. Calls that agree in both are taken to cost about the same.
struct CallSize {
  int elements = 0;  // Of the arrays that the arguments are or hold.
  int integers = 0;  // Of the largest int argument, which may be a trip count.

  auto operator<=>(const CallSize&) const = default;
};

CallSize measure_call(std::span<const BasicType> types, const Slot* args);

/// A call with large arrays goes to the device at once. Any other is timed on the host first, and moves if it was slow.
/// It moves back if the device, once it has compiled, is slower.
class Placement {
 public:
  bool prefers_device(CallSize size);
  void note_host_time(CallSize size, int64_t nanos);
  void note_device_time(CallSize size, int64_t nanos);

 private:
  struct Times {
    int64_t host_nanos = 0;  // The latest.
    int64_t best_device_nanos = INT64_MAX;
    int64_t device_calls = 0;
  };

  std::mutex mutex_;
  std::map<CallSize, Times> times_;
};

}  // namespace landspout::jvm
