#pragma once

namespace llvm {
class Module;
}

namespace landspout::backends::cuda {

/// Rewrites what LLVM's instruction selection or NVIDIA's assembler would get wrong. It runs after the optimizer, which
/// would bring the same forms back.
void avoid_miscompiles(llvm::Module& module, int architecture);

}  // namespace landspout::backends::cuda
