#include "vm/jvm/jit/code_memory.h"

#include <sys/mman.h>

#include <algorithm>
#include <bit>
#include <mutex>
#include <new>
#include <span>
#include <unordered_map>
#include <vector>

namespace landspout::jvm::jit {
namespace {

constexpr size_t kCodeAlignment = 32;
constexpr size_t kRegionBytes = size_t{4} << 20;

struct Pool {
  std::mutex mutex;
  std::span<uint8_t> unused;
  std::unordered_map<size_t, std::vector<uint8_t*>> freed;  // By size: the code of unloaded classes.
};

Pool& pool() {
  static Pool instance;
  return instance;
}

/// One of eight sizes for each power of two, so that a freed piece is likely to fit again.
size_t rounded(size_t bytes) {
  const size_t step = std::max(std::bit_floor(bytes) / 8, kCodeAlignment);
  return (bytes + step - 1) / step * step;
}

uint8_t* take(size_t bytes) {
  auto& [mutex, unused, freed] = pool();
  const std::lock_guard lock(mutex);
  if (std::vector<uint8_t*>& pieces = freed[bytes]; !pieces.empty()) {
    uint8_t* piece = pieces.back();
    pieces.pop_back();
    return piece;
  }
  if (unused.size() < bytes) {
    const size_t size = std::max(bytes, kRegionBytes);
    void* pages = mmap(nullptr, size, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pages == MAP_FAILED) throw std::bad_alloc();
    unused = {static_cast<uint8_t*>(pages), size};
  }
  uint8_t* piece = unused.data();
  unused = unused.subspan(bytes);
  return piece;
}

}  // namespace

std::shared_ptr<uint8_t> allocate_code(size_t bytes) {
  const size_t size = rounded(bytes);
  return {take(size), [size](uint8_t* piece) {
            const std::lock_guard lock(pool().mutex);
            pool().freed[size].push_back(piece);
          }};
}

}  // namespace landspout::jvm::jit
