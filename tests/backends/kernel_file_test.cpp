// Kernels that users wrote in a device's own language.
#include <gmock/gmock.h>

#include "backends/cuda/ptx.h"
#include "backends/levelzero/spirv.h"
#include "ir/text.h"
#include "tests/backends/on_each_device.h"

namespace landspout::backends::testing {
namespace {

using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

constexpr std::string_view kFill = R"(kernel fill(%out: i32[], %value: i32) group(2, 1, 1) {
  %i: i32 = local_id
  store %out, %i, %value
})";

class KernelFiles : public DeviceTest {
 protected:
  std::unique_ptr<Kernel> load_fill(const KernelFile& file, const std::string& entry) {
    const ir::Module signature = ir::parse(kFill);
    signature.entry().name = entry;
    return device().load_file(file, signature.entry());
  }

  void expect_fills(const KernelFile& file, const std::string& entry) {
    const std::unique_ptr<Kernel> kernel = load_fill(file, entry);
    const std::unique_ptr<Memory> memory = device().allocate(8);
    const std::unique_ptr<Queue> queue = device().create_queue();
    std::array<int, 2> values{};
    queue->launch(*kernel, {1, 1, 1}, std::array<KernelArgument, 2>{{{{memory.get()}}, {.scalar = 7}}});
    queue->download(values.data(), {memory.get()}, 8);
    queue->finish();
    EXPECT_THAT(values, ::testing::Each(7));
    EXPECT_THROW(load_fill(file, "absent"), DeviceError);
  }

  void expect_refusal(const KernelFile& file, const std::string& message) {
    EXPECT_THAT([&] { load_fill(file, "fill"); }, ThrowsMessage<DeviceError>(HasSubstr(message)));
  }
};

TEST_P(KernelFiles, RunOrShowTheCompilersMessage) {
  expect_refusal({".metal", ""}, "cannot run .metal files");
  if (GetParam() == BackendKind::OpenCl) {
    expect_refusal({".cl", "__kernel void fill() { misspelt = 1; }"}, "misspelt");
    expect_fills({".cl", "__kernel void fill(__global int* out, int value) { out[get_local_id(0)] = value; }"}, "fill");
  } else if (GetParam() == BackendKind::LevelZero) {
    expect_refusal({".spv", "not SPIR-V at all"}, "zeModuleCreate");
    expect_fills({".spv", levelzero::emit_spirv(ir::parse(kFill).entry(), {}).code}, "java_fill");
  } else if (GetParam() == BackendKind::Cuda) {
    expect_refusal({".ptx", ".visible .entry fill() { misspelt; }"}, "misspelt");
    expect_fills({".ptx", cuda::emit_ptx(ir::parse(kFill).entry(), {50, 11080})}, "fill");
    expect_refusal({".cu", "__global__ void fill() { misspelt = 1; }"}, "misspelt");
    expect_fills({".cu", "__global__ void fill(int* out, int value) { out[threadIdx.x] = value; }"}, "fill");
  }
}

LANDSPOUT_ON_EACH_DEVICE(KernelFiles);

}  // namespace
}  // namespace landspout::backends::testing
