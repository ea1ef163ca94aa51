#include "vm/jvm/classes/method.h"

#include <fmt/core.h>

#include "vm/jvm/classes/class.h"
#include "vm/jvm/runtime/exceptions.h"
#include "vm/jvm/threads/monitor.h"

namespace landspout::jvm {
namespace {

Slot call_synchronized(Thread& thread, Slot* args, Method& method) {
  Object* object = method.is_static() ? method.owner->mirror : from_slot<Object*>(args[0]);
  enter_monitor(thread, object);
  const Slot result = method.body.load(std::memory_order_acquire)(thread, args, method);
  if (!exit_monitor(thread, object)) {
    thread.exception = nullptr;
    leave_pending([] { raise_not_owner(); });
  }
  return result;
}

}  // namespace

bool Field::is_trusted_final() const {
  return is(classfile::kFinal) && (is_static() || owner->is_hidden || owner->is_record());
}

bool Method::is_final() const {
  return is(classfile::kPrivate) || is(classfile::kFinal) || owner->file.is(classfile::kFinal) || is_constructor();
}

void Method::set_code(Entry code) {
  // An entry that is not the body is a wrapper around it, and stays.
  Entry unwrapped = body.exchange(code);
  entry.compare_exchange_strong(unwrapped, is(classfile::kSynchronized) ? call_synchronized : code);
}

std::string describe_method(const Class& owner, std::string_view name, std::string_view descriptor) {
  const classfile::MethodDescriptor type = classfile::parse_method_descriptor(descriptor);
  std::string parameters;
  for (const std::string_view parameter : type.parameters) {
    parameters += (parameters.empty() ? "" : ", ") + classfile::source_name(parameter);
  }
  return fmt::format("{} {}.{}({})", classfile::source_name(type.result), owner.java_name(), name, parameters);
}

std::string describe(const Method& method) { return describe_method(*method.owner, method.name, method.descriptor); }

}  // namespace landspout::jvm
