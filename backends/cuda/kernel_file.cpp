#include "backends/cuda/kernel_file.h"

#include <fmt/format.h>

#include <algorithm>
#include <sstream>

#include "backends/cuda/toolkit.h"

namespace landspout::backends::cuda {
namespace {

[[noreturn]] void fail_in_nvrtc(const char* call, int status) {
  throw DeviceError(DeviceError::Kind::Compile, fmt::format("{} failed with status {}", call, status));
}

struct Nvrtc {
  using Program = struct OpaqueProgram*;
  template <typename... Parameters>
  using Function = DriverFunction<int(Parameters...), fail_in_nvrtc>;

  DriverLibrary library = load_toolkit_library("NVRTC", "nvrtc", {"13", "12", "11.2"});
  Function<Program*, const char*, const char*, int, const char* const*, const char* const*> create{
      library, "nvrtcCreateProgram"};
  Function<Program, int, const char* const*> compile{library, "nvrtcCompileProgram"};
  Function<Program, size_t*> log_size{library, "nvrtcGetProgramLogSize"};
  Function<Program, char*> log{library, "nvrtcGetProgramLog"};
  Function<Program, size_t*> ptx_size{library, "nvrtcGetPTXSize"};
  Function<Program, char*> ptx{library, "nvrtcGetPTX"};
  Function<Program*> destroy{library, "nvrtcDestroyProgram"};
};

std::string compile_cuda_c(const std::string& source, const PtxTarget& target) {
  static const Nvrtc& nvrtc = *new Nvrtc;
  Nvrtc::Program program = nullptr;
  nvrtc.create(&program, source.c_str(), "kernel.cu", 0, nullptr, nullptr);
  const auto destroy = [](Nvrtc::Program* handle) { release_or_warn([&] { nvrtc.destroy(handle); }); };
  const std::unique_ptr<Nvrtc::Program, decltype(destroy)> owner(&program);
  const auto text = [&](const auto& get_size, const auto& get) {
    size_t size = 0;
    get_size(program, &size);
    std::vector<char> characters(size + 1);
    get(program, characters.data());
    return std::string(characters.data());
  };
  const std::string architecture = fmt::format("-arch=compute_{}", target.virtual_architecture());
  const char* option = architecture.c_str();
  if (nvrtc.compile.attempt(program, 1, &option) != 0) {
    throw DeviceError(DeviceError::Kind::Compile, "NVRTC cannot compile the file\n" + text(nvrtc.log_size, nvrtc.log));
  }
  return text(nvrtc.ptx_size, nvrtc.ptx);
}

/// The word after each `directive`.
std::vector<std::string> words_after(std::string ptx, std::string_view directive) {
  std::ranges::replace(ptx, '(', ' ');
  std::vector<std::string> found;
  std::istringstream words(ptx);
  for (std::string word; words >> word;) {
    if (word.starts_with("//"))
      std::getline(words, word);
    else if (word == directive && words >> word)
      found.push_back(word);
  }
  return found;
}

std::string find_entry(const std::string& ptx, const std::string& name) {
  const std::vector<std::string> entries = words_after(ptx, ".entry");
  if (std::ranges::count(entries, name) > 0) return name;
  std::vector<std::string> similar = entries;
  std::erase_if(similar, [&](const std::string& entry) { return entry.find(name) == std::string::npos; });
  if (similar.size() == 1) return similar.front();
  throw DeviceError(DeviceError::Kind::Compile,
                    fmt::format("the file has no kernel {}; its kernels are: {}", name, fmt::join(entries, ", ")));
}

}  // namespace

PtxProgram ptx_from_file(const KernelFile& file, const std::string& entry, const PtxTarget& target) {
  std::string ptx = file.extension == ".cu" ? compile_cuda_c(file.contents, target) : file.contents;
  if (words_after(ptx, ".version").empty()) {
    const int version = target.language_version();
    ptx = fmt::format(".version {}.{}\n.target sm_{}\n.address_size 64\n{}", version / 10, version % 10,
                      target.virtual_architecture(), ptx);
  }
  return {ptx, find_entry(ptx, entry)};
}

}  // namespace landspout::backends::cuda
