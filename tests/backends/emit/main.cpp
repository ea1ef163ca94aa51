// Prints the code of an IR module's kernels for a recent GPU, without needing one.
#include <iostream>
#include <sstream>

#include "backends/cuda/ptx.h"
#include "backends/levelzero/spirv.h"
#include "backends/opencl/source.h"
#include "ir/text.h"
#include "ir/verifier.h"

namespace {

using namespace landspout;

std::string emit(const std::string& language, const ir::Function& kernel) {
  if (language == "ptx") return backends::cuda::emit_ptx(kernel, {});
  if (language == "opencl") return backends::opencl::emit_source(kernel, {.nvidia_architecture = 90});
  if (language == "spirv") return backends::levelzero::emit_spirv(kernel, {}).code;
  throw std::runtime_error("unknown language " + language);
}

}  // namespace

int main(int count, char** arguments) try {
  if (count < 2) throw std::runtime_error("usage: emit_kernels ptx|opencl|spirv [KERNEL] < FILE.ir");
  std::ostringstream text;
  text << std::cin.rdbuf();
  const ir::Module module = ir::parse(text.str());
  ir::verify(module);
  for (const auto& function : module.functions) {
    if (function->is_kernel && (count == 2 || function->name == arguments[2]))
      std::cout << emit(arguments[1], *function);
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
