#include "vm/jvm/jni/native_call.h"

#include <dlfcn.h>
#include <ffi.h>
#include <fmt/core.h>

#include "classfile/modified_utf8.h"
#include "vm/jvm/classes/loader.h"
#include "vm/jvm/heap/stack_roots.h"
#include "vm/jvm/jni/handles.h"
#include "vm/jvm/runtime/calls.h"
#include "vm/jvm/runtime/exceptions.h"
#include "vm/jvm/runtime/strings.h"
#include "vm/jvm/threads/frames.h"
#include "vm/jvm/threads/world.h"

namespace landspout::jvm {
namespace {

constinit KnownMethod find_native{"java/lang/ClassLoader", "findNative",
                                  "(Ljava/lang/ClassLoader;Ljava/lang/Class;Ljava/lang/String;Ljava/lang/String;)J"};

void* java_library;

struct NativeSignature {
  std::vector<BasicType> parameters;
  std::vector<ffi_type*> c_types;
  ffi_cif interface{.abi = FFI_DEFAULT_ABI};
};

std::string mangle(std::string_view name) {
  std::string result;
  for (const char16_t unit : classfile::decode_modified_utf8(name)) {
    const size_t escape = std::u16string_view(u"_;[").find(unit);
    if ((unit >= 'a' && unit <= 'z') || (unit >= 'A' && unit <= 'Z') || (unit >= '0' && unit <= '9')) {
      result += static_cast<char>(unit);
    } else if (unit == '/') {
      result += '_';
    } else {
      result += escape == std::u16string_view::npos ? fmt::format("_0{:04x}", static_cast<int>(unit))
                                                    : fmt::format("_{}", escape + 1);
    }
  }
  return result;
}

void* find_symbol(const Method& method, const std::string& symbol) {
  const Class& owner = *method.owner;
  if (void* function = owner.loader->is_boot() ? dlsym(java_library, symbol.c_str()) : nullptr) return function;
  return find_native.call<void*>(owner.loader->object(), owner.mirror, new_string(symbol), new_string(method.name));
}

void* find_function(const Method& method) {
  const std::string short_name = "Java_" + mangle(method.owner->name) + '_' + mangle(method.name);
  if (void* function = find_symbol(method, short_name)) return function;
  const std::string_view parameters = method.descriptor.substr(1, method.descriptor.rfind(')') - 1);
  if (void* function = find_symbol(method, short_name + "__" + mangle(parameters))) return function;
  if (method.owner->loader->is_boot()) raise_unsupported("the native method " + describe(method));
  raise("java/lang/UnsatisfiedLinkError", "'" + describe(method) + "'");
}

ffi_type* c_type_of(BasicType type) {
  switch (type) {
    case BasicType::Void: return &ffi_type_void;
    case BasicType::Float: return &ffi_type_float;
    case BasicType::Double: return &ffi_type_double;
    case BasicType::Long:
    case BasicType::Reference: return &ffi_type_pointer;
    default: return &ffi_type_sint32;  // The calling convention passes narrower integers widened, as slots hold them.
  }
}

NativeSignature& signature_of(Method& method) {
  if (void* known = method.native_signature.load(std::memory_order_acquire))
    return *static_cast<NativeSignature*>(known);
  auto* signature = new NativeSignature();
  signature->c_types.push_back(&ffi_type_pointer);
  signature->c_types.push_back(&ffi_type_pointer);
  for (const std::string_view parameter : classfile::parse_method_descriptor(method.descriptor).parameters) {
    signature->parameters.push_back(classfile::basic_type(parameter));
    signature->c_types.push_back(c_type_of(signature->parameters.back()));
  }
  ffi_prep_cif(&signature->interface, FFI_DEFAULT_ABI, signature->c_types.size(), c_type_of(method.result),
               signature->c_types.data());
  method.native_signature = signature;
  return *signature;
}

Slot call_function(Thread& thread, const Slot* args, Method& method) {
  if (is_beyond_limit(thread, __builtin_frame_address(0))) raise_stack_overflow();
  if (!method.native_code) method.native_code = find_function(method);
  NativeSignature& signature = signature_of(method);
  const size_t count = signature.c_types.size();
  auto* values = static_cast<Slot*>(__builtin_alloca(count * sizeof(Slot)));
  auto** pointers = static_cast<void**>(__builtin_alloca(count * sizeof(void*)));
  for (size_t i = 0; i < count; ++i) pointers[i] = values + i;
  *values++ = to_slot(&thread);
  *values++ = to_slot(new_local(method.is_static() ? method.owner->mirror : from_slot<Object*>(*args++)));
  for (const BasicType type : signature.parameters) {
    *values++ = type == BasicType::Reference ? to_slot(new_local(from_slot<Object*>(*args))) : *args;
    args += classfile::slot_count(type);
  }
  Slot result = 0;
  const auto function = reinterpret_cast<void (*)()>(method.native_code.load());
  run_outside(thread, [&] { ffi_call(&signature.interface, function, &result, pointers); });
  if (thread.exception || method.result == BasicType::Void) return 0;
  if (method.result == BasicType::Reference) return to_slot(object_of(from_slot<jobject>(result)));
  return normalize(method.result, result);
}

}  // namespace

Slot call_native(Thread& thread, Slot* args, Method& method) {
  const NativeFrame frame(thread, method);
  const size_t outer_frames = thread.local_handles->open_frame();
  Slot result = 0;
  leave_pending([&] { result = call_function(thread, args, method); });
  thread.local_handles->close_frames(outer_frames);
  return result;
}

void forget_native_signature(Method& method) { delete static_cast<NativeSignature*>(method.native_signature.load()); }

void load_java_library(const std::string& java_home) {
  java_library = dlopen((java_home + "/lib/libjava.so").c_str(), RTLD_LAZY);
  if (!java_library) exit_unsupported(fmt::format("this JDK ({})", dlerror()));
}

}  // namespace landspout::jvm
