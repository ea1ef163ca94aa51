// The interpreter, and what a compiler needs from it. A method is translated on its first call into register-style
// steps (translator.h), whose handlers jump to one another. Each Java call is a C++ call through Method::entry.
#pragma once

#include <span>

#include "vm/jvm/classes/call_site.h"

namespace landspout::jvm {

/// The Entry of every method that has bytecode and no compiled code.
Slot interpret(Thread& thread, Slot* args, Method& method);

/// Runs the rest of a method from any instruction. `state` is all its locals, followed by the operand stack before that
/// instruction; it is cleared. If Thread::exception is set, the instruction throws it instead of running. Monitors stay
/// as they are: the caller releases that of a synchronized method afterwards. The frame may lie in the stack's reserve.
Slot resume(Thread& thread, Method& method, uint32_t bci, std::span<Slot> state);

/// Is told of hot code, on the thread that runs it. It leaves no exception, of Java or of C++.
class Compiler {
 public:
  virtual ~Compiler() = default;

  /// If this calls Method::set_code(), even the current call runs the new code.
  virtual void on_calls(Method& method) = 0;

  /// May return code that finishes the method from this loop header. Its `args` are as resume()'s `state`.
  /// That code may also put another state in their place and set Thread::resume_bci: the interpreter then goes on.
  virtual Entry on_loop(Method& method, uint32_t bci, uint32_t iterations_so_far) = 0;
};

/// The compiler hears of every so many calls of a method, and iterations of a loop. Both are powers of two.
void set_compiler(Compiler& compiler, uint32_t call_period, uint32_t loop_period);

/// Null if the interpreter has never entered the method. Any thread may ask.
CallSite* find_call_site(const Method& method, uint32_t bci);

struct BranchProfile {
  bool has_jumped = false;
  bool has_fallen_through = false;
};

/// For a conditional branch. Any thread may ask.
BranchProfile branch_profile(const Method& method, uint32_t bci);

}  // namespace landspout::jvm
