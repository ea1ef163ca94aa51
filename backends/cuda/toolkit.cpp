#include "backends/cuda/toolkit.h"

#include <fmt/format.h>

#include <cstdlib>

namespace landspout::backends::cuda {

DriverLibrary load_toolkit_library(const std::string& title, const std::string& name,
                                   std::initializer_list<const char*> versions) {
  std::vector<std::string> folders = {""};
  for (const char* home :
       std::initializer_list<const char*>{std::getenv("CUDA_HOME"), std::getenv("CUDA_PATH"), "/usr/local/cuda"}) {
    if (home == nullptr || home[0] != '/') continue;
    folders.push_back(fmt::format("{}/lib64/", home));
    folders.push_back(fmt::format("{}/lib/", home));
  }
  std::vector<std::string> candidates;
  for (const std::string& folder : folders) {
    for (const char* version : versions) candidates.push_back(fmt::format("{}lib{}.so.{}", folder, name, version));
  }
  return {title + " from the CUDA toolkit, which $CUDA_HOME may name", candidates};
}

}  // namespace landspout::backends::cuda
