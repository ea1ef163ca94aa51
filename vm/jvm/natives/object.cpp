// Object, String and the reference classes.
#include "vm/jvm/heap/heap.h"
#include "vm/jvm/heap/references.h"
#include "vm/jvm/natives/builtins.h"
#include "vm/jvm/runtime/interning.h"
#include "vm/jvm/threads/monitor.h"

namespace landspout::jvm {
namespace {

Object* clone(Object* self) {
  if (!self->klass->is_array() && !is_instance(self, *known::cloneable))
    raise("java/lang/CloneNotSupportedException", self->klass->java_name());
  return shallow_copy(self);
}

void wait(Object* self, int64_t millis) {
  if (millis < 0) raise("java/lang/IllegalArgumentException", "timeout value is negative");
  wait_on_monitor(self, millis);
}

}  // namespace

void add_object_builtins() {
  Builtins("java/lang/Object")
      .add("getClass", [](Object* self) noexcept { return self->klass; })
      .add("hashCode", identity_hash)
      .add("clone", clone)
      .add("wait0", wait)
      .add("notify", [](Object* self) { notify_monitor(self, false); })
      .add("notifyAll", [](Object* self) { notify_monitor(self, true); });
  Builtins("java/lang/String").add("intern", intern_weakly);
  for (const char* name : {"java/lang/ref/Reference", "java/lang/ref/PhantomReference"}) {
    Builtins(name)
        .add("refersTo0", [](Object* self, Object* other) noexcept { return referent_of(self) == other; })
        .add("clear0", [](Object* self) noexcept { referent_of(self) = nullptr; });
  }
  Builtins("java/lang/ref/Reference")
      .add("getAndClearReferencePendingList", take_pending_references)
      .add("hasReferencePendingList", has_pending_references)
      .add("waitForReferencePendingList", wait_for_pending_references);
  Builtins("java/lang/ref/Finalizer").ignore({"isFinalizationEnabled"});
}

}  // namespace landspout::jvm
