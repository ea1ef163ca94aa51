// What emitters and drivers both need to know about a kernel.
#pragma once
#include <string>
#include <string_view>

#include "ir/graph.h"

namespace landspout::backends {

/// `name` with an underscore for each character that is not an ASCII letter or digit, cut to a modest length.
std::string identifier_from(std::string_view name);

/// The kernel's name in generated code: an identifier that no kernel language reserves.
std::string entry_name(const ir::Function& kernel);

/// The size of a constant Alloc, rounded up so that the next one is aligned for the widest access.
size_t allocated_bytes(const ir::Node& alloc);
size_t local_memory_bytes(const ir::Function& kernel);

/// The format of a Print for OpenCL's printf, whose `long` has 64 bits and which knows no `ll`.
std::string opencl_format(const ir::Node& print);

struct Parameter {
  enum class Kind : uint8_t { Scalar, GlobalBuffer, LocalBuffer };
  Kind kind;
  size_t bytes;  ///< Of a scalar, where a Bool takes 4; of a pointer; or of the local memory.
};

/// What a launch needs to know.
struct Signature {
  std::vector<Parameter> parameters;
  std::array<int, 3> group_size;
  bool prints;
};
Signature signature_of(const ir::Function& kernel);

}  // namespace landspout::backends
