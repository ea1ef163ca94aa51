// Links compiled kernels into the running process.
#pragma once
#include <memory>
#include <string_view>

#include "backends/cpu/abi.h"

namespace llvm::orc {
class JITDylib;
}

namespace landspout::backends::cpu {

/// The code of one object file, executable as long as this lives.
class LoadedCode {
 public:
  /// Throws DeviceError.
  explicit LoadedCode(std::string_view object);
  LoadedCode(const LoadedCode&) = delete;
  LoadedCode& operator=(const LoadedCode&) = delete;
  ~LoadedCode();

  Entry* entry() const { return entry_; }
  size_t scratch_bytes() const { return scratch_bytes_; }

 private:
  llvm::orc::JITDylib& library_;
  Entry* entry_ = nullptr;
  size_t scratch_bytes_ = 0;
};

}  // namespace landspout::backends::cpu
