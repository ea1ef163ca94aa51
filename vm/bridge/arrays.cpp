#include "vm/bridge/arrays.h"

#include "vm/bridge/class_table.h"

namespace landspout::bridge {
namespace {

/// JNI reaches the JDK's internals without an export. The runtime's tests notice if these change.
constexpr const char* kSession = "jdk/internal/foreign/MemorySessionImpl";

struct Members {
  jclass type = known_class(kNativeArrayClass);
  jfieldID size = checked(jni()->GetFieldID(type, "size", "I"));
  jfieldID address = checked(jni()->GetFieldID(type, "address", "J"));
  jfieldID segment = checked(jni()->GetFieldID(type, "segment", "Ljava/lang/foreign/MemorySegment;"));
  jmethodID element_size = method_of(kNativeArrayClass, "getElementSize", "()I");
  jmethodID scope = method_of("java/lang/foreign/MemorySegment", "scope", "()Ljava/lang/foreign/MemorySegment$Scope;");
  jmethodID is_closeable = method_of(kSession, "isCloseable", "()Z");
  jmethodID acquire = method_of(kSession, "acquire0", "()V");
  jmethodID release = method_of(kSession, "release0", "()V");
};

const Members& members() {
  static const Members found;
  return found;
}

Local<> scope_of(jobject array) {
  const Local segment(jni()->GetObjectField(array, members().segment));
  return Local(checked(jni()->CallObjectMethod(segment.get(), members().scope)));
}

std::byte* address_of(jobject array) {
  return reinterpret_cast<std::byte*>(jni()->GetLongField(array, members().address));
}

ir::Element element_of(jobject array, std::string_view class_name) {
  switch (checked(jni()->CallIntMethod(array, members().element_size))) {
    case 1: return ir::Element::I8;
    case 2: return ir::Element::I16;
    case 4: return class_name.ends_with("/FloatArray") ? ir::Element::F32 : ir::Element::I32;
    default: return class_name.ends_with("/DoubleArray") ? ir::Element::F64 : ir::Element::I64;
  }
}

}  // namespace

taskgraph::ArrayInfo native_array_info(jobject array, std::string_view class_name) {
  const bool is_closeable = checked(jni()->CallBooleanMethod(scope_of(array).get(), members().is_closeable)) != 0;
  return {element_of(array, class_name), jni()->GetIntField(array, members().size),
          is_closeable ? nullptr : address_of(array)};
}

HeldElements::HeldElements(jobject array) : env_(jni()), array_(array) {
  if (!env_->IsInstanceOf(array, members().type)) {
    data_ = static_cast<std::byte*>(env_->GetPrimitiveArrayCritical(static_cast<jarray>(array), nullptr));
    if (data_ == nullptr) throw std::bad_alloc();
    return;
  }
  Local scope = scope_of(array);
  env_->CallVoidMethod(scope.get(), members().acquire);
  check();
  scope_ = scope.release();
  data_ = address_of(array);
}

HeldElements::~HeldElements() {
  if (scope_ == nullptr) {
    env_->ReleasePrimitiveArrayCritical(static_cast<jarray>(array_), data_, 0);
  } else {
    env_->CallVoidMethod(scope_, members().release);
    env_->ExceptionCheck();
    env_->DeleteLocalRef(scope_);
  }
}

}  // namespace landspout::bridge
