#pragma once
#include "backends/opencl/writer.h"

namespace landspout::backends::opencl {

/// The value of a pure node.
std::string expression_for(Writer& writer, const ir::Node& node);

/// `a op b` for an operation that is_combiner().
std::string combination(Writer& writer, ir::Op op, ir::Type type, const std::string& a, const std::string& b);

}  // namespace landspout::backends::opencl
