#include "backends/llvm/codegen.h"

#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/CodeGen/MachineFunctionPass.h>
#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/DiagnosticPrinter.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Linker/Linker.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/Target/TargetMachine.h>
#include <llvm/TargetParser/Host.h>
#include <llvm/TargetParser/SubtargetFeature.h>
#include <llvm/Transforms/IPO/Internalize.h>

#include <mutex>

#include "backends/device.h"
#include "backends/llvm/x86_miscompiles.h"
#include "ir/error.h"

namespace landspout::backends {
namespace {

[[noreturn]] void fail(const std::string& message) {
  throw DeviceError(DeviceError::Kind::Compile, "LLVM: " + message);
}

/// Without a handler, LLVM ends the process on an error.
void record_error(const llvm::DiagnosticInfo* diagnostic, void* errors) {
  if (diagnostic->getSeverity() != llvm::DS_Error) return;
  llvm::raw_string_ostream stream(*static_cast<std::string*>(errors));
  llvm::DiagnosticPrinterRawOStream printer(stream);
  diagnostic->print(printer);
}

llvm::TargetLibraryInfoImpl no_library(const llvm::Triple& triple) {
  llvm::TargetLibraryInfoImpl library(triple);
  library.disableAllFunctions();
  return library;
}

class LastPass final : public llvm::MachineFunctionPass {
 public:
  explicit LastPass(const Compilation::LastStep& step) : MachineFunctionPass(id_), step_(step) {}

  bool runOnMachineFunction(llvm::MachineFunction& function) override { return step_(function), true; }

 private:
  static inline char id_ = 0;
  const Compilation::LastStep& step_;
};

/// A target adds all its passes at once, so another can only be slipped in while it does.
class CodegenPasses final : public llvm::legacy::PassManager {
 public:
  explicit CodegenPasses(const Compilation::LastStep& last_step) : last_step_(last_step) {}

  void add(llvm::Pass* pass) override {
    if (last_step_ && pass->getPassName().ends_with("Assembly Printer")) PassManager::add(new LastPass(last_step_));
    PassManager::add(pass);
  }

 private:
  const Compilation::LastStep& last_step_;
};

Compilation::Machine detect_host() {
  std::vector<std::string> features;
  for (const auto& feature : llvm::sys::getHostCPUFeatures()) {
    features.push_back((feature.getValue() ? "+" : "-") + feature.getKey().str());
  }
  std::ranges::sort(features);
  return {llvm::sys::getProcessTriple(), llvm::sys::getHostCPUName().str(), llvm::join(features, ",")};
}

}  // namespace

void initialize_llvm() {
  static std::once_flag once;
  std::call_once(once, [] {
    llvm::InitializeNativeTarget();
    llvm::InitializeNativeTargetAsmPrinter();
    llvm::InitializeNativeTargetAsmParser();
    LLVMInitializeNVPTXTargetInfo();
    LLVMInitializeNVPTXTarget();
    LLVMInitializeNVPTXTargetMC();
    LLVMInitializeNVPTXAsmPrinter();
    LLVMInitializeSPIRVTargetInfo();
    LLVMInitializeSPIRVTarget();
    LLVMInitializeSPIRVTargetMC();
    LLVMInitializeSPIRVAsmPrinter();
  });
}

const Compilation::Machine& Compilation::Machine::host() {
  static const Machine machine = detect_host();
  return machine;
}

Compilation::Compilation(const Machine& machine) : context_(std::make_unique<llvm::LLVMContext>()) {
  initialize_llvm();
  const llvm::Triple triple(machine.triple);
  std::string error;
  const llvm::Target* target = llvm::TargetRegistry::lookupTarget(triple, error);
  if (target == nullptr) fail(error);
  machine_.reset(target->createTargetMachine(triple, machine.processor, machine.features, {}, llvm::Reloc::PIC_));
  context_->setDiagnosticHandlerCallBack(record_error, &errors_);
  module_ = std::make_unique<llvm::Module>("kernel", *context_);
  module_->setTargetTriple(triple);
  module_->setDataLayout(machine_->createDataLayout());
}

Compilation::~Compilation() = default;

void Compilation::link_library(std::string_view bitcode) {
  auto library = llvm::getLazyBitcodeModule(llvm::MemoryBufferRef(bitcode, "library"), *context_);
  if (!library) fail(llvm::toString(library.takeError()));
  (*library)->setTargetTriple(module_->getTargetTriple());
  (*library)->setDataLayout(module_->getDataLayout());
  const auto internalize = [](llvm::Module& module, const llvm::StringSet<>& linked) {
    llvm::internalizeModule(module, [&](const llvm::GlobalValue& value) { return !linked.contains(value.getName()); });
  };
  if (llvm::Linker::linkModules(*module_, std::move(*library), llvm::Linker::LinkOnlyNeeded, internalize))
    fail(errors_);
}

void Compilation::optimize(std::string_view pipeline) {
  std::string problems;
  if (llvm::raw_string_ostream stream(problems); llvm::verifyModule(*module_, &stream)) {
    throw ir::InternalError("invalid LLVM IR: " + problems);
  }
  llvm::LoopAnalysisManager loops;
  llvm::FunctionAnalysisManager functions;
  llvm::CGSCCAnalysisManager call_graph;
  llvm::ModuleAnalysisManager modules;
  llvm::PipelineTuningOptions tuning;
  tuning.LoopVectorization = tuning.LoopInterleaving = tuning.SLPVectorization = false;
  llvm::PassBuilder builder(machine_.get(), tuning);
  functions.registerPass([&] { return llvm::TargetLibraryAnalysis(no_library(module_->getTargetTriple())); });
  builder.registerModuleAnalyses(modules);
  builder.registerCGSCCAnalyses(call_graph);
  builder.registerFunctionAnalyses(functions);
  builder.registerLoopAnalyses(loops);
  builder.crossRegisterProxies(loops, functions, call_graph, modules);
  llvm::ModulePassManager passes;
  if (llvm::Error error = builder.parsePassPipeline(passes, pipeline)) {
    throw ir::InternalError(llvm::toString(std::move(error)));
  }
  passes.run(*module_, modules);
}

std::string Compilation::listing() const {
  std::string text;
  llvm::raw_string_ostream(text) << *module_;
  return text;
}

std::string Compilation::emit(Output output, const LastStep& last_step) {
  if (module_->getTargetTriple().isX86()) avoid_x86_miscompiles(*module_);
  llvm::SmallString<0> code;
  llvm::raw_svector_ostream stream(code);
  CodegenPasses passes(last_step);
  passes.add(new llvm::TargetLibraryInfoWrapperPass(no_library(module_->getTargetTriple())));
  const auto type = output == Output::Object ? llvm::CodeGenFileType::ObjectFile : llvm::CodeGenFileType::AssemblyFile;
  if (machine_->addPassesToEmitFile(passes, stream, nullptr, type)) fail("this target cannot emit such a file");
  passes.run(*module_);
  if (!errors_.empty()) fail(errors_);
  return std::string(code);
}

}  // namespace landspout::backends
