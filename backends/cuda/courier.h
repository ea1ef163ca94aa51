// Brings a few bytes to the host with a kernel that stores to page-locked memory. Handing over to the copy engine costs
// up to 8 microseconds more, and the kernel can also tell the host that all is done, sooner than the driver does.
#pragma once
#include <optional>

#include "backends/cuda/kernel.h"

namespace landspout::backends::cuda {

/// One for each device that can start a kernel early. Thread-safe.
class Courier {
 public:
  static constexpr size_t kWordBytes = 4;
  static constexpr size_t kMostBytes = 16 << 10;

  explicit Courier(Context& context) : context_(context) {}

  /// Counts a download, and says whether there have been enough of them to pay for loading the kernel.
  bool is_due() { return ++downloads_ > kDownloadsBeforeLoading; }
  /// For one group. It takes the addresses to and from, the number of bytes, and the address of a word to set to 1
  /// afterwards, or 0.
  const CudaKernel& kernel();

 private:
  static constexpr uint64_t kDownloadsBeforeLoading = 1000;

  Context& context_;
  std::atomic<uint64_t> downloads_ = 0;
  std::once_flag is_loaded_;
  std::optional<CudaKernel> kernel_;
};

/// Where kernels find page-locked memory; nothing if they cannot reach it.
std::optional<Address> address_for_kernels(Context& context, void* pinned);

/// A queue's own page-locked memory: the word that the courier sets, and room for what is bound for pageable memory.
class Mailbox {
 public:
  explicit Mailbox(Context& context);

  bool is_reachable() const { return address_.has_value(); }
  Address signal_address() const { return *address_; }
  void reset_signal() { page_->signal = 0; }
  /// Gives up after a while, since a kernel that has failed will never set it.
  bool await_signal() const;

  /// Where to put what deliver() will copy to `to`. Nothing if it does not fit.
  std::optional<Address> reserve(void* to, size_t bytes);
  bool has_parcels() const { return !parcels_.empty(); }
  void deliver();
  void discard() { parcels_.clear(); }

 private:
  struct alignas(4096) Page {
    std::atomic<uint32_t> signal;
    alignas(64) std::array<std::byte, 4032> room;
  };
  struct Parcel {
    void* to;
    size_t offset;
    size_t bytes;
  };

  std::unique_ptr<Page> page_ = std::make_unique<Page>();
  std::unique_ptr<Pin> pin_;
  std::optional<Address> address_;
  std::vector<Parcel> parcels_;
};

}  // namespace landspout::backends::cuda
