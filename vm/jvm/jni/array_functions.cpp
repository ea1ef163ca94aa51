#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>

#include "vm/jvm/classes/loader.h"
#include "vm/jvm/heap/fixed_heap.h"
#include "vm/jvm/jni/adapter.h"
#include "vm/jvm/runtime/calls.h"

namespace landspout::jvm {
namespace {

template <typename T>
std::span<T> region_of(Object* array, jsize start, jsize count) {
  if (start < 0 || count < 0 || count > non_null(array)->length - start) {
    raise("java/lang/ArrayIndexOutOfBoundsException",
          fmt::format("Array region {}..{} out of bounds for length {}", start, int64_t{start} + count, array->length));
  }
  return elements<T>(array).subspan(start, count);
}

Object*& element_of(Object* array, jsize index) {
  if (index < 0 || index >= non_null(array)->length) raise_index_out_of_bounds(index, array->length);
  return elements<Object*>(array)[index];
}

/// A copy, as on HotSpot: libraries rely on JNI_ABORT to discard their changes.
template <typename T>
T* copy_elements(Object* array, jboolean* is_copy) {
  const std::span<T> original = elements<T>(non_null(array));
  auto* copy = static_cast<T*>(std::malloc(original.size_bytes() + 1));
  if (!copy) raise_out_of_memory();
  std::copy(original.begin(), original.end(), copy);
  if (is_copy) *is_copy = JNI_TRUE;
  return copy;
}

template <typename T>
void release_elements(Object* array, T* copy, jint mode) {
  if (mode != JNI_ABORT) std::copy_n(copy, array->length, elements<T>(array).begin());
  if (mode != JNI_COMMIT) std::free(copy);
}

template <typename T, BasicType kType>
void define_array_functions(auto& create, auto& get_all, auto& release_all, auto& get_region, auto& set_region) {
  define(create, [](jsize length) { return new_array(array_class_of(primitive_class(kType)), length); });
  define(get_all, [](Object* array, jboolean* is_copy) { return copy_elements<T>(array, is_copy); });
  define(release_all, [](Object* array, T* copy, jint mode) { release_elements(array, copy, mode); });
  define(get_region, [](Object* array, jsize start, jsize count, T* out) {
    std::copy_n(region_of<T>(array, start, count).begin(), count, out);
  });
  define(set_region, [](Object* array, jsize start, jsize count, const T* in) {
    std::copy_n(in, count, region_of<T>(array, start, count).begin());
  });
}

}  // namespace

#define DEFINE_ARRAYS(Name, type)                                                                                 \
  define_array_functions<type, BasicType::Name>(table.New##Name##Array, table.Get##Name##ArrayElements,           \
                                                table.Release##Name##ArrayElements, table.Get##Name##ArrayRegion, \
                                                table.Set##Name##ArrayRegion);

void add_array_functions(JniTable& table) {
  FOR_JNI_PRIMITIVES(DEFINE_ARRAYS)
  define(table.GetArrayLength, [](Object* array) { return non_null(array)->length; });
  define(table.NewObjectArray, [](jsize length, Class& component, Object* initial) {
    Object* array = new_array(array_class_of(component), length);
    std::fill_n(elements<Object*>(array).begin(), length, initial);
    return array;
  });
  define(table.GetObjectArrayElement, [](Object* array, jsize index) { return element_of(array, index); });
  define(table.SetObjectArrayElement, [](Object* array, jsize index, Object* value) {
    Object*& element = element_of(array, index);
    if (value && !is_instance(value, *array->klass->component)) raise_array_store(*value->klass);
    element = value;
  });
  // Arrays never move, and the caller's reference keeps this one alive.
  define(table.GetPrimitiveArrayCritical, [](Object* array, jboolean* is_copy) {
    if (is_copy) *is_copy = JNI_FALSE;
    fixed_heap().expose(bytes_in(non_null(array)));
    return elements<char>(array).data();
  });
  define(table.ReleasePrimitiveArrayCritical,
         [](Object* array, void*, jint) { fixed_heap().conceal(bytes_in(array)); });
}

}  // namespace landspout::jvm
