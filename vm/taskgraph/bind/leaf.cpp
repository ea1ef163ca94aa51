#include "vm/taskgraph/bind/leaf.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "classfile/descriptor.h"
#include "ir/error.h"
#include "ir/evaluator.h"
#include "system/fixed_heap.h"

namespace landspout::taskgraph {
namespace {

struct LeafTable {
  std::mutex mutex;
  std::unordered_multimap<int32_t, Leaf*> by_hash;
};

// Never destroyed: other threads may still drop leaves while the process exits.
LeafTable& table() {
  static auto* leaves = new LeafTable;
  return *leaves;
}

std::mutex holds_mutex;

}  // namespace

struct Hold {
  struct Pinning {
    backends::Device* device;
    int64_t transfers = 0;
    std::unique_ptr<backends::Pin> pin;
  };
  ObjectRef array;
  std::optional<system::Exposure> exposure;
  std::vector<Pinning> pinnings;  // After the array, so that memory is unlocked before it can be freed.
};

Leaf::Leaf(Heap& heap, ObjectRef object, std::optional<frontend::Field> field, ArrayInfo info, int32_t hash)
    : heap_(heap), object_(std::move(object)), field_(std::move(field)), info_(info), hash_(hash) {}

Leaf::~Leaf() {
  if (is_column_ || is_bundle()) return;
  if (has_lent_address_) heap_.give_back(bytes());
  const std::lock_guard lock(table().mutex);
  auto entry = table().by_hash.equal_range(hash_).first;
  while (entry->second != this) ++entry;
  table().by_hash.erase(entry);
}

LeafRef Leaf::of_array(Heap& heap, const ObjectRef& object) {
  const std::optional<ArrayInfo> info = object ? heap.array_info(object) : std::nullopt;
  return info ? intern(heap, object, std::nullopt, *info) : nullptr;
}

LeafRef Leaf::of_field(Heap& heap, const ObjectRef& holder, const frontend::Field& field) {
  return intern(heap, holder, field, {.element = element_of(field), .length = 1});
}

LeafRef Leaf::of_column(Heap& heap, const ObjectRef& holders, const frontend::Field& field) {
  const ArrayInfo info{.element = element_of(field), .length = heap.length_of(holders)};
  LeafRef leaf(new Leaf(heap, holders, field, info, heap.identity_hash(holders)));
  leaf->is_column_ = true;
  return leaf;
}

LeafRef Leaf::of_rows(Heap& heap, const ObjectRef& list) {
  std::vector<std::span<std::byte>> rows = heap.fixed_rows(list);
  const auto sample = std::ranges::find_if(rows, [](std::span<std::byte> row) { return !row.empty(); });
  if (sample == rows.end()) return nullptr;
  const std::optional<ArrayInfo> info =
      heap.array_info(heap.element_of(list, static_cast<int32_t>(sample - rows.begin())));
  size_t bytes = 0;
  for (const std::span<std::byte> row : rows) bytes += row.size();
  if (!info || bytes / ir::size_of(info->element) > INT32_MAX) return nullptr;
  const ArrayInfo all{.element = info->element, .length = static_cast<int32_t>(bytes / ir::size_of(info->element))};
  LeafRef leaf(new Leaf(heap, list, std::nullopt, all, heap.identity_hash(list)));
  leaf->rows_ = std::move(rows);
  return leaf;
}

LeafRef Leaf::intern(Heap& heap, const ObjectRef& object, const std::optional<frontend::Field>& field,
                     const ArrayInfo& info) {
  const int32_t hash =
      object ? heap.identity_hash(object) : static_cast<int32_t>(std::hash<std::string>()(field->name));
  const std::lock_guard lock(table().mutex);
  for (auto [entry, end] = table().by_hash.equal_range(hash); entry != end; ++entry) {
    Leaf& known = *entry->second;
    if (known.field_ != field || !heap.is_same(known.object_, object)) continue;
    if (LeafRef alive = known.weak_from_this().lock()) return alive;
  }
  LeafRef leaf(new Leaf(heap, object ? heap.weaken(object) : nullptr, field, info, hash));
  if (!field && info.address == nullptr) {
    leaf->info_.address = heap.lend_address(object, leaf->bytes());
    leaf->has_lent_address_ = leaf->address() != nullptr;
  }
  table().by_hash.emplace(hash, leaf.get());
  return leaf;
}

std::string Leaf::describe() const {
  if (field_) return fmt::format("{}.{}", classfile::dotted_name(field_->owner->name), field_->name);
  constexpr std::string_view kElements[] = {"byte", "short", "char", "int", "long", "float", "double"};
  const std::string_view element = kElements[static_cast<int>(info_.element)];
  return is_bundle() ? fmt::format("{}[{}][]", element, rows_.size()) : fmt::format("{}[{}]", element, info_.length);
}

void Leaf::read(size_t offset, std::span<std::byte> to) const {
  if (to.empty()) return;
  if (is_column_) {
    const int size = ir::size_of(info_.element);
    heap_.lists().gather(object_, *field_, size, static_cast<int32_t>(offset / size), to);
  } else if (field_) {
    ir::write_element(info_.element, to.data(), heap_.read_scalar(object_, *field_));
  } else if (info_.address != nullptr) {
    std::memcpy(to.data(), info_.address + offset, to.size());
  } else {
    heap_.read_array(object_, offset, to);
  }
}

void Leaf::write(size_t offset, std::span<const std::byte> from) const {
  // Rows hold final fields beside the others, and no task can have changed those.
  if (from.empty() || (field_ && field_->is_final)) return;
  if (is_column_) {
    const int size = ir::size_of(info_.element);
    heap_.lists().scatter(object_, *field_, size, static_cast<int32_t>(offset / size), from);
  } else if (field_) {
    heap_.write_scalar(object_, *field_, ir::read_element(info_.element, from.data()));
  } else if (info_.address != nullptr) {
    std::memcpy(info_.address + offset, from.data(), from.size());
  } else {
    heap_.write_array(object_, offset, from);
  }
}

std::shared_ptr<Hold> Leaf::hold() {
  if (info_.address == nullptr) return nullptr;
  ObjectRef array = heap_.strengthen(object_);
  if (!array) return nullptr;
  // Exposing may wait for a device, so it comes before the lock.
  const auto fresh = std::make_shared<Hold>(std::move(array));
  if (has_lent_address_ && heap_.fixed_heap() != nullptr)
    fresh->exposure.emplace(*heap_.fixed_heap(), std::span(address(), bytes()));
  const std::lock_guard lock(holds_mutex);
  std::shared_ptr<Hold> hold = hold_.lock();
  if (!hold) hold_ = hold = fresh;
  return hold;
}

bool Leaf::pin_for(backends::Device& device) {
  const std::lock_guard lock(holds_mutex);
  const std::shared_ptr<Hold> hold = hold_.lock();
  ir::require(hold != nullptr, "an array is transferred without a hold");
  auto pinning = std::ranges::find(hold->pinnings, &device, &Hold::Pinning::device);
  if (pinning == hold->pinnings.end()) pinning = hold->pinnings.insert(pinning, {.device = &device});
  if (++pinning->transfers == 2) pinning->pin = device.pin(info_.address, bytes());
  return pinning->pin != nullptr;
}

int32_t ObjectNumbers::number_of(const ObjectRef& object) {
  if (!object) return 0;
  const int32_t hash = heap_.identity_hash(object);
  for (auto [entry, end] = numbers_.equal_range(hash); entry != end; ++entry) {
    if (heap_.is_same(entry->second.first, object)) return entry->second.second;
  }
  const int32_t number = count() + 1;
  numbers_.emplace(hash, std::pair(object, number));
  return number;
}

ir::Element element_of(const frontend::Field& field) {
  switch (field.descriptor[0]) {
    case 'Z':
    case 'B': return ir::Element::I8;
    case 'C': return ir::Element::U16;
    case 'S': return ir::Element::I16;
    case 'J': return ir::Element::I64;
    case 'F': return ir::Element::F32;
    case 'D': return ir::Element::F64;
    default: return ir::Element::I32;
  }
}

bool is_atomic(const Leaf& leaf) { return leaf.field() && leaf.field()->owner->name.starts_with(kAtomics); }

std::vector<std::byte> contents_of(const Leaf& leaf) {
  std::vector<std::byte> contents(leaf.bytes());
  leaf.read(0, contents);
  return contents;
}

}  // namespace landspout::taskgraph
