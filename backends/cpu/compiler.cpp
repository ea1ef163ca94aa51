#include "backends/cpu/compiler.h"

#include <fmt/format.h>

#include <llvm/Target/TargetMachine.h>

#include "backends/cpu/cpu_target.h"
#include "backends/llvm/lowering.h"
#include "ir/clone.h"
#include "ir/passes/scalar/simplify.h"
#include "ir/transform/idle_blocks.h"
#include "ir/walk.h"

namespace landspout::backends::cpu {
namespace {

// Kernels arrive inlined, vectorized and mostly optimized, so a fraction of LLVM's usual pipeline is enough.
constexpr std::string_view kPipeline =
    "function(sroa,early-cse,simplifycfg,instcombine<no-verify-fixpoint>,"
    "loop-mssa(loop-rotate,licm),loop(indvars,loop-deletion,loop-unroll-full),sroa,early-cse<memssa>,"
    "instcombine<no-verify-fixpoint>,loop-mssa(licm),{}loop-unroll<O2;no-runtime;no-partial>,adce,simplifycfg)";

// LLVM's time grows faster than the number of branches and loops, so past these it does less.
constexpr size_t kMostStructuresInVectors = 600;
constexpr size_t kMostStructuresOptimized = 1500;
constexpr size_t kMostLoopsOptimized = 400;
constexpr std::string_view kShortPipeline = "function(sroa,early-cse)";

}  // namespace

int vector_bytes_of(const Compilation::Machine& machine) {
  const auto has = [&](const std::string& feature) {
    return (machine.features + ",").find("+" + feature + ",") != std::string::npos;
  };
  return has("avx512vl") ? 64 : has("avx2") && has("fma") ? 32 : 16;
}

Binary compile(const ir::Function& source, const Compilation::Machine& machine) {
  ir::Module own;
  ir::Function& kernel = ir::clone_into(own, source);
  if (ir::expand_idle_loops(kernel, vector_bytes_of(machine) / 4)) ir::simplify(kernel);
  Compilation compilation(machine);
  const size_t structures =
      ir::collect_if(kernel.body(), [](const ir::Node* node) { return !node->regions().empty(); }).size();
  const size_t loops = ir::collect_if(kernel.body(), [](const ir::Node* node) { return ir::is_loop(node->op); }).size();
  const bool is_huge = structures > kMostStructuresOptimized || loops > kMostLoopsOptimized;
  if (is_huge) compilation.machine().setOptLevel(llvm::CodeGenOptLevel::None);
  CpuTarget target(vector_bytes_of(machine), !is_huge && structures <= kMostStructuresInVectors);
  Lowering(kernel, compilation.module(), target).run();
  target.publish_scratch_size(compilation.module());
  // In serial code, LLVM's packing of scalars sends carried values through vector registers, which each step waits for.
  const bool packs =
      ir::any_within(kernel.body(), [](const ir::Node* node) { return node->attributes.loop == ir::LoopKind::Lanes; });
  compilation.optimize(is_huge ? std::string(kShortPipeline) : fmt::format(kPipeline, packs ? "slp-vectorizer," : ""));
  std::string listing = compilation.listing();
  return {.code = compilation.emit(Compilation::Output::Object), .listing = std::move(listing)};
}

}  // namespace landspout::backends::cpu
