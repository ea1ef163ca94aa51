#include "backends/cuda/kernel.h"

#include <fmt/format.h>

namespace landspout::backends::cuda {
namespace {

std::atomic<uint64_t> kernels_loaded = 0;

}  // namespace

std::string assemble(Context& context, std::string ptx) {
  std::array<char, 4096> log{};
  std::array options = {JitOption::ErrorLog, JitOption::ErrorLogBytes};
  std::array<void*, 2> values = {log.data(), reinterpret_cast<void*>(log.size() - 1)};
  LinkHandle handle = nullptr;
  context.enter().cuLinkCreate_v2(options.size(), options.data(), values.data(), &handle);
  const Owned<LinkHandle> link(handle, Release{&context});
  void* cubin = nullptr;
  size_t bytes = 0;
  try {
    api().cuLinkAddData_v2(handle, kPtxInput, ptx.data(), ptx.size() + 1, "kernel", 0, nullptr, nullptr);
    api().cuLinkComplete(handle, &cubin, &bytes);
  } catch (const DeviceError& error) {
    if (log[0] == '\0') throw;
    throw DeviceError(DeviceError::Kind::Compile, fmt::format("{}\n{}", error.what(), log.data()));
  }
  return {static_cast<const char*>(cubin), bytes};
}

CudaKernel::CudaKernel(Context& context, const std::string& cubin, const std::string& entry,
                       const ir::Function& signature, Needs needs)
    : module_(create<ModuleHandle>(context, &Api::cuModuleLoadData, cubin.data())),
      signature_(signature_of(signature)),
      needs_(needs),
      id_(++kernels_loaded) {
  api().cuModuleGetFunction(&function_, module_.get(), entry.c_str());
  if (needs.dynamic_local_bytes > 0)
    api().cuFuncSetAttribute(function_, kMaxDynamicSharedBytes, needs.dynamic_local_bytes);
}

std::span<const uint64_t> CudaKernel::pack(std::span<const KernelArgument> arguments) const {
  thread_local std::vector<uint64_t> words;
  words.resize(arguments.size());
  for (size_t i = 0; i < arguments.size(); ++i) {
    const bool is_scalar = signature_.parameters[i].kind == Parameter::Kind::Scalar;
    words[i] = is_scalar ? arguments[i].scalar : address_of(arguments[i].buffer);
  }
  return words;
}

void CudaKernel::enqueue(StreamHandle stream, std::array<int32_t, 3> group_counts,
                         std::span<const uint64_t> arguments) const {
  thread_local std::vector<void*> pointers;
  pointers.clear();
  for (const uint64_t& argument : arguments) pointers.push_back(const_cast<uint64_t*>(&argument));

  static constexpr LaunchAttribute kEarlyStart = {kProgrammaticSerialization, {1}};
  LaunchConfig config{.shared_bytes = static_cast<unsigned>(needs_.dynamic_local_bytes),
                      .stream = stream,
                      .attributes = &kEarlyStart,
                      .attribute_count = needs_.starts_early ? 1U : 0U};
  std::ranges::copy(group_counts, config.grid);
  std::ranges::copy(signature_.group_size, config.block);
  api().cuLaunchKernelEx(&config, function_, pointers.data(), nullptr);
}

}  // namespace landspout::backends::cuda
