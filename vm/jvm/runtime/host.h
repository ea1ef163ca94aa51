// Facts about the machine that the VM runs on.
#pragma once

#include <cstddef>
#include <cstdint>

namespace landspout::jvm {

/// The processors that this process may use.
int32_t processor_count() noexcept;

/// The physical memory, or the limit of the process's control group if that is less.
size_t memory_limit();

int64_t epoch_millis() noexcept;

}  // namespace landspout::jvm
