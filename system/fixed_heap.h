// What Landspout's VM lets the engine do with its heap, whose objects never move.
#pragma once
#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

namespace landspout::system {

/// Takes away the host's access to the pages of large arrays, and gives it back on demand.
/// An array is known by the address of its first element.
class PageGuard {
 public:
  virtual ~PageGuard() = default;
  /// Runs on the thread that touched `address`. Returns whether it should try again.
  virtual bool on_fault(const std::byte* address, bool is_write) noexcept = 0;
  /// The array has just been exposed, and must be ordinary memory afterwards.
  virtual void on_exposure(const std::byte* elements) noexcept = 0;
  /// Runs inside each collection, before memory is reused. It may neither allocate nor wait.
  virtual void on_marked(bool (*is_alive)(const std::byte* elements)) noexcept = 0;
};

/// What JavaVM::GetEnv gives for kVersion. Other JVMs know no such version.
class FixedHeap {
 public:
  static constexpr int32_t kVersion = 0x4C530003;
  static constexpr size_t kElementsOffset = 16;
  static constexpr size_t kPageBytes = 4096;
  /// An array of at least this size shares its last page with no other object. Smaller ones are never guarded.
  static constexpr size_t kLeastGuardedBytes = 64 << 10;

  virtual ~FixedHeap() = default;
  /// Of a jobject.
  virtual std::byte* address_of(void* object) = 0;
  /// The elements of each array in a jobjectArray; a null has no address. Empty unless all are of one primitive type.
  virtual std::vector<std::span<std::byte>> rows_of(void* list) = 0;
  /// Of the jfieldID of an instance field.
  virtual size_t offset_of(void* field) = 0;

  /// At most once. The guard has to live as long as the process.
  virtual void set_guard(PageGuard& guard) = 0;
  /// An array is *exposed* while code that cannot take a fault, or that pause_others() does not stop, has its address:
  /// a system call, a driver or one of the engine's threads. Exposures nest.
  virtual void expose(std::span<const std::byte> elements) = 0;
  virtual void conceal(std::span<const std::byte> elements) = 0;
  virtual bool is_exposed(const std::byte* elements) = 0;
  /// Runs `action` while no other thread runs Java or collects. It is told whether that has
  /// interrupted one, and may then neither allocate nor take a lock.
  virtual void pause_others(const std::function<void(bool has_interrupted)>& action) = 0;
};

/// Keeps an array exposed while it lives.
class Exposure {
 public:
  Exposure(FixedHeap& heap, std::span<const std::byte> elements) : heap_(heap), elements_(elements) {
    heap_.expose(elements_);
  }
  Exposure(const Exposure&) = delete;
  Exposure& operator=(const Exposure&) = delete;
  ~Exposure() { heap_.conceal(elements_); }

 private:
  FixedHeap& heap_;
  std::span<const std::byte> elements_;
};

}  // namespace landspout::system
