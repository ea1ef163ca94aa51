// Steps that call. Operand a is the first argument, b the number of argument slots, and `pointer` the CallSite.
#include "vm/jvm/classes/call_site.h"
#include "vm/jvm/classes/initialize.h"
#include "vm/jvm/classes/lookup.h"
#include "vm/jvm/interpreter/handlers.h"

namespace landspout::jvm {
namespace {

CallSite& site_of(const Step* step) { return *static_cast<CallSite*>(step->pointer); }

HANDLER(select_interface_and_retry) {
  const auto select = [=] { select_interface_method(*object_in(slots[step->a])->klass, *site_of(step).target); };
  if (!attempt(step, slots, select)) RUN(unwind);
  GO_TO(step);
}

template <CallKind kKind>
HANDLER(invoke) {
  CallSite& site = site_of(step);
  Method* target = site.target;
  Slot* args = slots + step->a;
  site.count.store(site.count.load(std::memory_order_relaxed) + 1, std::memory_order_relaxed);
  if (kKind != CallKind::Static && kKind != CallKind::Dynamic && args[0] == 0) RUN(throw_null_pointer);
  if (kKind == CallKind::Handle || kKind == CallKind::Dynamic) args[step->b] = to_slot(site.appendix);
  if (kKind == CallKind::Virtual || kKind == CallKind::Interface) {
    Class* klass = object_in(args[0])->klass;
    if (!site.knows_receiver(klass)) [[unlikely]]
      site.note_receiver(klass, current_class(slots));
    target =
        kKind == CallKind::Virtual ? klass->vtable[target->vtable_index] : cached_interface_method(*klass, *target);
    if (kKind == CallKind::Interface && !target) RUN(select_interface_and_retry);
    if (!site.knows_target(target)) [[unlikely]]
      site.note_target(target, current_class(slots));
  }
  frame_of(slots).bci = &step->bci;
  const Slot result = target->call(thread, args);
  if (thread.exception) [[unlikely]]
    RUN(unwind);
  slots[step->result] = result;
  NEXT();
}

bool is_empty(const Method& method) {
  return method.code() && method.code()->bytecode.size() == 1 && !method.is(classfile::kSynchronized) &&
         !method.is_builtin;
}

Handler handler_for(const CallSite& site) {
  switch (site.kind) {
    case CallKind::Static: return invoke<CallKind::Static>;
    case CallKind::Direct: return is_empty(*site.target) ? invoke_empty : invoke<CallKind::Direct>;
    case CallKind::Virtual: return invoke<CallKind::Virtual>;
    case CallKind::Interface: return invoke<CallKind::Interface>;
    case CallKind::Handle: return invoke<CallKind::Handle>;
    default: return invoke<CallKind::Dynamic>;
  }
}

}  // namespace

HANDLER(invoke_empty) {
  if (slots[step->a] == 0) RUN(throw_null_pointer);
  NEXT();
}

HANDLER(link_and_invoke) {
  const auto link = [=] {
    CallSite& site = site_of(step);
    link_call_site(*frame_of(slots).method, site);
    if (site.kind != CallKind::Static || initialize(*site.target->owner).is_initialized())
      rewrite(step, handler_for(site));
  };
  RUN(attempt(step, slots, link) ? handler_for(site_of(step)) : unwind);
}

}  // namespace landspout::jvm
