// What NVIDIA's libraries have in common: checked arguments, scratch memory, and a table of functions.
#pragma once
#include <fmt/format.h>

#include <map>

#include "backends/cuda/context.h"

namespace landspout::backends::cuda {

/// cudaDataType, and the size of an element.
struct DataType {
  int code;
  int bytes;
};
constexpr DataType kFloat = {0, 4}, kDouble = {1, 8}, kHalf = {2, 2}, kInt = {10, 4}, kBFloat16 = {14, 2},
                   kFp8 = {28, 1};

/// Hands out a call's arguments in order. Throws DeviceError for one that is missing, of the wrong kind, or too short.
class Arguments {
 public:
  /// An array whose length has yet to be checked.
  struct Array {
    const Arguments& owner;
    size_t index;

    Address holding(int64_t count, DataType type) const { return holding(1, count, 1, type); }
    /// `lines` runs of `length` elements that start `pitch` apart, in each of `batch` matrices that start `stride`
    /// apart.
    Address holding(int64_t length, int64_t lines, int64_t pitch, DataType type, int64_t batch = 1,
                    int64_t stride = 0) const;
  };

  explicit Arguments(const LibraryCall& call) : call_(call) {}

  int64_t next_long() { return take(false).integer; }
  int next_int() { return static_cast<int>(next_long()); }
  float next_float() { return static_cast<float>(take(false).real); }
  Array next_array() { return take(true), Array{*this, next_ - 1}; }
  int math_mode() const { return call_.math_mode; }

 private:
  const LibraryArgument& take(bool is_array);
  [[noreturn]] void refuse(size_t index, const std::string& why) const;

  const LibraryCall& call_;
  size_t next_ = 0;
};

/// The stream that libraries run on, and device memory that they use in turn.
class Workbench {
 public:
  Workbench(Context& context, StreamHandle stream) : context_(context), stream_(stream) {}

  StreamHandle stream() const { return stream_; }
  Address scratch(size_t bytes);

 private:
  Context& context_;
  StreamHandle stream_;
  std::vector<std::unique_ptr<Buffer>> scratch_;  // The largest last. Recordings may refer to the others.
};

/// One library on one stream: its functions by name. They keep its handles alive.
using FunctionTable = std::map<std::string, std::function<void(Arguments&)>>;

[[noreturn]] void fail_in_library(const char* call, int status);

template <typename... Parameters>
using LibraryFunction = DriverFunction<int(Parameters...), fail_in_library>;

/// A library's handle or descriptor.
using Object = std::shared_ptr<void>;

/// Calls a function whose first parameter receives a new object.
template <typename Create, typename... Parameters>
Object make_object(const Create& create, const LibraryFunction<void*>& destroy, Parameters... parameters) {
  void* handle = nullptr;
  create(&handle, parameters...);
  return {handle, [&destroy](void* object) { release_or_warn([&] { destroy(object); }); }};
}

FunctionTable open_cublas(Workbench& bench);
FunctionTable open_cublas_lt(Workbench& bench);
FunctionTable open_cufft(Workbench& bench);
FunctionTable open_cusparse(Workbench& bench);

/// The libraries of one queue, each opened on first use.
class Libraries {
 public:
  Libraries(Context& context, StreamHandle stream) : context_(context), bench_(context, stream) {}
  Libraries(const Libraries&) = delete;
  Libraries& operator=(const Libraries&) = delete;
  ~Libraries();

  void call(const LibraryCall& call);

 private:
  Context& context_;
  Workbench bench_;
  std::map<std::string, FunctionTable> open_;
};

}  // namespace landspout::backends::cuda
