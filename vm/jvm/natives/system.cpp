// System, Runtime, and what the JDK asks about the VM and the process.

#include <chrono>
#include <cstdlib>

#include "system/early_driver.h"
#include "system/machine.h"
#include "vm/jvm/boot/options.h"
#include "vm/jvm/jit/jit.h"
#include "vm/jvm/jni/buffers.h"
#include "vm/jvm/natives/builtins.h"
#include "vm/jvm/offload/offload.h"
#include "vm/jvm/runtime/boxing.h"
#include "vm/jvm/runtime/host.h"
#include "vm/jvm/runtime/strings.h"

namespace landspout::jvm {
namespace {

/// The nanoseconds since `epoch_seconds`, or -1 if those are too far away.
int64_t nanos_since(int64_t epoch_seconds) noexcept {
  const std::chrono::nanoseconds now = std::chrono::system_clock::now().time_since_epoch();
  const int64_t distance = std::chrono::duration_cast<std::chrono::seconds>(now).count() - epoch_seconds;
  return std::abs(distance) >= int64_t{1} << 32 ? -1 : (now - std::chrono::seconds(epoch_seconds)).count();
}

Object* vm_properties() {
  std::vector<std::string> keys_and_values;
  for (const auto& [key, value] : vm_options().properties) keys_and_values.insert(keys_and_values.end(), {key, value});
  return new_string_array(keys_and_values);
}

/// Nothing reads the JDK's performance counters from outside, so they live in plain memory.
Object* create_counter() { return new_direct_buffer(new int64_t(), sizeof(int64_t)); }

}  // namespace

void add_system_builtins() {
  Builtins("java/lang/System")
      .ignore({"registerNatives"})
      .add("currentTimeMillis", epoch_millis)
      .add("nanoTime", monotonic_nanos)
      .add("identityHashCode", identity_hash);
  Builtins("java/lang/Runtime")
      .add("availableProcessors", system::processor_count)
      .add("freeMemory", [] { return static_cast<int64_t>(heap_usage().free_bytes); })
      .add("totalMemory", [] { return static_cast<int64_t>(heap_usage().total_bytes); })
      .add("maxMemory", [] { return static_cast<int64_t>(heap_usage().max_bytes); })
      .add("gc", collect_garbage);
  Builtins("java/lang/Shutdown").ignore({"beforeHalt"}).add("halt0", [](int32_t status) {
    stop_offloading();
    jit::stop();
    system::await_cuda_driver();
    std::exit(status);
  });
  Builtins("jdk/internal/misc/VM").add("getNanoTimeAdjustment", nanos_since).add("getRuntimeArguments", [] {
    return new_string_array(vm_options().arguments);
  });
  Builtins("jdk/internal/util/SystemProps$Raw").add("vmProperties", vm_properties);
  Builtins("jdk/internal/misc/PreviewFeatures").add("isPreviewEnabled", [] { return vm_options().enable_preview; });
  Builtins("jdk/internal/misc/CDS")
      .ignore({"getCDSConfigStatus", "initializeFromArchive", "getRandomSeedForDumping", "needsClassInitBarrier0"});
  Builtins("jdk/internal/perf/Perf").ignore({"registerNatives"}).add("createLong", create_counter);
  Builtins("jdk/internal/vm/VMSupport").add("getVMTemporaryDirectory", [] { return new_string("/tmp"); });
}

}  // namespace landspout::jvm
