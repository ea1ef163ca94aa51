#pragma once

namespace llvm {
class Module;
}

namespace landspout::backends {

/// Rewrites what LLVM's instruction selection for x86 would get wrong. It runs after the optimizer, which would bring
/// the same forms back.
void avoid_x86_miscompiles(llvm::Module& module);

}  // namespace landspout::backends
