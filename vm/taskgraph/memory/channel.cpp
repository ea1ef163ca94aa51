#include "vm/taskgraph/memory/channel.h"

#include <algorithm>
#include <bit>

namespace landspout::taskgraph {
namespace {

constexpr size_t kPageBytes = 4096;
constexpr size_t kMostIdleChannels = 32;

}  // namespace

HostBlock::HostBlock(backends::Device& device, size_t bytes)
    : data_(static_cast<std::byte*>(std::aligned_alloc(kPageBytes, bytes))) {
  if (!data_) throw std::bad_alloc();
  pin_ = device.pin(data_.get(), bytes);
}

backends::Queue& Channel::queue(size_t index) {
  if (!queues_[index]) queues_[index] = device_.create_queue();
  return *queues_[index];
}

HostBlock& Channel::staging() {
  if (!staging_) staging_ = std::make_unique<HostBlock>(device_, kStagingBytes + kFailureBytes);
  return *staging_;
}

std::byte* Channel::bounce(size_t turn, size_t bytes) {
  if (bytes > bounce_bytes_) {
    const size_t room = std::bit_ceil(std::max(bytes, kStagingBytes));
    bounce_ = std::make_unique<HostBlock>(device_, 2 * room);
    bounce_bytes_ = room;
  }
  return bounce_->data() + turn % 2 * bounce_bytes_;
}

backends::Memory& Channel::failures() {
  if (!failures_) {
    failures_ = device_.allocate(kFailureBytes);
    clear_failures();
  }
  return *failures_;
}

void Channel::clear_failures() {
  queue().zero({failures_.get(), 0}, kFailureBytes);
  queue().finish();
}

void Channel::finish() {
  for (const auto& each : queues_) {
    if (each) each->finish();
  }
}

std::unique_ptr<Channel> ChannelPool::borrow(backends::Device& device) {
  const std::lock_guard lock(mutex_);
  const auto found = std::ranges::find(idle_, &device, [](const auto& channel) { return &channel->device(); });
  if (found == idle_.end()) return std::make_unique<Channel>(device);
  std::unique_ptr<Channel> channel = std::move(*found);
  idle_.erase(found);
  return channel;
}

void ChannelPool::give_back(std::unique_ptr<Channel> channel) {
  const std::lock_guard lock(mutex_);
  if (idle_.size() < kMostIdleChannels) idle_.push_back(std::move(channel));
}

}  // namespace landspout::taskgraph
