#include "vm/taskgraph/calls/call_data.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <utility>

#include "ir/walk.h"
#include "vm/taskgraph/host_devices.h"

namespace landspout::taskgraph {
namespace {

using Kind = Operand::Kind;

constexpr size_t kAlignment = 256;

size_t aligned(size_t bytes) { return (bytes + kAlignment - 1) / kAlignment * kAlignment; }

/// Whether it can fail after a kernel has run. Kernels wait in their lane until the host code has ended, unless that
/// needs a result or loops.
bool can_fail_late(const Variant& variant, bool works_on_host) {
  const ir::Region& host = variant.program.module.entry().body();
  // A driver may refuse to launch a kernel, or have no room for scratch.
  if (!works_on_host && !variant.has_run) return true;
  const bool can_stop = ir::contains(host, ir::Op::Guard) || (!works_on_host && ir::contains(host, ir::Op::Alloc));
  const auto may_run_kernels = [](const ir::Node* node) { return ir::is_access(node->op) || ir::is_loop(node->op); };
  return !variant.program.checks.empty() || (can_stop && ir::any_within(host, may_run_kernels));
}

/// The memory from the lowest of the item's arrays to the highest, if a kernel can take that for one buffer. It touches
/// nothing between them, since all that it knows of the buffer is where each starts and how long it is.
std::span<std::byte> usable_extent_of(const Item& item) {
  std::byte* low = nullptr;
  std::byte* high = nullptr;
  uintptr_t address_bits = 0;
  for (const std::span<std::byte> array : item.arrays()) {
    if (array.empty()) continue;
    low = low == nullptr ? array.data() : std::min(low, array.data());
    high = std::max(high, array.data() + array.size());
    address_bits |= reinterpret_cast<uintptr_t>(array.data());
  }
  const bool is_usable =
      address_bits % ir::BufferFacts().alignment == 0 && (high - low) / ir::size_of(item.leaf->element()) <= INT32_MAX;
  return is_usable ? std::span(low, high) : std::span<std::byte>();
}

bool is_volatile(Heap& heap, const frontend::Field& field) {
  const std::vector<classfile::Field>& fields = heap.class_file(*field.owner).fields;
  const auto found = std::ranges::find(fields, field.name, &classfile::Field::name);
  return found != fields.end() && found->is(classfile::kVolatile);
}

/// A task that only updates an atomic number waits for no other thread, and learns nothing from one.
bool is_only_updated(const ir::Value& buffer) {
  return std::ranges::all_of(buffer.uses, [](ir::Use use) { return use.node->op == ir::Op::Atomic; });
}

}  // namespace

std::string volatile_field_of(Heap& heap, const BoundTask& task) {
  // The elements of an atomic array are as good as volatile.
  for (const frontend::Path& path : task.code->sketch().paths) {
    const frontend::Field& field = path.field;
    if (field.owner != nullptr && field.owner->name.starts_with(kAtomics) && field.name == "array")
      return field.owner->name.substr(kAtomics.size()) + ".array";
  }
  const ir::Values& parameters = task.code->sketch().module.entry().parameters();
  for (size_t i = 0; i < task.operands.size(); ++i) {
    const Operand& operand = task.operands[i];
    const Leaf* leaf = operand.leaves.empty() ? nullptr : operand.leaves[0].get();
    if (leaf == nullptr || !leaf->field() || !is_volatile(heap, *leaf->field())) continue;
    if (operand.kind != Kind::Storage || leaf->is_column() || !is_only_updated(*parameters[i])) return leaf->describe();
  }
  return {};
}

CallData::CallData(GraphState& state, const Step& step, BlockPool& blocks, ResidentArrays& residents,
                   system::CallOrder& order)
    : state_(state),
      step_(step),
      device_(*step.device),
      heap_(*state.runtime.heap.fixed_heap()),
      blocks_(blocks),
      residents_(residents),
      order_(order),
      works_on_host_(&device_ == &cpu_device()),
      can_fail_late_(can_fail_late(*step.variant, works_on_host_)) {
  if (!works_on_host_) lock_ = residents.lock();
}

CallData::~CallData() {
  for (const Region& region : regions_) {
    if (region.resident != nullptr) region.resident->is_in_call = false;
  }
  if (before_) blocks_.give_back(std::move(before_));
  if (after_) blocks_.give_back(std::move(after_));
}

Item CallData::item_of(const LeafRef& leaf, size_t offset) {
  Heap& heap = state_.runtime.heap;
  if (leaf->is_bundle() || (leaf->field() && (!is_atomic(*leaf) || leaf->is_column()))) return {leaf, {}, offset};
  const ObjectRef& object = arrays_.emplace_back(heap.strengthen(leaf->object()));
  if (!object) throw Interference("another thread has dropped one of its arrays");
  std::byte* address = heap.fixed_address(object, leaf->field());
  if (address == nullptr) address = leaf->address();
  return {leaf, {address, address != nullptr ? leaf->bytes() : 0}, offset};
}

std::vector<CallData::Position> CallData::find_regions(const RowLayout& layout) {
  std::vector<Position> positions(step_.operands.size());
  std::map<std::pair<const Leaf*, size_t>, Region*> known;
  std::unordered_set<const Leaf*> listed;
  for (size_t i = 0; i < positions.size(); ++i) {
    const Operand& operand = *step_.operands[i];
    if (operand.kind == Kind::Constant || operand.kind == Kind::Field || operand.kind == Kind::Grid) continue;
    if (!operand.is_data() || operand.leaves.empty()) {
      Region& region = regions_.emplace_back();
      if (operand.leaves.size() == 1 && operand.leaves[0] && operand.leaves[0]->is_bundle()) {
        region.listed_bundle = operand.leaves[0].get();
      } else {
        region.table = operand.kind == Kind::Starts ? layout.starts_of(operand) : operand.table;
      }
      region.bytes = region.table.size() * sizeof(int32_t);
      positions[i] = {&region};
      continue;
    }
    const LeafRef& first = operand.leaves[0];
    const RowLayout::Location* location = layout.find(*first);
    Region*& region = known[{location != nullptr ? nullptr : first.get(), location != nullptr ? location->arena : 0}];
    if (region == nullptr) region = &regions_.emplace_back();
    region->bytes = location != nullptr ? layout.bytes_of(location->arena) : first->bytes();
    region->is_written |= step_.use_of(i).written;
    region->is_overwritten &= location == nullptr && step_.overwrites({state_.data.find(*first), nullptr, i});
    region->is_counter = is_atomic(*first) && step_.use_of(i).written;
    can_fail_late_ |= region->is_counter;
    for (const LeafRef& leaf : operand.leaves) {
      if (listed.insert(leaf.get()).second)
        region->items.push_back(item_of(leaf, location != nullptr ? layout.find(*leaf)->offset : 0));
    }
    positions[i] = {region, location != nullptr && operand.kind == Kind::Storage ? location->offset : 0};
  }
  return positions;
}

/// Native arrays may be views of one segment.
void CallData::refuse_overlaps() const {
  std::vector<std::tuple<const std::byte*, size_t, bool>> ranges;
  for (const Region& region : regions_) {
    for (const Item& item : region.items) {
      const Leaf& leaf = *item.leaf;
      if (leaf.address() != nullptr) ranges.emplace_back(leaf.address(), leaf.bytes(), region.is_written);
    }
  }
  std::ranges::sort(ranges);
  const std::byte* used_end = nullptr;
  const std::byte* written_end = nullptr;
  for (const auto& [start, bytes, is_written] : ranges) {
    if (start < (is_written ? used_end : written_end)) throw Interference("two of its arrays share memory");
    used_end = std::max(used_end, start + bytes);
    if (is_written) written_end = std::max(written_end, start + bytes);
  }
}

void CallData::choose_route(Region& region) {
  const auto may_be_guarded = [&](const Item& item) {
    return !item.leaf->field() && item.elements.size() >= system::FixedHeap::kLeastGuardedBytes &&
           state_.runtime.heap.fixed_address(item.leaf->object(), std::nullopt) != nullptr;
  };
  if (region.items.size() == 1) {
    const Item& item = region.items[0];
    if (works_on_host_ && !(region.is_written && can_fail_late_)) {
      const std::span<std::byte> extent = usable_extent_of(item);
      region.base = extent.data();
      if (region.base != nullptr) region.in_place = device_.adopt(extent.data(), extent.size());
    }
    if (!works_on_host_ && may_be_guarded(item)) region.resident = residents_.take(item.elements, device_);
    if (region.resident != nullptr) return;
  }
  for (const Item& item : region.items) {
    if (may_be_guarded(item)) exposures_.emplace_back(heap_, item.elements);
    for (const std::span<std::byte> row : item.leaf->rows()) {
      if (row.size() >= system::FixedHeap::kLeastGuardedBytes) exposures_.emplace_back(heap_, row);
    }
  }
}

void CallData::list_rows(Region& table) const {
  const Leaf& bundle = *table.listed_bundle;
  const auto data = std::ranges::find_if(
      regions_, [&](const Region& region) { return !region.items.empty() && region.items[0].leaf.get() == &bundle; });
  const std::byte* base = data != regions_.end() ? data->base : nullptr;
  const int shift = std::countr_zero<unsigned>(ir::size_of(bundle.element()));
  table.table.reserve(bundle.rows().size());
  size_t packed = 0;
  for (const std::span<std::byte> row : bundle.rows()) {
    const size_t start = row.empty() ? 0 : base != nullptr ? row.data() - base : packed;
    table.table.push_back(static_cast<int32_t>(start >> shift));
    packed += row.size();
  }
  table.bytes = table.table.size() * sizeof(int32_t);
}

void CallData::fill_parcel(Lane& lane) {
  size_t bytes = 0;
  const auto make_room = [&](Region& region, size_t size) {
    region.offset = std::exchange(bytes, bytes + aligned(size));
  };
  for (Region& region : regions_) {
    if (region.is_packed() && region.is_written) make_room(region, region.bytes);
  }
  written_bytes_ = bytes;
  for (Region& region : regions_) {
    if (region.resident != nullptr && region.is_written) make_room(region, region.resident->head().size());
  }
  after_ = blocks_.borrow(device_, bytes);
  bytes = written_bytes_;
  for (Region& region : regions_) {
    if (region.is_packed() && !region.is_written) make_room(region, region.bytes);
  }
  before_ = blocks_.borrow(device_, bytes + 1);  // An empty region at the end has an address too.
  for (const Region& region : regions_) {
    if (!region.is_packed()) continue;
    pack(region.items, before() + region.offset);
    std::ranges::copy(std::as_bytes(std::span(region.table)), before() + region.offset);
    for (const Item& item : region.items) {
      uploads_.push_back({item.leaf.get(), static_cast<int64_t>(item.leaf->bytes())});
      if (region.is_written) downloads_.push_back(uploads_.back());
    }
  }
  DeviceMemory& memory = state_.runtime.memory_of(device_);
  if (works_on_host_) {
    inputs_ = std::make_shared<Allocation>(memory, device_.adopt(before(), before_->bytes));
    outputs_ = std::make_shared<Allocation>(memory, device_.adopt(after(), after_->bytes));
    bytes = written_bytes_;
  } else {
    inputs_ = outputs_ = std::make_shared<Allocation>(memory, bytes + 1);
  }
  if (bytes > 0)
    lane.add([to = outputs_->slice(), from = before(), bytes](Channel& on) { on.queue().upload(to, from, bytes); });
}

void CallData::send_resident(Region& region, Lane& lane) {
  ResidentArray& array = *region.resident;
  array.debt = order_.debt;
  if (!region.is_overwritten || can_fail_late_) {
    const Clock::time_point start = Clock::now();
    std::unique_ptr<Channel> channel = state_.runtime.channels.borrow(device_);
    const size_t bytes = array.send(*channel);
    state_.runtime.channels.give_back(std::move(channel));
    if (bytes > 0) uploads_.push_back({region.items[0].leaf.get(), static_cast<int64_t>(bytes)});
    if (bytes > 0) state_.runtime.trace.add("upload", order_.name, start, Clock::now());
    if (array.is_excused) order_.excused_nanos += (Clock::now() - start).count();
  }
  array.is_excused = true;
  const std::span<const std::byte> head = array.head();
  if (head.size() != array.device_head.size() || std::memcmp(head.data(), array.device_head.data(), head.size()) != 0) {
    array.device_head.assign(head.begin(), head.end());
    lane.add(
        [&array](Channel& on) { on.queue().upload(array.slice(), array.device_head.data(), array.head().size()); });
  }
  if (region.is_written && can_fail_late_ && array.is_ahead()) {
    auto backup = std::make_unique<Allocation>(state_.runtime.memory_of(device_), region.bytes);
    lane.copy(backup->slice(), array.slice(), region.bytes);
    region.backup = std::move(backup);
  }
}

backends::Slice CallData::slice_of(const Region& region) {
  if (region.in_place) return {region.in_place.get()};
  if (region.resident != nullptr) return region.resident->slice();
  return (region.is_written ? outputs_ : inputs_)->slice(region.offset);
}

std::vector<backends::Slice> CallData::send(const RowLayout& layout, Lane& lane) {
  const std::vector<Position> positions = find_regions(layout);
  refuse_overlaps();
  for (Region& region : regions_) choose_route(region);
  for (Region& region : regions_) {
    if (region.listed_bundle != nullptr) list_rows(region);
  }
  fill_parcel(lane);
  for (Region& region : regions_) {
    if (region.resident != nullptr) send_resident(region, lane);
  }
  std::vector<backends::Slice> slices(positions.size());
  for (size_t i = 0; i < slices.size(); ++i) {
    if (positions[i].region == nullptr) continue;
    slices[i] = slice_of(*positions[i].region);
    slices[i].offset += positions[i].offset;
  }
  return slices;
}

void CallData::ask_back(Lane& lane) {
  const auto download = [&](size_t offset, backends::Slice from, size_t bytes) {
    if (bytes > 0)
      lane.add([to = after() + offset, from, bytes](Channel& on) { on.queue().download(to, from, bytes); });
  };
  if (!works_on_host_) download(0, outputs_->slice(), written_bytes_);
  for (const Region& region : regions_) {
    if (region.resident != nullptr && region.is_written)
      download(region.offset, region.resident->slice(), region.resident->head().size());
  }
}

/// The whole call then takes effect as if at one instant, at which the counters were what it started from.
void CallData::commit_counters() {
  if (std::ranges::none_of(regions_, &Region::is_counter)) return;
  const auto is_as_before = [&](const Region& region) {
    return !region.is_counter ||
           std::memcmp(region.items[0].elements.data(), before() + region.offset, region.bytes) == 0;
  };
  bool are_as_before = false;
  heap_.pause_others([&](bool /*has_interrupted*/) {
    are_as_before = std::ranges::all_of(regions_, is_as_before);
    for (const Region& region : regions_) {
      if (are_as_before && region.is_counter)
        std::memcpy(region.items[0].elements.data(), after() + region.offset, region.bytes);
    }
  });
  if (!are_as_before) throw Interference("another thread has changed an atomic number meanwhile");
}

void CallData::commit() {
  for (const Region& region : regions_) {
    if (!region.is_written || region.resident == nullptr) continue;
    ResidentArray& array = *region.resident;
    const std::byte* head = after() + region.offset;
    array.move_to_device();
    store_changes(array.head(), array.device_head.data(), head, ir::size_of(region.items[0].leaf->element()));
    std::memcpy(array.device_head.data(), head, array.device_head.size());
  }
  for (const Region& region : regions_) {
    if (region.is_written && region.is_packed() && !region.is_counter)
      unpack_changes(region.items, before() + region.offset, after() + region.offset);
  }
}

void CallData::roll_back(bool may_have_written, std::string_view cause) {
  for (Region& region : regions_) {
    if (region.resident != nullptr) region.resident->device_head.clear();
    if (!region.is_written || !may_have_written || region.is_packed()) continue;
    if (region.in_place || (!region.backup && region.resident->is_ahead())) abort_for_lost_data(device_, cause);
    region.resident->roll_back(std::move(region.backup));
  }
}

}  // namespace landspout::taskgraph
