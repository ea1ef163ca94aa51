// Memory for the machine code of both compilers. Methods lie side by side: on pages of their own, their first
// instructions would all compete for the same few lines of the processor's cache.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

namespace landspout::jvm::jit {

/// Writable and executable. Throws std::bad_alloc.
std::shared_ptr<uint8_t> allocate_code(size_t bytes);

}  // namespace landspout::jvm::jit
