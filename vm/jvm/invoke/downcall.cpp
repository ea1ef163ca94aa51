#include "vm/jvm/invoke/downcall.h"

#include "vm/jvm/runtime/exceptions.h"

namespace landspout::jvm {

Slot link_to_native(Thread&, Slot*, Method&) {
  leave_pending([] { raise_unsupported("java.lang.foreign.Linker"); });
  return 0;
}

}  // namespace landspout::jvm
