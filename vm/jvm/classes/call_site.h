// What one invoke instruction calls, and which receivers it has seen.
#pragma once

#include "vm/jvm/classes/class.h"

namespace landspout::jvm {

enum class CallKind : uint8_t {
  Unlinked,
  Static,     // `target`, once its class is initialized.
  Direct,     // `target`, after a null check of the receiver.
  Virtual,    // The receiver's method at target's vtable_index.
  Interface,  // select_method() of the receiver and `target`.
  Handle,     // Like Dynamic, after a null check of the receiver: MethodHandle.invoke() and its kin.
  Dynamic,    // The static `target`, with `appendix` as a further argument if it is not null.
};

/// Any thread may read a site: once `kind` is not Unlinked, `target` and `appendix` stay.
struct CallSite {
  std::atomic<CallKind> kind = CallKind::Unlinked;
  std::atomic<bool> has_more_receivers = false;
  std::atomic<bool> has_more_targets = false;
  uint16_t bci = 0;
  std::atomic<uint32_t> count = 0;  // Of the interpreter's calls. Threads race, so some can be lost.
  Method* target = nullptr;
  Object* appendix = nullptr;
  Object* failure = nullptr;                       // What linking has raised.
  std::array<std::atomic<Class*>, 2> receivers{};  // The first two classes seen by a Virtual or Interface call.
  std::atomic<Method*> first_target = nullptr;     // The first method that it has reached, if that outlives the caller.

  bool knows_target(const Method* method) const {
    return first_target.load(std::memory_order_relaxed) == method || has_more_targets.load(std::memory_order_relaxed);
  }
  void note_target(Method* method, const Class& caller) {
    Method* seen = nullptr;
    if (!outlives(*method->owner, caller) || !first_target.compare_exchange_strong(seen, method))
      if (seen != method) has_more_targets = true;
  }

  bool knows_receiver(const Class* klass) const {
    return receivers[0].load(std::memory_order_relaxed) == klass ||
           has_more_receivers.load(std::memory_order_relaxed) || receivers[1].load(std::memory_order_relaxed) == klass;
  }
  void note_receiver(Class* klass, const Class& caller);
};

/// Does nothing if the site is linked. May run Java code, but initializes no class.
void link_call_site(Method& caller, CallSite& site);

}  // namespace landspout::jvm
