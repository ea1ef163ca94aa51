#pragma once

#include <memory>
#include <string_view>

#include "vm/jvm/jit/runtime.h"

namespace landspout::jvm::jit {

/// Links an object file into the VM's memory for code. The result points to the symbol and owns that memory.
std::shared_ptr<void> install(const Runtime& runtime, std::string_view object, const char* symbol);

}  // namespace landspout::jvm::jit
