// The unit of data that a plan keeps its own copy of.
#pragma once
#include <mutex>
#include <unordered_map>

#include "backends/device.h"
#include "vm/taskgraph/heap.h"

namespace landspout::taskgraph {

constexpr std::string_view kAtomics = "java/util/concurrent/atomic/";

class Leaf;
using LeafRef = std::shared_ptr<Leaf>;

/// Keeps a leaf's address valid, and its pages locked if they are.
struct Hold;

/// The host's side of an array, or of one primitive field. There is one Leaf for each, so addresses tell identity.
/// A *column* is one field of each object of a list; see columns.h. A *bundle* is all arrays of one; see bundles.h.
/// It does not keep its object alive: a plan that is dropped is freed late, and the object may refer to it.
class Leaf : public std::enable_shared_from_this<Leaf> {
 public:
  /// Null if the object is no array of primitives.
  static LeafRef of_array(Heap& heap, const ObjectRef& object);
  /// `holder` is empty for a static field.
  static LeafRef of_field(Heap& heap, const ObjectRef& holder, const frontend::Field& field);
  static LeafRef of_column(Heap& heap, const ObjectRef& holders, const frontend::Field& field);
  /// Null if the list can be no bundle. A bundle keeps its rows alive, and is reached only through rows().
  static LeafRef of_rows(Heap& heap, const ObjectRef& list);
  ~Leaf();

  ir::Element element() const { return info_.element; }
  int32_t length() const { return info_.length; }
  size_t bytes() const { return static_cast<size_t>(info_.length) * ir::size_of(info_.element); }
  /// As the profiler counts it.
  size_t bytes_with_header() const { return bytes() + (field_ ? 0 : kHeaderBytes); }
  /// Whoever uses it, or reads or writes a leaf that has one, needs a Hold.
  std::byte* address() const { return info_.address; }
  /// Null if there is no address, or the array has died.
  std::shared_ptr<Hold> hold();
  bool has_died() const { return object_ && heap_.has_died(object_); }
  const std::optional<frontend::Field>& field() const { return field_; }
  bool is_column() const { return is_column_; }
  bool is_bundle() const { return !rows_.empty(); }
  /// The elements of each array of a bundle.
  std::span<const std::span<std::byte>> rows() const { return rows_; }
  /// The array, the field's holder or the column's list. It is weak.
  const ObjectRef& object() const { return object_; }

  std::string describe() const;
  int32_t hash() const { return hash_; }

  void read(size_t offset, std::span<std::byte> to) const;
  void write(size_t offset, std::span<const std::byte> from) const;
  /// Notes a direct transfer, and says whether the memory is page-locked for it. Locking pays only from the second on.
  bool pin_for(backends::Device& device);

  static constexpr size_t kHeaderBytes = 16;

 private:
  Leaf(Heap& heap, ObjectRef object, std::optional<frontend::Field> field, ArrayInfo info, int32_t hash);
  static LeafRef intern(Heap& heap, const ObjectRef& object, const std::optional<frontend::Field>& field,
                        const ArrayInfo& info);

  Heap& heap_;
  ObjectRef object_;
  std::optional<frontend::Field> field_;
  ArrayInfo info_;
  int32_t hash_;
  std::vector<std::span<std::byte>> rows_;
  bool is_column_ = false;
  bool has_lent_address_ = false;
  std::weak_ptr<Hold> hold_;
};

/// Numbers objects by identity, from 1.
class ObjectNumbers {
 public:
  explicit ObjectNumbers(Heap& heap) : heap_(heap) {}
  /// 0 for null.
  int32_t number_of(const ObjectRef& object);
  int32_t count() const { return static_cast<int32_t>(numbers_.size()); }

 private:
  Heap& heap_;
  std::unordered_multimap<int32_t, std::pair<ObjectRef, int32_t>> numbers_;
};

/// Of a primitive field.
ir::Element element_of(const frontend::Field& field);
bool is_atomic(const Leaf& leaf);

/// The host's contents.
std::vector<std::byte> contents_of(const Leaf& leaf);

}  // namespace landspout::taskgraph
