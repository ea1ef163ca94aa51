#include "vm/bridge/kernel_source.h"

#include <exception>

#include "backends/cuda/ptx.h"
#include "backends/levelzero/spirv.h"
#include "backends/opencl/source.h"

namespace landspout::bridge {
namespace {

std::string emit(const std::string& language, const ir::Function& kernel) {
  if (language == "ptx") return backends::cuda::emit_ptx(kernel, {});
  const backends::Capabilities nvidia{.compilers = backends::kNvidiaOpenCl | backends::nvidia_assembler(90)};
  const backends::Capabilities intel{.compilers = backends::kIntelGpu};
  if (language == "opencl") return backends::opencl::emit_source(kernel, {nvidia, 90});
  if (language == "opencl-intel") return backends::opencl::emit_source(kernel, {intel});
  if (language == "spirv") return backends::levelzero::emit_spirv(kernel, intel).code;
  return {};
}

}  // namespace

void landspout_emit_kernel(SourceQuery& query) {
  try {
    query.source = emit(query.language, query.kernel);
  } catch (const std::exception& error) {
    query.error = error.what();
  }
}

}  // namespace landspout::bridge
