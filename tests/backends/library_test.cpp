// NVIDIA's libraries against small products and transforms worked out by hand.
#include "backends/cuda/libraries/library.h"

#include <gmock/gmock.h>

#include "tests/backends/on_each_device.h"

namespace landspout::backends::testing {
namespace {

using ::testing::FloatNear;
using ::testing::HasSubstr;
using ::testing::Pointwise;
using ::testing::ThrowsMessage;
using Floats = std::vector<float>;

LibraryArgument number(double value) { return {.integer = static_cast<int64_t>(value), .real = value}; }

/// A number or an array.
struct Given : LibraryArgument {
  Given(double value) : LibraryArgument(number(value)) {}
  Given(const LibraryArgument& array) : LibraryArgument(array) {}
};

class Libraries : public DeviceTest {
 protected:
  template <typename Number = float>
  LibraryArgument array(const std::vector<Number>& values) {
    const size_t bytes = values.size() * sizeof(Number);
    const Slice slice = {arrays_.emplace_back(device().allocate(bytes)).get()};
    queue().upload(slice, values.data(), bytes);
    queue().finish();
    return {slice, bytes};
  }

  template <typename Number = float>
  std::vector<Number> contents(const LibraryArgument& array) {
    std::vector<Number> values(array.bytes / sizeof(Number));
    queue().download(values.data(), array.buffer, array.bytes);
    queue().finish();
    return values;
  }

  /// Directly, and then in a recording.
  void call(const std::string& library, const std::string& function, const std::vector<Given>& arguments) {
    const LibraryCall call{"nvidia/" + library, function, {arguments.begin(), arguments.end()}};
    queue().call(call);
    queue().replay(*queue().record([&] { queue().call(call); }));
    queue().finish();
  }

  void expect_holds(const LibraryArgument& array, const Floats& values) {
    EXPECT_THAT(contents(array), Pointwise(FloatNear(1e-4F), values));
  }

 private:
  Queue& queue() { return *(queue_ ? queue_ : queue_ = device().create_queue()); }

  std::unique_ptr<Queue> queue_;
  std::vector<std::unique_ptr<Memory>> arrays_;
};

TEST_P(Libraries, MultiplyFloatsByColumns) {
  const auto a = array({1, 2, 3, 4, 5, 6}), b = array({1, 0, 2, 0, 1, 0}), c = array(Floats(4)), y = array({10, 20});
  call("cublas", "cublasSgemm", {0, 0, 2, 2, 3, 2, a, 2, b, 3, 0, c, 2});
  expect_holds(c, {22, 28, 6, 8});
  call("cublaslt", "ltMatmulFP32", {1, 0, 2, 2, 3, 1, a, 3, b, 3, 0, c, 2});
  expect_holds(c, {7, 16, 2, 5});
  call("cublas", "cublasSgemmStridedBatched", {0, 0, 1, 1, 3, 1, a, 1, 3, b, 3, 0, 0, c, 1, 3, 2});
  expect_holds(c, {7, 16, 2, 16});
  call("cublas", "cublasSgemv", {0, 2, 3, 1, a, 2, b, 1, 1, y, 1});
  expect_holds(y, {32, 48});
}

TEST_P(Libraries, MultiplyNarrowFloats) {
  using Shorts = std::vector<uint16_t>;
  constexpr uint16_t kOne = 0x3C00, kSixteen = 0x4C00, kSeventeen = 0x4C40, kBrainOne = 0x3F80, kBrainSixteen = 0x4180;
  const auto ones = array(Shorts(256, kOne)), c = array(Shorts(256)), wide = array(Floats(256));
  const auto product = [&](const char* library, const char* function, Given factor, Given result) {
    call(library, function, {1, 0, 16, 16, 16, 1, factor, 16, factor, 16, 0, result, 16, ones});
  };
  product("cublas", "cublasGemmExFP16FP32", ones, wide);
  expect_holds(wide, Floats(256, 16));
  product("cublas", "cublasGemmExFP16", ones, c);
  EXPECT_EQ(contents<uint16_t>(c), Shorts(256, kSixteen));
  product("cublaslt", "ltMatmulGeluBiasFP16", ones, c);
  EXPECT_EQ(contents<uint16_t>(c), Shorts(256, kSeventeen));
  product("cublas", "cublasGemmExBF16", array(Shorts(256, kBrainOne)), c);
  EXPECT_EQ(contents<uint16_t>(c), Shorts(256, kBrainSixteen));
}

TEST_P(Libraries, TransformAndKeepTheInput) {
  const auto reals = array({1, 2, 3, 4}), spectrum = array(Floats(6)), back = array(Floats(4));
  call("cufft", "cufftForwardR2C", {reals, spectrum, 4, 1});
  call("cufft", "cufftInverseC2R", {spectrum, back, 4, 1});
  expect_holds(spectrum, {10, 0, -2, 2, -2, 0});
  expect_holds(back, {4, 8, 12, 16});
  const auto grid = array({1, 0, 2, 0, 3, 0, 4, 0}), out = array(Floats(8));
  call("cufft", "cufftForward2dC2C", {grid, out, 2, 2});
  expect_holds(out, {10, 0, -2, 0, -4, 0, 0, 0});
  call("cufft", "cufftInverseC2C", {grid, out, 4, 1});
  expect_holds(out, {10, 0, -2, -2, -2, 0, -2, 2});
}

TEST_P(Libraries, MultiplySparseMatrices) {
  const auto offsets = array<int>({0, 2, 3}), columns = array<int>({0, 2, 1}), values = array({1, 2, 3});
  const auto dense = array({1, 2, 3, 4, 5, 6}), y = array(Floats(2)), c = array(Floats(4));
  call("cusparse", "cusparseSpMV", {2, 3, 3, offsets, columns, values, dense, y});
  expect_holds(y, {7, 6});
  call("cusparse", "cusparseSpMM", {2, 3, 2, 3, offsets, columns, values, dense, c});
  expect_holds(c, {11, 14, 9, 12});
}

INSTANTIATE_TEST_SUITE_P(, Libraries, ::testing::Values(BackendKind::Cuda), backend_name);

TEST(LibraryArguments, RefuseSizesThatLeaveAnArray) {
  const std::unique_ptr<Memory> memory = backend(BackendKind::Cpu).devices[0]->allocate(40);
  const LibraryCall call{"nvidia/cublas", "cublasSgemm", {{{memory.get()}, 40}, number(1)}};
  cuda::Arguments arguments(call);
  const cuda::Arguments::Array array = arguments.next_array();
  EXPECT_THAT(
      [&] { array.holding(3, 3, 4, cuda::kFloat); },
      ThrowsMessage<DeviceError>(HasSubstr("argument 1 of cublasSgemm has 10 elements, and the sizes given need 11")));
  EXPECT_THROW(array.holding(1, 1, 1, cuda::kFloat, 5, INT64_MAX), DeviceError);
  EXPECT_THROW(array.holding(-1, cuda::kFloat), DeviceError);
  EXPECT_THAT([&] { arguments.next_array(); }, ThrowsMessage<DeviceError>(HasSubstr("must be an array")));
}

}  // namespace
}  // namespace landspout::backends::testing
