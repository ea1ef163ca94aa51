#pragma once
#include <atomic>

#include "vm/bridge/class_table.h"
#include "vm/bridge/jni_lists.h"
#include "vm/taskgraph/heap.h"

namespace landspout::bridge {

using frontend::ObjectRef;

/// The engine's view of whichever JVM has loaded it.
class JniHeap final : public taskgraph::Heap {
 public:
  explicit JniHeap(JavaVM& vm);

  const frontend::Class& find_class(const frontend::Class& referrer, std::string_view name) override;
  const classfile::ClassFile& class_file(const frontend::Class& type) override;
  int version_of(const frontend::Class& type) override;
  frontend::Initialization initialization_of(const frontend::Class& type) override;
  void initialize(const frontend::Class& type) override;
  const frontend::Class& class_of(const ObjectRef& object) override;
  bool is_same(const ObjectRef& a, const ObjectRef& b) override;
  ir::Bits read_scalar(const ObjectRef& holder, const frontend::Field& field) override;
  ObjectRef read_reference(const ObjectRef& holder, const frontend::Field& field) override;
  int32_t length_of(const ObjectRef& array) override;
  ObjectRef element_of(const ObjectRef& array, int32_t index) override;

  int32_t identity_hash(const ObjectRef& object) override;
  ObjectRef weaken(const ObjectRef& object) override;
  ObjectRef strengthen(const ObjectRef& object) override;
  bool has_died(const ObjectRef& object) override;
  const std::vector<frontend::Field>& instance_fields(const frontend::Class& type) override;
  void write_scalar(const ObjectRef& holder, const frontend::Field& field, ir::Bits value) override;
  bool refers_to(const ObjectRef& holder, const frontend::Field& field, const ObjectRef& expected) override;
  taskgraph::Lists& lists() override { return lists_; }
  std::optional<taskgraph::ArrayInfo> array_info(const ObjectRef& object) override;
  system::FixedHeap* fixed_heap() override { return fixed_; }
  std::byte* fixed_address(const ObjectRef& object, const std::optional<frontend::Field>& field) override;
  std::vector<std::span<std::byte>> fixed_rows(const ObjectRef& list) override;
  std::byte* lend_address(const ObjectRef& array, size_t bytes) override;
  void give_back(size_t bytes) override { lent_bytes_ -= bytes; }
  void read_array(const ObjectRef& array, size_t offset, std::span<std::byte> to) override;
  void write_array(const ObjectRef& array, size_t offset, std::span<const std::byte> from) override;
  void run_task(const ObjectRef& code, std::span<const ObjectRef> arguments,
                const std::optional<taskgraph::Shape>& shape) override;
  std::optional<std::string> property(std::string_view key) override;
  void print(taskgraph::Stream stream, std::string_view text) override;
  void collect_garbage() override;

 private:
  Local<> reference_in(jobject holder, const frontend::Field& field);

  system::FixedHeap* fixed_;
  ClassTable classes_;
  JniLists lists_;
  std::atomic<size_t> lent_bytes_ = 0;
};

}  // namespace landspout::bridge
