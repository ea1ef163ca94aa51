#include "vm/jvm/jit/runtime.h"

#include "vm/jvm/classes/loader.h"
#include "vm/jvm/classes/lookup.h"
#include "vm/jvm/heap/heap.h"
#include "vm/jvm/jit/code_memory.h"
#include "vm/jvm/jit/jit.h"
#include "vm/jvm/jit/side_exit.h"
#include "vm/jvm/runtime/exceptions.h"
#include "vm/jvm/threads/monitor.h"

namespace landspout::jvm::jit {
namespace {

void keep_alive(Code& code, const void* pointer) {
  if (code.kept.insert(pointer).second) code.method->owner->lifetime.keep(pointer);
}

/// On failure the interpreter tries again, and throws.
Object* allocate(Class& klass, int32_t length) {
  try {
    return klass.is_array() ? new_array(klass, length) : new_instance(klass);
  } catch (const PendingException&) {
    Thread::current().exception = nullptr;
    return nullptr;
  }
}

}  // namespace

const Runtime& runtime() {
  static Class class_of_null(/*can_unload=*/false);
  static const Object kNullStandIn{.klass = &class_of_null, .lock = 0, .length = 0};
  static const Runtime kRuntime{
      .call_site = find_call_site,
      .branch_profile = branch_profile,
      .loaded_boot_class = [](std::string_view name) { return Loader::boot().find_loaded(name); },
      .primitive_array_class = [](BasicType element) { return primitive_class(element).array_class.load(); },
      .is_trusted_final = [](const Field& field) { return field.is_trusted_final(); },
      .keep_alive = keep_alive,
      .linker_offsets = linker_offsets,
      .allocate_code = allocate_code,
      .was_wrong = was_wrong,
      .null_stand_in = &kNullStandIn,
      .is_subtype = [](const Class& klass, const Class& super) { return klass.is_subtype_of(super); },
      .select = selected_or_null,
      .interpret = interpret,
      .allocate = allocate,
      .enter_monitor = enter_monitor_slowly,
      .exit_monitor = exit_monitor_slowly,
      .leave = leave_compiled_code,
  };
  return kRuntime;
}

}  // namespace landspout::jvm::jit
