// jdk.internal.misc.Unsafe. An address is a base object, or null, plus an offset.
#include <algorithm>
#include <cstdlib>
#include <cstring>

#include "vm/jvm/natives/builtins.h"
#include "vm/jvm/runtime/calls.h"
#include "vm/jvm/runtime/reflected.h"
#include "vm/jvm/runtime/strings.h"

namespace landspout::jvm {
namespace {

template <typename T>
T get(Object*, Object* base, int64_t offset) noexcept {
  return atomic_load(field_at<T>(base, offset));
}

template <typename T, bool kIsVolatile>
void put(Object*, Object* base, int64_t offset, T value) noexcept {
  atomic_store(field_at<T>(base, offset), value, kIsVolatile);
}

template <typename T>
T compare_and_exchange(Object*, Object* base, int64_t offset, T expected, T value) noexcept {
  std::atomic_ref(field_at<T>(base, offset)).compare_exchange_strong(expected, value);
  return expected;
}

template <typename T>
bool compare_and_set(Object* self, Object* base, int64_t offset, T expected, T value) noexcept {
  return compare_and_exchange(self, base, offset, expected, value) == expected;
}

template <typename T>
void add_accessors(Builtins& unsafe, const std::string& type) {
  unsafe.add("get" + type, get<T>)
      .add("get" + type + "Volatile", get<T>)
      .add("get" + type + "Acquire(", get<T>)
      .add("put" + type, put<T, false>)
      .add("put" + type + "Release(", put<T, false>)
      .add("put" + type + "Volatile", put<T, true>);
}

template <typename T>
void add_atomics(Builtins& unsafe, const std::string& type) {
  unsafe.add("compareAndSet" + type, compare_and_set<T>).add("compareAndExchange" + type, compare_and_exchange<T>);
}

char* address_of(Object* base, int64_t offset) { return &field_at<char>(base, offset); }

void copy_memory(Object*, Object* source, int64_t from, Object* target, int64_t to, int64_t bytes) noexcept {
  std::memmove(address_of(target, to), address_of(source, from), bytes);
}

void copy_swapping(Object* self, Object* source, int64_t from, Object* target, int64_t to, int64_t bytes,
                   int64_t size) noexcept {
  copy_memory(self, source, from, target, to, bytes);
  for (int64_t at = to; at < to + bytes; at += size)
    std::reverse(address_of(target, at), address_of(target, at + size));
}

int64_t offset_of_field(Object*, Object* field) { return reflected_field(field).offset; }

int64_t offset_by_name(Object*, Class& klass, Object* name) {
  const Field* field = klass.find_field(to_utf8(name));
  if (!field) raise("java/lang/InternalError", to_utf8(name));
  return field->offset;
}

Class& expect_array(Class& klass) {
  if (!klass.is_array()) raise("java/lang/IllegalArgumentException", "not an array class");
  return klass;
}

void add_memory_builtins(Builtins& unsafe) {
  unsafe.add("allocateMemory0", [](Object*, int64_t bytes) noexcept { return std::malloc(bytes); })
      .add("reallocateMemory0",
           [](Object*, int64_t address, int64_t bytes) noexcept {
             return std::realloc(address_of(nullptr, address), bytes);
           })
      .add("freeMemory0", [](Object*, int64_t address) noexcept { std::free(address_of(nullptr, address)); })
      .add("setMemory0", [](Object*, Object* base, int64_t offset, int64_t bytes,
                            int8_t value) noexcept { std::memset(address_of(base, offset), value, bytes); })
      .add("copyMemory0", copy_memory)
      .add("copySwapMemory0", copy_swapping)
      .add("fullFence", []() noexcept { std::atomic_thread_fence(std::memory_order_seq_cst); })
      .ignore({"loadFence(", "storeFence(", "storeStoreFence("});  // On x86-64 these only restrain a compiler.
}

void add_class_builtins(Builtins& unsafe) {
  unsafe.add("objectFieldOffset0", offset_of_field)
      .add("objectFieldOffset1", offset_by_name)
      .add("staticFieldOffset0", offset_of_field)
      .add("staticFieldBase0", [](Object*, Object* field) { return reflected_field(field).owner; })
      .add("arrayBaseOffset0", [](Object*, Class& klass) { return array_bytes(expect_array(klass), 0); })
      .add("arrayIndexScale0", [](Object*, Class& klass) { return expect_array(klass).element_size; })
      .add("shouldBeInitialized0", [](Object*, Class& klass) { return !klass.is_initialized(); })
      .add("ensureClassInitialized0", [](Object*, Class& klass) { initialize(klass); })
      .add("allocateInstance", [](Object*, Class& klass) { return instantiate(klass); });
}

}  // namespace

void add_unsafe_builtins() {
  Builtins unsafe("jdk/internal/misc/Unsafe");
  unsafe.ignore({"registerNatives"})
      .add("throwException", [](Object*, Object* throwable) { raise(non_null(throwable)); })
      .add("getLoadAverage0",
           [](Object*, Object* out, int32_t count) { return getloadavg(elements<double>(out).data(), count); });
  add_accessors<bool>(unsafe, "Boolean");
  add_accessors<int8_t>(unsafe, "Byte");
  add_accessors<uint16_t>(unsafe, "Char");
  add_accessors<int16_t>(unsafe, "Short");
  add_accessors<int32_t>(unsafe, "Int");
  add_accessors<int64_t>(unsafe, "Long");
  add_accessors<float>(unsafe, "Float");
  add_accessors<double>(unsafe, "Double");
  add_accessors<Object*>(unsafe, "Reference");
  add_atomics<int32_t>(unsafe, "Int");
  add_atomics<int64_t>(unsafe, "Long");
  add_atomics<Object*>(unsafe, "Reference");
  add_memory_builtins(unsafe);
  add_class_builtins(unsafe);
}

}  // namespace landspout::jvm
