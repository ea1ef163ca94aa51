// Facts about NVIDIA's GPUs that both CUDA and their OpenCL driver need.
#pragma once
#include <string>

#include "ir/graph.h"

namespace landspout::backends {

/// The atomic float addition in global memory flushes subnormals to zero. With an addend of this size, a subnormal in
/// memory is lost in the rounding anyway, and the sum cannot be one.
constexpr float kSmallestAddendImmuneToFlushing = 0x1p-100F;

/// From this architecture on, the assembler merges `max(max(a, -b), c)` of ints into one instruction, and loses the
/// sign. A `prmt` that changes nothing keeps the two apart.
constexpr int kFirstWithTripleExtremes = 90;

/// DeviceTraits::matrix_formats, for an architecture such as 90 and a version of PTX such as 78.
int matrix_formats(int architecture, int ptx_version);

/// The PTX for a MatrixMultiply. Its results and then its operands are numbered from 0, after `sigil`.
std::string matrix_instruction(const ir::Node& product, char sigil);

}  // namespace landspout::backends
