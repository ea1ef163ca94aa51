// Decides what to compile, and compiles it on a thread of its own, hottest first. See docs/internals/jit.md.
#pragma once

#include "vm/jvm/jit/code.h"

namespace landspout::jvm::jit {

/// Starts listening to the interpreter. The thread and the compiler's library wait until something is hot.
void start();

/// Waits for the compilation in progress and starts no other, so that exit() may destroy LLVM's globals.
void stop();

/// Frees the code of a class that is being unloaded.
void forget(const Class& klass);

/// For quick code that keeps leaving steps to the interpreter, which has learnt more meanwhile.
void renew_quick_code(Method& method);

/// Code that keeps guessing wrong is compiled again.
void note_side_exit(Code& code, const InlinedPosition& position, Guess guess);

bool was_wrong(Guess guess);

}  // namespace landspout::jvm::jit
