// The quick compiler turns the interpreter's steps into machine code, one by one, in some microseconds. That code has
// the interpreter's frame and keeps its profile, so it can hand any step to the interpreter by a jump. It does so with
// whatever has not happened yet, and with whatever throws.
#pragma once

#include <forward_list>
#include <memory>

#include "vm/jvm/interpreter/translation.h"

namespace landspout::jvm::jit {

/// Steps that have no machine code, each with a return after it.
using LoneSteps = std::forward_list<std::array<Step, 2>>;

/// One thread at a time may create these. Each stays as long as its class.
class QuickCode {
 public:
  /// Compiles what has run so far of a translated method. The interpreter enters the code at the head of each loop.
  /// The code lets it take one in `period` calls and iterations, and so tell the Compiler of them.
  QuickCode(Method& method, uint32_t period);
  QuickCode(const QuickCode&) = delete;
  QuickCode& operator=(const QuickCode&) = delete;

  /// Null if the method is too long, or the system gives no memory for code.
  Entry entry() const { return reinterpret_cast<Entry>(memory_.get()); }

 private:
  std::shared_ptr<uint8_t> memory_;
  LoneSteps lone_steps_;
};

}  // namespace landspout::jvm::jit
