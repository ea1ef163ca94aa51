#include "vm/bridge/class_reader.h"

#include <fmt/format.h>

#include <algorithm>

#include "classfile/descriptor.h"

namespace landspout::bridge {
namespace {

using frontend::HostError;

/// An array that JVMTI allocates.
template <class T>
class Owned {
 public:
  explicit Owned(jvmtiEnv& tools) : tools_(tools) {}
  Owned(const Owned&) = delete;
  Owned& operator=(const Owned&) = delete;
  ~Owned() {
    if (data != nullptr) tools_.Deallocate(reinterpret_cast<unsigned char*>(data));
  }
  std::span<const T> items() const { return {data, static_cast<size_t>(count)}; }

  T* data = nullptr;
  jint count = 0;

 private:
  jvmtiEnv& tools_;
};

void require(jvmtiError error, const JavaClass& type) {
  if (error == JVMTI_ERROR_NONE) return;
  throw HostError(fmt::format("the JVM cannot describe {} (JVMTI error {})", classfile::dotted_name(type.name),
                              static_cast<int>(error)));
}

std::vector<classfile::Method> loaded_methods(jvmtiEnv& tools, const JavaClass& type) {
  Owned<jmethodID> ids(tools);
  const jvmtiError error = tools.GetClassMethods(type.get(), &ids.count, &ids.data);
  if (error != JVMTI_ERROR_CLASS_NOT_PREPARED) require(error, type);
  std::vector<classfile::Method> methods;
  for (jmethodID id : ids.items()) {
    Owned<char> name(tools);
    Owned<char> descriptor(tools);
    jint access = 0;
    require(tools.GetMethodName(id, &name.data, &descriptor.data, nullptr), type);
    require(tools.GetMethodModifiers(id, &access), type);
    classfile::Method& method = methods.emplace_back();
    method.name = name.data;
    method.descriptor = descriptor.data;
    method.access = static_cast<uint16_t>(access);
    if (method.is(classfile::kAbstract) || method.is(classfile::kNative)) continue;
    Owned<unsigned char> code(tools);
    jint max_locals = 0;
    require(tools.GetBytecodes(id, &code.count, &code.data), type);
    require(tools.GetMaxLocals(id, &max_locals), type);
    // JVMTI does not tell the stack's depth, but no instruction pushes more than two slots.
    method.code = {.max_stack = static_cast<uint16_t>(std::min(2 * code.count, jint{UINT16_MAX})),
                   .max_locals = static_cast<uint16_t>(max_locals),
                   .bytecode = {code.items().begin(), code.items().end()}};
  }
  return methods;
}

classfile::ClassFile read_from_jvm(jvmtiEnv& tools, const JavaClass& type) {
  // JVMTI gives no exception handlers. The classes that the JVM makes for lambdas have none.
  if (type.name.find("$$Lambda") == std::string::npos) {
    throw HostError(fmt::format("{} is a hidden class, so it has no file", classfile::dotted_name(type.name)));
  }
  classfile::ClassFile file;
  file.name = type.name;
  file.access = classfile::kFinal | classfile::kSynthetic;
  file.super_name = type.super->name;
  for (const frontend::Class* each : type.interfaces) file.interfaces.push_back(each->name);
  Owned<unsigned char> pool(tools);
  jint entries = 0;
  require(tools.GetConstantPool(type.get(), &entries, &pool.count, &pool.data), type);
  file.pool = classfile::ConstantPool::parse(pool.items(), entries);
  file.fields = loaded_fields(tools, type);
  file.methods = loaded_methods(tools, type);
  return file;
}

/// The file may have been rebuilt since the class was loaded, or an agent may have changed the class.
void compare_with_jvm(jvmtiEnv& tools, const JavaClass& type, const classfile::ClassFile& file) {
  const std::vector<classfile::Method> methods = loaded_methods(tools, type);
  // JaCoCo's probes count coverage and change no result.
  if (std::ranges::count(methods, "$jacocoInit", &classfile::Method::name) > 0) return;
  for (const classfile::Method& loaded : methods) {
    const classfile::Method* stored = file.find_method(loaded.name, loaded.descriptor);
    if (stored == nullptr || !loaded.code || (stored->code && stored->code->bytecode == loaded.code->bytecode))
      continue;
    throw HostError(
        fmt::format("the running code of {}.{} differs from its class file: it was rebuilt, or an agent changed it",
                    classfile::dotted_name(type.name), loaded.name));
  }
}

}  // namespace

std::vector<classfile::Field> loaded_fields(jvmtiEnv& tools, const JavaClass& type) {
  Owned<jfieldID> ids(tools);
  if (type.name[0] != '[') require(tools.GetClassFields(type.get(), &ids.count, &ids.data), type);
  std::vector<classfile::Field> fields;
  for (jfieldID id : ids.items()) {
    Owned<char> name(tools);
    Owned<char> descriptor(tools);
    jint access = 0;
    require(tools.GetFieldName(type.get(), id, &name.data, &descriptor.data, nullptr), type);
    require(tools.GetFieldModifiers(type.get(), id, &access), type);
    classfile::Field& field = fields.emplace_back();
    field.name = name.data;
    field.descriptor = descriptor.data;
    field.access = static_cast<uint16_t>(access);
  }
  return fields;
}

classfile::ClassFile read_class(jvmtiEnv& tools, const JavaClass& type) {
  if (type.is_hidden) return read_from_jvm(tools, type);
  static const StaticMethod class_bytes(kUpcalls, "classBytes", "(Ljava/lang/Class;I)[B");
  const std::string failure = "cannot read the class file of " + classfile::dotted_name(type.name);
  std::string bytes;
  as_host_call(failure, [&] {
    const Local<jbyteArray> array =
        class_bytes.call_object<jbyteArray>(type.get(), jint{classfile::kMostClassBytes + 1});
    if (array.get() == nullptr) throw HostError(failure + ": its class loader has none");
    bytes = bytes_of(array.get());
  });
  classfile::ClassFile file =
      classfile::parse_class_file({reinterpret_cast<const uint8_t*>(bytes.data()), bytes.size()});
  if (!type.name.starts_with("java/") && !type.name.starts_with("jdk/")) compare_with_jvm(tools, type, file);
  return file;
}

}  // namespace landspout::bridge
