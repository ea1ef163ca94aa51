#pragma once
#include <string>

namespace llvm {
class Module;
}

namespace landspout::backends::cuda {

/// Rewrites what LLVM's instruction selection or NVIDIA's assembler would get wrong. It runs after the optimizer, which
/// would bring the same forms back. backends/nvidia.h lists the faults that OpenCL meets too.
void avoid_miscompiles(llvm::Module& module, int architecture);

/// Chooses -0.0 as bits. It works on the text, because code generation itself makes such choices.
void keep_negative_zeros(std::string& ptx);

}  // namespace landspout::backends::cuda
