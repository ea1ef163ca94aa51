// What every back end offers: devices, their memory, compiled kernels and in-order queues.
#pragma once
#include <array>
#include <chrono>
#include <functional>
#include <memory>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

#include "ir/device_traits.h"
#include "ir/graph.h"

namespace landspout::backends {

enum class BackendKind : uint8_t { Cuda, OpenCl, LevelZero, Cpu };

/// A driver said no. The message names the call and the driver's own reason.
struct DeviceError : std::runtime_error {
  enum class Kind : uint8_t { OutOfMemory, Compile, Launch, Lost, Other };
  DeviceError(Kind error_kind, const std::string& message) : std::runtime_error(message), kind(error_kind) {}
  Kind kind;
};

struct DeviceInfo {
  BackendKind backend = BackendKind::Cpu;
  int index = 0;  ///< Within the back end.
  std::string name;
  std::string platform;
  std::string version;  ///< Of the driver or the kernel language.
  bool is_gpu = false;
  uint64_t memory_bytes = 0;
  uint64_t max_allocation_bytes = 0;
  /// With a kernel's text, all that decides its binary: architecture, driver version, CPU features.
  std::string compiler_identity;
};

/// One allocation, aligned to at least 64 bytes. Whoever destroys it has finished the queues that use it.
class Memory {
 public:
  virtual ~Memory() = default;
  virtual size_t size() const = 0;
  /// Where the host may touch it directly, after finishing the queue; null if it may not.
  virtual std::byte* host_address() const { return nullptr; }
};

struct Slice {
  Memory* memory = nullptr;
  size_t offset = 0;  ///< In bytes.
  bool operator==(const Slice&) const = default;
};

/// `buffer` for a parameter of type Buffer, else `scalar`.
struct KernelArgument {
  Slice buffer;
  ir::Bits scalar = 0;
};

/// A compiled kernel, in a form that can be stored.
struct Binary {
  std::string code;
  std::string listing;  ///< Readable source or assembly, for `--printKernel`.
};

/// A kernel that the user wrote in a device's own language.
struct KernelFile {
  std::string extension;  ///< In lower case: ".cl", ".cu", ".ptx" or ".spv".
  std::string contents;
};

/// A buffer of `bytes` bytes, or a number in both its forms.
struct LibraryArgument {
  Slice buffer;
  size_t bytes = 0;
  int64_t integer = 0;
  double real = 0;
};

/// A call to a vendor's library, with the names and the arguments of a LibraryTaskDescriptor.
struct LibraryCall {
  std::string library;
  std::string function;
  std::vector<LibraryArgument> arguments;
  int math_mode = 0;  ///< Of a CuBlasOptions.
};

/// A loaded kernel. Any number of queues and threads may launch it at once.
class Kernel {
 public:
  virtual ~Kernel() = default;
};

/// A point in a queue's work.
class Event {
 public:
  virtual ~Event() = default;
  /// Both events are of one device, and have been reached.
  virtual std::chrono::nanoseconds since(const Event& earlier) const = 0;
};

/// Commands that a queue can repeat as one.
class Recording {
 public:
  virtual ~Recording() = default;
};

/// Runs commands in order, maybe after the call has returned: host memory must stay valid until finish().
/// One thread at a time uses a queue, but not always the same thread.
class Queue {
 public:
  virtual ~Queue() = default;
  virtual void upload(Slice to, const void* from, size_t bytes) = 0;
  virtual void download(void* to, Slice from, size_t bytes) = 0;
  virtual void copy(Slice to, Slice from, size_t bytes) = 0;
  virtual void zero(Slice to, size_t bytes) = 0;
  /// Every count is positive and within the device's traits.
  virtual void launch(const Kernel& kernel, std::array<int32_t, 3> group_counts,
                      std::span<const KernelArgument> arguments) = 0;
  /// May be recorded once it has run on this queue with the same numbers.
  virtual void call(const LibraryCall& call) {
    throw DeviceError(DeviceError::Kind::Other, "the library " + call.library + " needs a CUDA device");
  }
  virtual void finish() = 0;

  virtual std::unique_ptr<Event> mark() = 0;
  /// Later commands wait for an event of another queue of this device.
  virtual void wait_for(const Event& event) = 0;

  /// Records, and does not run, what `commands` gives this queue. Null, with `commands` not called, where the device
  /// gains nothing from it. Only launches, copies, zeroing and transfers of pinned memory may be recorded.
  virtual std::unique_ptr<Recording> record(const std::function<void()>& /*commands*/) { return nullptr; }
  virtual void replay(const Recording& /*recording*/) {}
};

/// Keeps host memory page-locked while it lives.
class Pin {
 public:
  virtual ~Pin() = default;
};

/// Lives as long as the process. Every method is thread-safe, and reports failure as DeviceError.
class Device {
 public:
  virtual ~Device() = default;
  virtual const DeviceInfo& info() const = 0;
  virtual const ir::DeviceTraits& traits() const = 0;

  /// Uninitialized.
  virtual std::unique_ptr<Memory> allocate(size_t bytes) = 0;
  /// Host memory that kernels use in place; null if this device cannot.
  virtual std::unique_ptr<Memory> adopt(void* /*host*/, size_t /*bytes*/) { return nullptr; }
  /// Makes transfers of this range fast and asynchronous; null if that is impossible or pointless.
  virtual std::unique_ptr<Pin> pin(void* /*host*/, size_t /*bytes*/) { return nullptr; }

  virtual Binary compile(const ir::Function& kernel) = 0;
  /// `kernel` gives the name, the parameters and the group size. It need not outlive the call.
  virtual std::unique_ptr<Kernel> load(const Binary& binary, const ir::Function& kernel) = 0;
  /// `signature` needs no body: it gives the entry's name, all its parameters and the group size. The kernel takes
  /// slices at offset 0 only. A Local buffer parameter stands for a pointer to a little local memory, and its argument
  /// is ignored.
  virtual std::unique_ptr<Kernel> load_file(const KernelFile& file, const ir::Function& /*signature*/) {
    throw DeviceError(DeviceError::Kind::Compile, info().name + " cannot run " + file.extension + " files");
  }
  virtual std::unique_ptr<Queue> create_queue() = 0;
};

struct Backend {
  BackendKind kind = BackendKind::Cpu;
  std::vector<std::unique_ptr<Device>> devices;
  std::vector<std::string> problems;  ///< Why it has no devices, or why one was left out.
};

/// Loads the back end's driver on first use. Never throws: trouble is in `problems`.
const Backend& backend(BackendKind kind);

}  // namespace landspout::backends
