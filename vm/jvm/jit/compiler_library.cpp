#include "vm/jvm/jit/compiler_library.h"

#include <dlfcn.h>
#include <fmt/core.h>

#include <filesystem>

namespace landspout::jvm::jit {

Compile load_compiler() {
  Dl_info own{};
  dladdr(reinterpret_cast<void*>(load_compiler), &own);
  const std::filesystem::path path = std::filesystem::path(own.dli_fname).parent_path() / "../liblandspout.so";
  void* library = dlopen(path.c_str(), RTLD_LAZY | RTLD_LOCAL);
  void* symbol = library ? dlsym(library, kCompileSymbol) : nullptr;
  if (!symbol) fmt::print(stderr, "warning: the program is only interpreted, which is slow: {}\n", dlerror());
  return reinterpret_cast<Compile>(symbol);
}

}  // namespace landspout::jvm::jit
