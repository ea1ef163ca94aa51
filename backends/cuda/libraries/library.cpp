#include "backends/cuda/libraries/library.h"

namespace landspout::backends::cuda {
namespace {

[[noreturn]] void refuse_call(const std::string& message) { throw DeviceError(DeviceError::Kind::Other, message); }

FunctionTable open(const std::string& library, Workbench& bench) {
  if (library == "nvidia/cublas") return open_cublas(bench);
  if (library == "nvidia/cublaslt") return open_cublas_lt(bench);
  if (library == "nvidia/cufft") return open_cufft(bench);
  if (library == "nvidia/cusparse") return open_cusparse(bench);
  refuse_call(fmt::format(
      "the library {} is not one of nvidia/cublas, nvidia/cublaslt, nvidia/cufft and nvidia/cusparse", library));
}

}  // namespace

void fail_in_library(const char* call, int status) {
  refuse_call(fmt::format("{} failed with status {}", call, status));
}

void Arguments::refuse(size_t index, const std::string& why) const {
  refuse_call(fmt::format("argument {} of {} {}", index + 1, call_.function, why));
}

const LibraryArgument& Arguments::take(bool is_array) {
  if (next_ == call_.arguments.size()) refuse(next_, "is missing");
  const LibraryArgument& argument = call_.arguments[next_];
  if ((argument.buffer.memory != nullptr) != is_array)
    refuse(next_, is_array ? "must be an array" : "must be a number");
  ++next_;
  return argument;
}

Address Arguments::Array::holding(int64_t length, int64_t lines, int64_t pitch, DataType type, int64_t batch,
                                  int64_t stride) const {
  if (std::min({length, lines, pitch, batch, stride}) < 0) owner.refuse(index, "has a negative size or stride");
  const LibraryArgument& array = owner.call_.arguments[index];
  const bool is_empty = length == 0 || lines == 0 || batch == 0;
  const __int128 needed = is_empty ? 0 : __int128{batch - 1} * stride + __int128{lines - 1} * pitch + length;
  const size_t count = array.bytes / type.bytes;
  if (needed > count) owner.refuse(index, fmt::format("has {} elements, and the sizes given need {}", count, needed));
  return address_of(array.buffer);
}

Address Workbench::scratch(size_t bytes) {
  if (scratch_.empty() || scratch_.back()->size() < bytes) {
    scratch_.push_back(
        std::make_unique<Buffer>(context_, std::max(bytes, scratch_.empty() ? 0 : 2 * scratch_.back()->size())));
  }
  return scratch_.back()->address();
}

Libraries::~Libraries() {
  if (!open_.empty()) release_or_warn([this] { context_.enter(); });  // For the destructors of their handles.
}

void Libraries::call(const LibraryCall& call) {
  context_.enter();
  if (!open_.contains(call.library)) open_.emplace(call.library, open(call.library, bench_));
  const FunctionTable& functions = open_.at(call.library);
  const auto function = functions.find(call.function);
  if (function == functions.end()) refuse_call(fmt::format("{} has no function {}", call.library, call.function));
  Arguments arguments(call);
  function->second(arguments);
}

}  // namespace landspout::backends::cuda
