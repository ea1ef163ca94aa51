#include "backends/cpu/compiler.h"

#include "backends/cpu/cpu_target.h"
#include "backends/llvm/lowering.h"

namespace landspout::backends::cpu {
namespace {

// Kernels arrive inlined, vectorized and mostly optimized, so a fraction of LLVM's usual pipeline is enough.
constexpr std::string_view kPipeline =
    "function(sroa,early-cse,simplifycfg,instcombine<no-verify-fixpoint>,"
    "loop-mssa(loop-rotate,licm),loop(indvars,loop-deletion,loop-unroll-full),sroa,early-cse<memssa>,"
    "instcombine<no-verify-fixpoint>,loop-mssa(licm),loop-unroll<O2;no-runtime;no-partial>,adce,simplifycfg)";

}  // namespace

int vector_bytes_of(const Compilation::Machine& machine) {
  const auto has = [&](const std::string& feature) {
    return (machine.features + ",").find("+" + feature + ",") != std::string::npos;
  };
  return has("avx512vl") ? 64 : has("avx2") && has("fma") ? 32 : 16;
}

Binary compile(const ir::Function& kernel, const Compilation::Machine& machine) {
  Compilation compilation(machine);
  CpuTarget target(vector_bytes_of(machine));
  Lowering(kernel, compilation.module(), target).run();
  target.publish_scratch_size(compilation.module());
  compilation.optimize(kPipeline);
  std::string listing = compilation.listing();
  return {.code = compilation.emit(Compilation::Output::Object), .listing = std::move(listing)};
}

}  // namespace landspout::backends::cpu
