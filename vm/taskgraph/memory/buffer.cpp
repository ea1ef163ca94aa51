#include "vm/taskgraph/memory/buffer.h"

#include <algorithm>
#include <atomic>

namespace landspout::taskgraph {
namespace {

std::atomic<uint64_t> change_count = 0;

void note_change() { change_count.fetch_add(1, std::memory_order_relaxed); }

}  // namespace

uint64_t Buffer::changes() { return change_count.load(std::memory_order_relaxed); }

Copy* Buffer::valid_copy() const {
  const auto found = std::ranges::find_if(copies_, [](const auto& copy) { return copy->is_valid; });
  return found != copies_.end() ? found->get() : nullptr;
}

std::shared_ptr<Copy> Buffer::copy_on(DeviceMemory& memory) {
  for (const auto& copy : copies_) {
    if (&copy->device() == &memory.device() && !copy->is_gathered && !copy->allocation->is_adopted()) return copy;
  }
  return add_copy({.allocation = std::make_shared<Allocation>(memory, leaf_->bytes())});
}

std::shared_ptr<Copy> Buffer::add_copy(Copy copy) {
  note_change();
  ++layout_;
  return copies_.emplace_back(std::make_shared<Copy>(std::move(copy)));
}

void Buffer::prune(bool keeps_spill) {
  note_change();
  if (!keeps_spill && valid_copy() != nullptr) spill_.reset();
  const auto is_unused = [](const auto& copy) { return copy.use_count() == 1; };
  const bool is_held =
      spill_ || std::ranges::any_of(copies_, [&](const auto& copy) { return copy->is_valid && !is_unused(copy); });
  layout_ += std::erase_if(copies_, [&](const auto& copy) { return is_unused(copy) && (is_held || !copy->is_valid); });
}

void Buffer::reset(Origin origin) {
  note_change();
  for (const auto& copy : copies_) copy->is_valid = false;
  spill_.reset();
  origin_ = origin;
}

/// Through the host's memory, which one of the two devices may work in anyway.
void Buffer::bring_across(Copy& to, Lanes& lanes) {
  const auto on_host = [&](const Copy* copy) {
    std::byte* base = copy != nullptr && !spill_ ? copy->slice().memory->host_address() : nullptr;
    return base != nullptr ? std::span(base + copy->offset, leaf_->bytes()) : std::span<std::byte>();
  };
  const Copy* from = valid_copy();
  lanes.flush();
  if (const std::span<std::byte> target = on_host(&to); !target.empty()) {
    lanes.read_now(from->device(), from->slice(), target);
  } else if (const std::span<std::byte> source = on_host(from); !source.empty()) {
    lanes.write_now(to.device(), to.slice(), source);
  } else {
    lanes.write_now(to.device(), to.slice(), spill(lanes));
  }
}

bool Buffer::fill(Copy& copy, Lanes& lanes) {
  if (copy.is_valid) return false;
  note_change();
  const size_t bytes = leaf_->bytes();
  const bool takes_hosts = !has_value();
  const Copy* source = valid_copy();
  if (copy.allocation->is_adopted() || bytes == 0) {
    // Only an input that equals the host's is used in place.
  } else if (takes_hosts) {
    lanes.on(copy.device()).upload({leaf_, 0, bytes}, copy.slice());
  } else if (origin_ == Origin::Zeros) {
    lanes.on(copy.device()).zero(copy.slice(), bytes);
  } else if (source != nullptr && &source->device() == &copy.device()) {
    lanes.on(copy.device()).copy(copy.slice(), source->slice(), bytes);
  } else {
    bring_across(copy, lanes);
  }
  copy.is_valid = true;
  if (takes_hosts) origin_ = Origin::Host;
  return takes_hosts;
}

void Buffer::assign(Copy& copy, Origin origin) {
  reset(origin);
  copy.is_valid = true;
}

void Buffer::assign(std::vector<std::byte> contents) {
  reset(Origin::Task);
  spill_ = std::move(contents);
}

void Buffer::count_as_written() {
  note_change();
  origin_ = Origin::Task;
}

void Buffer::download(const Piece& to, Lanes& lanes) {
  if (const Copy* copy = valid_copy()) {
    lanes.on(copy->device()).download(to, copy->allocation->slice(copy->offset + to.offset));
  } else {
    lanes.flush();
    to.leaf->write(to.offset, std::span(spill(lanes)).subspan(to.offset, to.bytes));
  }
}

const std::vector<std::byte>& Buffer::spill(Lanes& lanes) {
  lanes.forbid_repeating();
  if (spill_) return *spill_;
  note_change();
  std::vector<std::byte> contents(leaf_->bytes());
  if (!has_value()) {
    leaf_->read(0, contents);
    origin_ = Origin::Host;
  } else if (origin_ != Origin::Zeros) {
    const Copy* copy = valid_copy();
    lanes.read_now(copy->device(), copy->slice(), contents);
  }
  return spill_.emplace(std::move(contents));
}

Buffer::State Buffer::state() const {
  State state{.layout = layout_, .origin = origin_, .has_spill = spill_.has_value()};
  for (const auto& copy : copies_) state.valid_copies = state.valid_copies << 1 | (copy->is_valid ? 1 : 0);
  return state;
}

bool Buffer::is_restorable_from(const State& earlier) const {
  return copies_.size() <= 64 && earlier.layout == layout_ && earlier.has_spill == spill_.has_value();
}

void Buffer::restore(const State& state) {
  note_change();
  for (size_t i = 0; i < copies_.size(); ++i)
    copies_[copies_.size() - 1 - i]->is_valid = (state.valid_copies >> i & 1) != 0;
  origin_ = state.origin;
}

}  // namespace landspout::taskgraph
