// What the VM's compiler knows of a method that `--offload-calls` watches.
#pragma once

#include "vm/jvm/classes/method.h"

namespace landspout::jvm {

/// Compiled code may inline the method, and so go unseen, for calls that are sure to stay on the host.
struct Watch {
  bool is_stream = false;  // Such a call is one of a stream that is not parallel.
  /// Otherwise it has only arrays and numbers for arguments, all shorter or less than this.
  std::atomic<int32_t> short_below = 0;

  static Watch* of(const Method& method) {
    return method.code() && !method.is_builtin ? static_cast<Watch*>(method.native_code.load()) : nullptr;
  }
};

}  // namespace landspout::jvm
