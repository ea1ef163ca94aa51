// Java exceptions in the VM's C++ code. Raising one stores it in Thread::exception and unwinds the C++ stack with
// PendingException, up to the leave_pending() at the border to interpreted, compiled or native code.
#pragma once

#include <string>
#include <string_view>
#include <utility>

#include "vm/jvm/classes/known.h"
#include "vm/jvm/threads/thread.h"

namespace landspout::jvm {

struct PendingException {};

[[noreturn]] void raise(Object* throwable);
[[noreturn]] void raise(const char* class_name);
[[noreturn]] void raise(const char* class_name, std::string_view message, Object* cause = nullptr);

[[noreturn]] void raise_null_pointer();
[[noreturn]] void raise_division_by_zero();
[[noreturn]] void raise_index_out_of_bounds(int32_t index, int32_t length);
[[noreturn]] void raise_class_cast(const Class& actual, const Class& target);
[[noreturn]] void raise_array_store(const Class& value_class);

/// These two run no Java code.
[[noreturn]] void raise_stack_overflow();
[[noreturn]] void raise_out_of_memory();
void prepare_resource_errors();

/// Names the feature and `--hotspot`.
std::string unsupported_message(std::string_view feature);
/// Raises UnsupportedOperationException with that message.
[[noreturn]] void raise_unsupported(std::string_view feature);

/// Prints that message and ends the process.
[[noreturn]] void exit_unsupported(std::string_view feature);

/// For faults of the VM itself.
[[noreturn]] void fatal(std::string_view problem);

/// `message` may be null.
Object* new_throwable(Class& klass, Object* message);

/// Class and message, found without running Java code.
std::string describe_throwable(Object* throwable);

template <typename T>
T* non_null(T* pointer) {
  if (!pointer) raise_null_pointer();
  return pointer;
}

template <typename T>
T* or_out_of_memory(T* memory) {
  if (!memory) raise_out_of_memory();
  return memory;
}

/// Returns false if `action` raised an exception, which then is still in Thread::exception.
template <typename Action>
[[gnu::noinline]] bool leave_pending(const Action& action) noexcept {
  try {
    action();
    return true;
  } catch (const PendingException&) {
    return false;
  }
}

/// Returns the exception of that class which `action` raised, or null. Others pass.
template <typename Action>
Object* catch_java(KnownClass& klass, const Action& action) {
  if (leave_pending(action)) return nullptr;
  Object* thrown = std::exchange(Thread::current().exception, nullptr);
  if (!klass.has_instance(thrown)) raise(thrown);
  return thrown;
}

}  // namespace landspout::jvm
