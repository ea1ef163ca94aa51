#include "vm/bridge/jni_heap.h"

#include "backends/cores.h"
#include "system/fixed_heap.h"
#include "vm/bridge/arrays.h"

namespace landspout::bridge {
namespace {

// Each primitive type: its descriptor, and its name in JNI's functions.
#define FOR_EACH_PRIMITIVE(X) \
  X('Z', Boolean, jboolean)   \
  X('B', Byte, jbyte)         \
  X('C', Char, jchar)         \
  X('S', Short, jshort) X('I', Int, jint) X('J', Long, jlong) X('F', Float, jfloat) X('D', Double, jdouble)

template <class T>
ir::Bits to_bits(T value) {
  if constexpr (std::is_floating_point_v<T>) {
    return ir::bits_of(value);
  } else {
    return value;
  }
}

template <class T>
T from_bits(ir::Bits bits) {
  if constexpr (std::is_same_v<T, jfloat>) {
    return ir::as_f32(bits);
  } else if constexpr (std::is_same_v<T, jdouble>) {
    return ir::as_f64(bits);
  } else {
    return static_cast<T>(bits);
  }
}

/// A smaller array is copied faster than its pages are locked, and may share them with other objects.
constexpr size_t kLeastLentBytes = 1 << 20;

size_t heap_limit() {
  const Local runtime = StaticMethod("java/lang/Runtime", "getRuntime", "()Ljava/lang/Runtime;").call_object();
  return checked(jni()->CallLongMethod(runtime.get(), method_of("java/lang/Runtime", "maxMemory", "()J")));
}

Local<jintArray> int_array(const std::array<int32_t, 3>& values) {
  Local<jintArray> array(checked(jni()->NewIntArray(3)));
  jni()->SetIntArrayRegion(array.get(), 0, 3, values.data());
  return array;
}

system::FixedHeap* fixed_heap_of(JavaVM& vm) {
  void* heap = nullptr;
  return vm.GetEnv(&heap, system::FixedHeap::kVersion) == JNI_OK ? static_cast<system::FixedHeap*>(heap) : nullptr;
}

}  // namespace

JniHeap::JniHeap(JavaVM& vm) : fixed_(fixed_heap_of(vm)), classes_(vm) {}

const frontend::Class& JniHeap::find_class(const frontend::Class& referrer, std::string_view name) {
  return classes_.find(java_class(referrer), name);
}

const classfile::ClassFile& JniHeap::class_file(const frontend::Class& type) {
  return classes_.file_of(java_class(type));
}

int JniHeap::version_of(const frontend::Class& type) { return java_class(type).version(); }

frontend::Initialization JniHeap::initialization_of(const frontend::Class& type) {
  return classes_.initialization_of(java_class(type));
}

void JniHeap::initialize(const frontend::Class& type) { classes_.initialize(java_class(type)); }

const frontend::Class& JniHeap::class_of(const ObjectRef& object) {
  return classes_.of(Local<jclass>(jni()->GetObjectClass(raw(object))).get());
}

bool JniHeap::is_same(const ObjectRef& a, const ObjectRef& b) {
  return a == b || (a && b && jni()->IsSameObject(raw(a), raw(b)));
}

ir::Bits JniHeap::read_scalar(const ObjectRef& holder, const frontend::Field& field) {
  const Local held = hold(holder);
  if (holder && held.get() == nullptr) return 0;
  jfieldID id = classes_.id_of(field, !holder);
  jclass owner = java_class(*field.owner).get();
  switch (field.descriptor[0]) {
#define X(letter, Name, type) \
  case letter:                \
    return to_bits(holder ? jni()->Get##Name##Field(raw(holder), id) : jni()->GetStatic##Name##Field(owner, id));
    FOR_EACH_PRIMITIVE(X)
#undef X
  }
  throw std::logic_error("the field " + field.name + " is no scalar");
}

void JniHeap::write_scalar(const ObjectRef& holder, const frontend::Field& field, ir::Bits value) {
  const Local held = hold(holder);
  if (holder && held.get() == nullptr) return;
  jfieldID id = classes_.id_of(field, !holder);
  jclass owner = java_class(*field.owner).get();
  switch (field.descriptor[0]) {
#define X(letter, Name, type)                                                        \
  case letter:                                                                       \
    return holder ? jni()->Set##Name##Field(raw(holder), id, from_bits<type>(value)) \
                  : jni()->SetStatic##Name##Field(owner, id, from_bits<type>(value));
    FOR_EACH_PRIMITIVE(X)
#undef X
  }
}

Local<> JniHeap::reference_in(jobject holder, const frontend::Field& field) {
  jfieldID id = classes_.id_of(field, holder == nullptr);
  if (holder != nullptr) return Local(jni()->GetObjectField(holder, id));
  return Local(jni()->GetStaticObjectField(java_class(*field.owner).get(), id));
}

ObjectRef JniHeap::read_reference(const ObjectRef& holder, const frontend::Field& field) {
  return keep(reference_in(raw(holder), field).get());
}

bool JniHeap::refers_to(const ObjectRef& holder, const frontend::Field& field, const ObjectRef& expected) {
  const Local held = hold(holder);
  if (holder && held.get() == nullptr) return false;
  const Local now = reference_in(held.get(), field);
  return now.get() != nullptr ? jni()->IsSameObject(now.get(), raw(expected)) != 0 : !expected;
}

int32_t JniHeap::length_of(const ObjectRef& array) {
  if (java_class(class_of(array)).is_native_array) return array_info(array)->length;
  return jni()->GetArrayLength(static_cast<jarray>(raw(array)));
}

ObjectRef JniHeap::element_of(const ObjectRef& array, int32_t index) {
  return keep(Local(checked(jni()->GetObjectArrayElement(static_cast<jobjectArray>(raw(array)), index))).get());
}

int32_t JniHeap::identity_hash(const ObjectRef& object) { return classes_.hash_of(raw(object)); }

ObjectRef JniHeap::weaken(const ObjectRef& object) { return keep_weakly(raw(object)); }

ObjectRef JniHeap::strengthen(const ObjectRef& object) { return keep(hold(object).get()); }

bool JniHeap::has_died(const ObjectRef& object) { return jni()->IsSameObject(raw(object), nullptr) != 0; }

const std::vector<frontend::Field>& JniHeap::instance_fields(const frontend::Class& type) {
  return classes_.instance_fields(java_class(type));
}

std::optional<taskgraph::ArrayInfo> JniHeap::array_info(const ObjectRef& object) {
  const JavaClass& type = java_class(class_of(object));
  if (type.is_native_array) return native_array_info(raw(object), type.name);
  if (!type.primitive_element) return std::nullopt;
  return taskgraph::ArrayInfo{*type.primitive_element, jni()->GetArrayLength(static_cast<jarray>(raw(object)))};
}

std::byte* JniHeap::fixed_address(const ObjectRef& object, const std::optional<frontend::Field>& field) {
  if (fixed_ == nullptr || (!field && java_class(class_of(object)).is_native_array)) return nullptr;
  return fixed_->address_of(raw(object)) +
         (field ? fixed_->offset_of(classes_.id_of(*field, false)) : system::FixedHeap::kElementsOffset);
}

std::vector<std::span<std::byte>> JniHeap::fixed_rows(const ObjectRef& list) {
  if (fixed_ == nullptr) return {};
  return fixed_->rows_of(raw(list));
}

std::byte* JniHeap::lend_address(const ObjectRef& array, size_t bytes) {
  std::byte* address = bytes >= kLeastLentBytes ? fixed_address(array, std::nullopt) : nullptr;
  if (address == nullptr) return nullptr;
  static const size_t spare = heap_limit() / 8;
  if (lent_bytes_.fetch_add(bytes) + bytes <= spare) return address;
  lent_bytes_ -= bytes;
  return nullptr;
}

void JniHeap::read_array(const ObjectRef& array, size_t offset, std::span<std::byte> to) {
  const Local held = hold(array);
  if (held.get() == nullptr) return;
  const HeldElements elements(held.get());
  backends::copy_on_all_cores(to.data(), elements.data() + offset, to.size());
}

void JniHeap::write_array(const ObjectRef& array, size_t offset, std::span<const std::byte> from) {
  const Local held = hold(array);
  if (held.get() == nullptr) return;
  const HeldElements elements(held.get());
  backends::copy_on_all_cores(elements.data() + offset, from.data(), from.size());
}

void JniHeap::run_task(const ObjectRef& code, std::span<const ObjectRef> arguments,
                       const std::optional<taskgraph::Shape>& shape) {
  constexpr const char* kFallback = "uk/ac/manchester/tornado/api/JavaFallback";
  static const StaticMethod run_once(kFallback, "runOnce", "(Ljava/lang/Object;[Ljava/lang/Object;)V");
  static const StaticMethod run_grid(kFallback, "runGrid", "(Ljava/lang/Object;[Ljava/lang/Object;[I[I[I)V");
  static jclass object_class = known_class("java/lang/Object");
  const auto count = static_cast<jsize>(arguments.size());
  const Local<jobjectArray> all(checked(jni()->NewObjectArray(count, object_class, nullptr)));
  for (jsize i = 0; i < count; ++i) jni()->SetObjectArrayElement(all.get(), i, raw(arguments[i]));
  if (shape) {
    run_grid.call(raw(code), all.get(), int_array(shape->global).get(), int_array(shape->local).get(),
                  int_array(shape->offset).get());
  } else {
    run_once.call(raw(code), all.get());
  }
}

std::optional<std::string> JniHeap::property(std::string_view key) {
  static const StaticMethod get_property("java/lang/System", "getProperty", "(Ljava/lang/String;)Ljava/lang/String;");
  return from_java(get_property.call_object<jstring>(to_java(key).get()).get());
}

void JniHeap::print(taskgraph::Stream stream, std::string_view text) {
  static const StaticMethod print(kUpcalls, "print", "(Ljava/lang/String;Z)V");
  print.call(to_java(text).get(), static_cast<int>(stream == taskgraph::Stream::Error));
}

void JniHeap::collect_garbage() {
  static const StaticMethod collect("java/lang/System", "gc", "()V");
  collect.call();
}

}  // namespace landspout::bridge
