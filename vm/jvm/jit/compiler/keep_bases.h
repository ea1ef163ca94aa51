#pragma once

namespace llvm {
class Function;
}

namespace landspout::jvm::jit {

/// The collector keeps an object that a register points into, but an optimized loop may hold only an address beside
/// its array. This keeps the array itself in use throughout the loop. Run it last, since it stops the vectorizer.
void keep_bases_alive(llvm::Function& function);

}  // namespace landspout::jvm::jit
