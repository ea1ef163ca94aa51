// A device's queue together with the host memory that feeds it. These are costly to make, so plans borrow them.
#pragma once
#include <cstdlib>
#include <mutex>

#include "backends/device.h"

namespace landspout::taskgraph {

/// Host memory, page-locked if the device gains from that.
class HostBlock {
 public:
  HostBlock(backends::Device& device, size_t bytes);
  std::byte* data() const { return data_.get(); }
  bool is_pinned() const { return pin_ != nullptr; }

 private:
  struct Free {
    void operator()(std::byte* data) const { std::free(data); }
  };
  std::unique_ptr<std::byte, Free> data_;
  std::unique_ptr<backends::Pin> pin_;
};

class Channel {
 public:
  static constexpr size_t kStagingBytes = 1 << 20;
  static constexpr size_t kBounceBytes = 4 << 20;
  static constexpr size_t kFailureBytes = 512 << 10;
  static constexpr size_t kQueues = 3;

  explicit Channel(backends::Device& device) : device_(device) {}

  backends::Device& device() const { return device_; }
  // All that follows is made on first use.
  backends::Queue& queue(size_t index = 0);
  /// For small transfers, and after those for a copy of the failure records.
  HostBlock& staging();
  /// One of two blocks, which large transfers of movable memory pass through in turn. Asking for more bytes than before
  /// replaces both.
  std::byte* bounce(size_t turn, size_t bytes);
  /// The failure records, all zeros between executions.
  backends::Memory& failures();
  void clear_failures();
  void finish();

 private:
  backends::Device& device_;
  std::unique_ptr<HostBlock> staging_;
  std::unique_ptr<HostBlock> bounce_;
  size_t bounce_bytes_ = 0;
  std::unique_ptr<backends::Memory> failures_;
  std::array<std::unique_ptr<backends::Queue>, kQueues> queues_;
};

/// Thread-safe.
class ChannelPool {
 public:
  std::unique_ptr<Channel> borrow(backends::Device& device);
  void give_back(std::unique_ptr<Channel> channel);

 private:
  std::mutex mutex_;
  std::vector<std::unique_ptr<Channel>> idle_;
};

}  // namespace landspout::taskgraph
