// From an LLVM module to machine code. Failures are DeviceErrors, or InternalErrors where the module is at fault.
#pragma once
#include <functional>
#include <memory>
#include <string>
#include <string_view>

namespace llvm {
class LLVMContext;
class MachineFunction;
class Module;
class TargetMachine;
}  // namespace llvm

namespace landspout::backends {

/// Registers the host, NVPTX and SPIR-V targets with LLVM, once.
void initialize_llvm();

/// One compilation: a module with its own context and target machine, so that threads can compile side by side.
class Compilation {
 public:
  struct Machine {
    std::string triple;
    std::string processor;
    std::string features;

    /// The processor that this process runs on.
    static const Machine& host();
  };
  enum class Output : uint8_t { Assembly, Object };
  /// Is given the machine code of each function, just before that is written.
  using LastStep = std::function<void(llvm::MachineFunction&)>;

  explicit Compilation(const Machine& machine);
  ~Compilation();

  llvm::Module& module() const { return *module_; }
  llvm::TargetMachine& machine() const { return *machine_; }

  /// Adds, as internal functions, what the module uses of a bitcode library.
  void link_library(std::string_view bitcode);
  /// Verifies the module and runs a pipeline in the syntax of `opt -passes`, such as "default<O3>".
  /// LLVM's own vectorizers are off, and it knows no C library.
  void optimize(std::string_view pipeline);
  /// The module as text.
  std::string listing() const;
  /// Changes the module, so call it last. Multiplies and adds are fused only where both allow it.
  std::string emit(Output output, const LastStep& last_step = {});

 private:
  std::unique_ptr<llvm::LLVMContext> context_;
  std::unique_ptr<llvm::TargetMachine> machine_;
  std::unique_ptr<llvm::Module> module_;
  std::string errors_;
};

}  // namespace landspout::backends
