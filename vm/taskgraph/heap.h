// What the runtime needs of the JVM, beyond what the frontend does.
#pragma once
#include <optional>
#include <span>

#include "frontend/host.h"
#include "vm/taskgraph/grid.h"
#include "vm/taskgraph/lists.h"

namespace landspout::system {
class FixedHeap;
}

namespace landspout::taskgraph {

using frontend::ObjectRef;

/// A primitive Java array or a TornadoNativeArray.
struct ArrayInfo {
  ir::Element element = ir::Element::I8;
  int32_t length = 0;
  /// Where the elements stay for as long as the array lives; null if they may move or be freed.
  std::byte* address = nullptr;
};

enum class Stream : uint8_t { Out, Error };

/// Its methods are called on Java threads only.
class Heap : public frontend::Host {
 public:
  virtual int32_t identity_hash(const ObjectRef& object) = 0;
  /// A reference that does not keep the object alive. Once that has died, it may only be compared, or have its
  /// scalars and elements read and written, which does nothing.
  virtual ObjectRef weaken(const ObjectRef& object) = 0;
  /// The reverse; empty if the object has died.
  virtual ObjectRef strengthen(const ObjectRef& object) = 0;
  virtual bool has_died(const ObjectRef& object) = 0;
  /// Those that the class itself declares.
  virtual const std::vector<frontend::Field>& instance_fields(const frontend::Class& type) = 0;
  virtual void write_scalar(const ObjectRef& holder, const frontend::Field& field, ir::Bits value) = 0;

  /// Whether the holder's field is `expected`. Allocates nothing.
  virtual bool refers_to(const ObjectRef& holder, const frontend::Field& field, const ObjectRef& expected) = 0;
  virtual Lists& lists() = 0;
  std::vector<ObjectRef> sample_elements(const ObjectRef& array) override;

  virtual std::optional<ArrayInfo> array_info(const ObjectRef& object) = 0;
  /// Null unless the JVM is Landspout's.
  virtual system::FixedHeap* fixed_heap() { return nullptr; }
  /// With such a heap, where the elements of a Java array lie, or an object's field. Otherwise null.
  virtual std::byte* fixed_address(const ObjectRef& /*object*/, const std::optional<frontend::Field>& /*field*/) {
    return nullptr;
  }
  /// With such a heap, see FixedHeap::rows_of().
  virtual std::vector<std::span<std::byte>> fixed_rows(const ObjectRef& /*list*/) { return {}; }
  /// Where the elements of a Java array stay, if the JVM moves no objects and can spare these bytes: the array then
  /// outlives its plan a little. Otherwise null. The bytes have to be given back.
  virtual std::byte* lend_address(const ObjectRef& /*array*/, size_t /*bytes*/) { return nullptr; }
  virtual void give_back(size_t /*bytes*/) {}
  /// For arrays without an address. Offsets are in bytes.
  virtual void read_array(const ObjectRef& array, size_t offset, std::span<std::byte> to) = 0;
  virtual void write_array(const ObjectRef& array, size_t offset, std::span<const std::byte> from) = 0;

  /// Calls the task's code: once, or with a KernelContext for each work-item of `shape`.
  virtual void run_task(const ObjectRef& code, std::span<const ObjectRef> arguments,
                        const std::optional<Shape>& shape) = 0;
  virtual std::optional<std::string> property(std::string_view key) = 0;
  virtual void print(Stream stream, std::string_view text) = 0;
  virtual void collect_garbage() = 0;
};

/// From this many elements on, an array of objects is handled as a list and not one object at a time.
constexpr int32_t kShortestList = 32;
/// How many references deep that goes.
constexpr int kDeepestList = 4;

bool is_primitive(const frontend::Field& field);
bool is_subclass(const frontend::Class& type, const frontend::Class& ancestor);
bool is_kernel_context(const frontend::Class& type);

}  // namespace landspout::taskgraph
