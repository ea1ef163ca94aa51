// From bytecode to machine code: the one function that the VM calls in this library.
#include <llvm/IR/Module.h>

#include <cstdio>

#include "backends/llvm/codegen.h"
#include "ir/error.h"
#include "ir/passes/pipeline.h"
#include "ir/walk.h"
#include "vm/jvm/jit/compiler/host_target.h"
#include "vm/jvm/jit/compiler/install.h"
#include "vm/jvm/jit/compiler/keep_bases.h"
#include "vm/jvm/jit/compiler/translator.h"
#include "vm/jvm/runtime/exceptions.h"

namespace landspout::jvm::jit {
namespace {

constexpr const char* kFunctionName = "java_method";

/// After so many translations that each found more escaping objects, none is virtual.
constexpr int kMaxTranslations = 6;

/// A side exit builds the interpreter's frames without asking for room; see kStackReserve.
constexpr int kMaxFrameSlots = 1000;

/// Several of LLVM's passes take quadratic time, and the process cannot end while they run.
constexpr size_t kMaxBytecodes = 8000;
constexpr size_t kMaxExitsForLoopPasses = 200;

// The IR arrives inlined and without its redundant loads and checks. What is left for LLVM is mostly in loops.
constexpr std::string_view kPlainPasses = "early-cse,simplifycfg,instcombine<no-verify-fixpoint>";
constexpr std::string_view kLoopPasses = ",loop-mssa(loop-rotate,licm),loop(indvars),early-cse<memssa>";
constexpr std::string_view kCountedLoopPasses =
    ",loop(loop-deletion,loop-unroll-full),instcombine<no-verify-fixpoint>,loop-vectorize,"
    "instcombine<no-verify-fixpoint>,simplifycfg,loop-mssa(licm)";

[[clang::no_destroy]] std::optional<backends::Compilation> current_compilation;

/// Gives nothing if it has found more objects that escape.
std::optional<ir::Module> try_translating(Context& context) {
  context.layouts.clear();
  context.code.positions.clear();
  ir::Module module;
  if (!Translator(context, module.add(kFunctionName)).run()) return std::nullopt;
  for (ir::Node* loop : ir::collect(module.entry().body(), Op::Loop)) loop->attributes.loop = ir::LoopKind::Sequential;
  return module;
}

ir::Module translate(Context& context) {
  for (int attempt = 0; attempt < kMaxTranslations; ++attempt) {
    try {
      if (std::optional<ir::Module> module = try_translating(context)) return std::move(*module);
    } catch (const ir::Unsupported&) {
      break;  // Perhaps a loop chains ever more virtual objects.
    }
  }
  context.replaces_objects = false;
  return try_translating(context).value();
}

std::string passes_for(const ir::Function& function, size_t exit_count) {
  const bool counts = ir::contains(function.body(), Op::For);
  std::string passes(kPlainPasses);
  if (exit_count <= kMaxExitsForLoopPasses && (counts || ir::contains(function.body(), Op::Loop))) {
    passes += kLoopPasses;
    if (counts) passes += kCountedLoopPasses;
  }
  return "function(" + passes + ")";
}

/// Setting LLVM up costs as much as a small method does, but its context only ever grows. One thread compiles.
backends::Compilation& empty_compilation() {
  constexpr int kMethodsPerContext = 64;
  static int count = 0;
  if (count++ % kMethodsPerContext == 0 || !current_compilation)
    current_compilation.emplace(backends::Compilation::Machine::host());
  if (llvm::Function* previous = current_compilation->module().getFunction(kFunctionName)) previous->eraseFromParent();
  return *current_compilation;
}

Entry compile(const Runtime& runtime, Code& code) {
  const classfile::Code& bytecode = *code.method->code();
  if (bytecode.max_locals + bytecode.max_stack > kMaxFrameSlots) throw std::length_error("it has too many locals");
  if (bytecode.bytecode.size() > kMaxBytecodes) throw std::length_error("it is too long");
  Context context{.runtime = runtime, .code = code};
  const ir::Module optimized = ir::optimize_for_host(translate(context));

  backends::Compilation& compilation = empty_compilation();
  HostTarget target(runtime, code, context.layouts);
  llvm::Function* function = backends::Lowering(optimized.entry(), compilation.module(), target).run();
  compilation.optimize(passes_for(optimized.entry(), code.exits.size()));
  keep_bases_alive(*function);
  if (ir::is_dumping()) std::fputs(compilation.listing().c_str(), stderr);
  const std::string object = compilation.emit(backends::Compilation::Output::Object);
  code.memory = install(runtime, object, kFunctionName);
  return reinterpret_cast<Entry>(code.memory.get());
}

}  // namespace

extern "C" [[gnu::visibility("default")]] void landspout_compile_method(const Runtime& runtime, Code& code,
                                                                        std::string& problem) {
  try {
    code.entry = compile(runtime, code);
  } catch (const std::exception& error) {
    problem = error.what();
    current_compilation.reset();
  } catch (const PendingException&) {
    problem = "there is no memory for its constants";
  }
}

}  // namespace landspout::jvm::jit
