// Gives a plain call's kernels the program's own data, and lets the program see their writes all at once or not at all.
//
// Each buffer takes one of three routes. A device that works in the host's memory uses an array or a bundle in place,
// unless a failure could leave it half written. On any other device a large Java array is resident. All else is in the
// parcel.
#pragma once
#include <list>

#include "vm/taskgraph/calls/parcel.h"
#include "vm/taskgraph/calls/resident_arrays.h"
#include "vm/taskgraph/compile/row_layout.h"
#include "vm/taskgraph/compile/schedule.h"
#include "vm/taskgraph/report/recording.h"

namespace landspout::taskgraph {

/// The call has to run on the host this time, and has changed nothing.
struct Interference : std::runtime_error {
  using std::runtime_error::runtime_error;
};

class CallData {
 public:
  CallData(GraphState& state, const Step& step, BlockPool& blocks, ResidentArrays& residents, system::CallOrder& order);
  CallData(const CallData&) = delete;
  CallData& operator=(const CallData&) = delete;
  /// No work may be pending.
  ~CallData();

  /// Returns a slice for each parameter. The kernels follow in the lane, and then ask_back().
  std::vector<backends::Slice> send(const RowLayout& layout, Lane& lane);
  void ask_back(Lane& lane);
  /// Once the lane has run, these two end the call. Until the first has returned, roll_back() may instead.
  void commit_counters();
  void commit();
  void roll_back(bool may_have_written, std::string_view cause);

  const std::vector<Transfer>& uploads() const { return uploads_; }
  const std::vector<Transfer>& downloads() const { return downloads_; }

 private:
  /// The memory of some parameters: one leaf, an arena of rows, or a table.
  struct Region {
    std::vector<Item> items;  // Their offsets start from the region's.
    std::vector<int32_t> table;
    const Leaf* listed_bundle = nullptr;  // The table is to say where its rows start.
    size_t bytes = 0;
    bool is_written = false;
    bool is_overwritten = true;
    bool is_counter = false;  // An atomic number, which other threads may be updating too.

    std::unique_ptr<backends::Memory> in_place;
    std::byte* base = nullptr;  // Of that memory.
    ResidentArray* resident = nullptr;
    std::unique_ptr<Allocation> backup;
    size_t offset = 0;  // In the parcel. A resident array has room for its head there.

    bool is_packed() const { return !in_place && resident == nullptr; }
  };
  struct Position {
    Region* region = nullptr;
    size_t offset = 0;
  };

  std::vector<Position> find_regions(const RowLayout& layout);
  Item item_of(const LeafRef& leaf, size_t offset);
  void refuse_overlaps() const;
  void choose_route(Region& region);
  void list_rows(Region& table) const;
  void fill_parcel(Lane& lane);
  void send_resident(Region& region, Lane& lane);
  backends::Slice slice_of(const Region& region);
  std::byte* before() const { return before_->memory.data(); }
  std::byte* after() const { return after_->memory.data(); }

  GraphState& state_;
  const Step& step_;
  backends::Device& device_;
  system::FixedHeap& heap_;
  BlockPool& blocks_;
  ResidentArrays& residents_;
  system::CallOrder& order_;
  bool works_on_host_;
  bool can_fail_late_;

  std::unique_lock<std::recursive_mutex> lock_;
  std::vector<ObjectRef> arrays_;  // Leaves keep nothing alive.
  std::list<system::Exposure> exposures_;
  std::list<Region> regions_;
  // The parcel starts with what may be written.
  size_t written_bytes_ = 0;
  std::unique_ptr<BlockPool::Block> before_;
  std::unique_ptr<BlockPool::Block> after_;
  std::shared_ptr<Allocation> inputs_;
  std::shared_ptr<Allocation> outputs_;
  std::vector<Transfer> uploads_;
  std::vector<Transfer> downloads_;
};

/// Why other threads could tell if the task worked on a copy of its fields; empty if they could not.
std::string volatile_field_of(Heap& heap, const BoundTask& task);

}  // namespace landspout::taskgraph
