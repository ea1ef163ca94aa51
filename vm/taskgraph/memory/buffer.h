// A plan's own copy of a leaf, wherever it currently is.
#pragma once
#include "vm/taskgraph/memory/device_memory.h"
#include "vm/taskgraph/memory/lane.h"

namespace landspout::taskgraph {

/// Room for a buffer's contents on one device.
struct Copy {
  std::shared_ptr<Allocation> allocation;
  size_t offset = 0;
  bool is_gathered = false;  ///< It shares the allocation with other rows.
  bool is_valid = false;

  backends::Device& device() const { return allocation->device(); }
  backends::Slice slice() const { return allocation->slice(offset); }
};

/// Where a buffer's value came from.
enum class Origin : uint8_t {
  None,   ///< It has none, and takes the host's when it next needs one.
  Zeros,  ///< It is never uploaded, and no task has written it.
  Host,   ///< It was uploaded, and no task has written it since.
  Task,
};

/// The value is in every valid copy and in the spill, if there is one. Zeros need neither.
class Buffer {
 public:
  /// All that an execution depends on and changes, apart from the contents.
  struct State {
    uint64_t valid_copies = 0;
    uint32_t layout = 0;
    Origin origin = Origin::None;
    bool has_spill = false;
    bool operator==(const State&) const = default;
  };

  explicit Buffer(LeafRef leaf) : leaf_(std::move(leaf)) {}

  const LeafRef& leaf() const { return leaf_; }
  Origin origin() const { return origin_; }
  bool has_value() const { return origin_ != Origin::None; }
  bool is_written() const { return origin_ == Origin::Task; }
  Copy* valid_copy() const;

  /// The copy that has an allocation to itself there.
  std::shared_ptr<Copy> copy_on(DeviceMemory& memory);
  std::shared_ptr<Copy> add_copy(Copy copy);
  /// Frees the copies that nobody else refers to, unless they alone hold the value. No work may be pending.
  void prune(bool keeps_spill);

  /// Drops the value. `origin` is None or Zeros.
  void reset(Origin origin = Origin::None);
  /// Makes the copy valid. Returns whether that took the host's value.
  bool fill(Copy& copy, Lanes& lanes);
  /// The value is now in this copy alone.
  void assign(Copy& copy, Origin origin);
  void assign(std::vector<std::byte> contents);
  /// For a task that may have written it, and has left it as it was.
  void count_as_written();
  /// Sends some bytes of the value to the same place in `to`.
  void download(const Piece& to, Lanes& lanes);
  /// The value, brought to host memory and kept there.
  const std::vector<std::byte>& spill(Lanes& lanes);

  State state() const;
  /// Grows whenever any buffer's state may have changed.
  static uint64_t changes();
  /// Whether restore() can take the buffer from the earlier state to its present one.
  bool is_restorable_from(const State& earlier) const;
  void restore(const State& state);

 private:
  void bring_across(Copy& to, Lanes& lanes);

  LeafRef leaf_;
  std::vector<std::shared_ptr<Copy>> copies_;
  std::optional<std::vector<std::byte>> spill_;
  uint32_t layout_ = 0;
  Origin origin_ = Origin::None;
};

}  // namespace landspout::taskgraph
