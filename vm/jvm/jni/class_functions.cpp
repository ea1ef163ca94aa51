#include <fmt/core.h>

#include "vm/jvm/classes/define.h"
#include "vm/jvm/classes/loader.h"
#include "vm/jvm/classes/modules.h"
#include "vm/jvm/jni/adapter.h"
#include "vm/jvm/jni/native_call.h"
#include "vm/jvm/runtime/calls.h"
#include "vm/jvm/runtime/reflected.h"
#include "vm/jvm/threads/frames.h"

namespace landspout::jvm {
namespace {

constinit KnownMethod system_loader{"java/lang/ClassLoader", "getSystemClassLoader", "()Ljava/lang/ClassLoader;"};
constinit KnownMethod library_requester{"jdk/internal/loader/NativeLibraries", "getFromClass", "()Ljava/lang/Class;"};

/// That of the running native method's class, or in JNI_OnLoad that of the class which loads the library.
Loader& context_loader() {
  const Method* method = FrameWalker(Thread::current()).next().method;
  if (!method) return Loader::of(system_loader.call<Object*>());
  if (method->owner->name != "jdk/internal/loader/NativeLibraries") return *method->owner->loader;
  return *class_of_mirror(library_requester.call<Object*>())->loader;
}

Method* find_method(Class& klass, const char* name, const char* descriptor, bool is_static) {
  Method* method = lookup_method(initialize(klass), name, descriptor);
  if (!method || method->is_static() != is_static) {
    raise("java/lang/NoSuchMethodError",
          fmt::format("{}{}.{}{}", is_static ? "static " : "", klass.descriptor(), name, descriptor));
  }
  return method;
}

Field* find_field(Class& klass, const char* name, const char* descriptor, bool is_static) {
  Field* field = lookup_field(initialize(klass), name, descriptor);
  if (!field || field->is_static() != is_static)
    raise("java/lang/NoSuchFieldError", fmt::format("{}.{} {}", klass.java_name(), name, descriptor));
  return field;
}

jint register_natives(Class& klass, std::span<const JNINativeMethod> natives) {
  for (const JNINativeMethod& native : natives) {
    Method* method = lookup_method(klass, native.name, native.signature);
    if (!method || !method->is(classfile::kNative)) {
      raise("java/lang/NoSuchMethodError",
            fmt::format("Method {}.{}{} is not declared as native", klass.java_name(), native.name, native.signature));
    }
    if (!method->is_builtin) method->native_code = native.fnPtr;
  }
  return JNI_OK;
}

jint unregister_natives(Class& klass) {
  for (Method& method : klass.methods) {
    if (!method.is_builtin) method.native_code = nullptr;
  }
  return JNI_OK;
}

template <typename T>
T* with_owner_initialized(T& member) {
  initialize(*member.owner);
  return &member;
}

}  // namespace

void add_class_functions(JniTable& table) {
  using Text = const char*;
  define(table.DefineClass, [](Text name, Object* loader, const jbyte* bytes, jsize length) {
    return &define_class({&Loader::of(loader),
                          name ? name : "",
                          {reinterpret_cast<const uint8_t*>(bytes), static_cast<size_t>(length)}});
  });
  define(table.FindClass, [](Text name) { return &initialize(context_loader().load(name)); });
  define(table.GetSuperclass, [](Class& klass) { return klass.is_interface() ? nullptr : klass.super; });
  define(table.IsAssignableFrom, [](Class& sub, Class& super) { return sub.is_subtype_of(super); });
  define(table.GetModule, [](Class& klass) { return module_of(klass); });
  define(table.GetMethodID, [](Class& klass, Text name, Text type) { return find_method(klass, name, type, false); });
  define(table.GetStaticMethodID,
         [](Class& klass, Text name, Text type) { return find_method(klass, name, type, true); });
  define(table.GetFieldID, [](Class& klass, Text name, Text type) { return find_field(klass, name, type, false); });
  define(table.GetStaticFieldID,
         [](Class& klass, Text name, Text type) { return find_field(klass, name, type, true); });
  define(table.FromReflectedMethod, [](Object* method) { return with_owner_initialized(reflected_method(method)); });
  define(table.FromReflectedField, [](Object* field) { return with_owner_initialized(reflected_field(field)); });
  define(table.ToReflectedMethod, [](Class&, Method& method, bool) { return reflect(method); });
  define(table.ToReflectedField, [](Class&, Field& field, bool) { return reflect(field); });
  define<JNI_ERR>(table.RegisterNatives, [](Class& klass, const JNINativeMethod* natives, jint count) {
    return register_natives(klass, {natives, static_cast<size_t>(count)});
  });
  define(table.UnregisterNatives, [](Class& klass) { return unregister_natives(klass); });
}

}  // namespace landspout::jvm
