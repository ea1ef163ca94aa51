// The statements by which work-items reach memory and each other.
#pragma once
#include "backends/opencl/writer.h"

namespace landspout::backends::opencl {

void emit_load(Writer& writer, const ir::Node& load);
void emit_store(Writer& writer, const ir::Node& store);
/// An Atomic or a CompareAndSwap.
void emit_atomic(Writer& writer, const ir::Node& atomic);
void emit_fence(Writer& writer);
void emit_shuffle(Writer& writer, const ir::Node& shuffle);
void emit_matrix_multiply(Writer& writer, const ir::Node& product);

}  // namespace landspout::backends::opencl
