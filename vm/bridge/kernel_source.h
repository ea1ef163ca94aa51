// The back ends' emitters, for `landspout-opt`, which thus needs no LLVM of its own.
#pragma once
#include <string>

namespace landspout::ir {
class Function;
}

namespace landspout::bridge {

struct SourceQuery {
  const ir::Function& kernel;
  std::string language;  ///< `ptx`, `opencl`, `opencl-intel` or `spirv`.

  std::string source;  ///< For a recent GPU. Empty for another language, or with an error.
  std::string error;
};

extern "C" void landspout_emit_kernel(SourceQuery& query);

}  // namespace landspout::bridge
