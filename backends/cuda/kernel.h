#pragma once
#include "backends/cuda/context.h"
#include "backends/kernel_facts.h"

namespace landspout::backends::cuda {

/// Has the driver compile PTX to machine code.
std::string assemble(Context& context, std::string ptx);

class CudaKernel : public Kernel {
 public:
  struct Needs {
    size_t dynamic_local_bytes = 0;
    bool starts_early = false;  ///< It waits by itself for the kernel before it; see PtxTarget.
  };

  CudaKernel(Context& context, const std::string& cubin, const std::string& entry, const ir::Function& signature,
             Needs needs);

  /// A word for each argument. It lasts until the thread's next call.
  std::span<const uint64_t> pack(std::span<const KernelArgument> arguments) const;
  /// The context has been entered.
  void enqueue(StreamHandle stream, std::array<int32_t, 3> group_counts, std::span<const uint64_t> arguments) const;
  /// Unlike its address, it is never used again.
  uint64_t id() const { return id_; }
  bool prints() const { return signature_.prints; }

 private:
  Owned<ModuleHandle> module_;
  FunctionHandle function_ = nullptr;
  Signature signature_;
  Needs needs_;
  uint64_t id_;
};

}  // namespace landspout::backends::cuda
