// What can be checked of the CUDA back end without a GPU.
#include "backends/cuda/ptx.h"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <fstream>

#include "backends/cuda/kernel_file.h"
#include "backends/nvidia.h"
#include "ir/text.h"
#include "ir/text_names.h"
#include "tests/backends/samples.h"
#include "tests/backends/temporary_folder.h"

namespace landspout::backends::testing {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

class Ptxas : public ::testing::Test {
 protected:
  void SetUp() override {
    if (!std::filesystem::exists(PTXAS)) GTEST_SKIP() << "ptxas is not installed";
  }

  void expect_assembles(const std::string& ptx, int architecture) {
    const std::string file = folder_.path / "kernel.ptx";
    std::ofstream(file) << ptx;
    const std::string command = fmt::format("'{}' -O1 -Werror -arch=sm_{}{} -o '{}.cubin' '{}'", PTXAS, architecture,
                                            ptx.find(".target sm_90a") != std::string::npos ? "a" : "", file, file);
    EXPECT_EQ(std::system(command.c_str()), 0) << ptx;  // NOLINT(bugprone-command-processor)
  }

  void expect_assembles(const ir::Program& program, const cuda::PtxTarget& target = {}) {
    for (const auto& function : program.module.functions) {
      // This ptxas has dropped the GPUs before sm_75, but still reads their PTX.
      if (function->is_kernel) expect_assembles(cuda::emit_ptx(*function, target), std::max(target.architecture, 75));
    }
  }

 private:
  TemporaryFolder folder_;
};

TEST_F(Ptxas, AssemblesEveryOperation) {
  const ir::DeviceTraits gpu = ir::testing::device_named("gpu");
  for (const ir::Type type : {ir::Type::I32, ir::Type::I64, ir::Type::F32, ir::Type::F64}) {
    expect_assembles(exact_operations(type).program(&gpu, 1));
    expect_assembles(exact_operations(type).program(&gpu, 1), {50, 11080});
    if (ir::is_float(type)) expect_assembles(math_functions(type).program(&gpu, 1));
  }
}

TEST_F(Ptxas, AssemblesKernelsForOldAndNewGpus) {
  for (const std::filesystem::path& path : ir_files("kernels")) {
    for (const cuda::PtxTarget target : {cuda::PtxTarget{50, 11080}, {86, 12020}, {120, 13000}}) {
      expect_assembles(program_from(read_file(path)), target);
    }
  }
}

TEST_F(Ptxas, AssemblesWhatThePassesMake) {
  const ir::DeviceTraits gpu{
      .compute_units = 132, .has_shuffle = true, .has_device_fence = true, .has_early_return = true};
  for (const std::filesystem::path& path : ir_files("../ir/files")) {
    SCOPED_TRACE(path);
    const std::string text = read_file(path);
    if (!ir::testing::directives(text, "passes").empty()) continue;
    const ir::Module sketch = ir::parse(text);
    const ir::testing::RunLine run(sketch.entry(), ir::testing::directives(text, "run").at(0));
    expect_assembles(ir::specialize(sketch, gpu, run.arguments, {}));
  }
}

TEST_F(Ptxas, AssemblesTensorCoreProductsInEveryFormat) {
  for (const std::string_view format : std::span(ir::text_names::kFormats).first(ir::kMatrixFormatCount)) {
    const ir::Module sketch = ir::parse(fmt::format(R"(func product(%words: i32[], %sums: {1}[]) {{
      grid 1, 1, 1, 32, 1, 1 (%gx, %gy, %gz, %lane, %y, %z) {{
        %can: bool = uses_tensor_cores
        if %can {{
          %w = load %words, %lane
          %s = load %sums, %lane
          %a: {1}, %b: {1}, %c: {1}, %d: {1} = matrix_multiply %w, 1, %w, 2, %w, 3, %s, %s, %s, %s [format={0}]
          store %sums, %lane, %d
        }}
      }}
    }})",
                                                    format, format == "int8" ? "i32" : "f32"));
    const auto on = [&](int architecture) {
      return ir::specialize(sketch, {.matrix_formats = matrix_formats(architecture, 84)}, {{0, 0}, {{}, {}}}, {});
    };
    EXPECT_THAT(cuda::emit_ptx(*on(89).module.functions.at(1), {89}), HasSubstr("mma.sync"));
    EXPECT_THAT(ir::print(on(75).module), Not(HasSubstr("matrix_multiply")));
    for (const int architecture : {80, 89}) expect_assembles(on(architecture), {architecture});
  }
}

TEST_F(Ptxas, AssemblesPipelinedProducts) {
  for (const auto& [file, form] : {std::pair{"half-matmul.ir", "f16.f16"}, {"split-floats.ir", "tf32.tf32"}}) {
    const std::string text = read_file(std::filesystem::path("../ir/files/tiling") / file);
    const ir::Module sketch = ir::parse(text);
    const auto ptx_for = [&](const std::string& device, const std::string& arguments, const cuda::PtxTarget& target) {
      const ir::testing::RunLine run(sketch.entry(), arguments);
      const ir::Program program =
          ir::specialize(sketch, ir::testing::device_named(device), run.arguments, {.fast_math = true});
      return cuda::emit_ptx(*program.module.functions.at(1), target);
    };
    const std::string ptx = ptx_for("tensor", ir::testing::directives(text, "run").at(0), {80, 11080});
    EXPECT_THAT(ptx, AllOf(HasSubstr(form), HasSubstr("ldmatrix"), HasSubstr("cp.async.cg")));
    expect_assembles(ptx, 80);
    const std::string with_panel = ptx_for("panel", "zeros(1), zeros(1), zeros(1), 1024, 1024", {});
    EXPECT_THAT(with_panel, AllOf(HasSubstr(form), HasSubstr("wgmma.mma_async"), HasSubstr("fence.proxy.async")));
    expect_assembles(with_panel, 90);
  }
}

TEST_F(Ptxas, AssemblesAFileWithoutAHeader) {
  const KernelFile file{".ptx", "// .entry add()\n.visible .entry s0_t0_add_ints(.param .u64 a) { ret; }"};
  const cuda::PtxProgram program = cuda::ptx_from_file(file, "add", {});
  EXPECT_EQ(program.entry, "s0_t0_add_ints");
  expect_assembles(program.text, 90);
  EXPECT_THROW(cuda::ptx_from_file(file, "subtract", {}), DeviceError);
}

std::string ptx_with(const std::string& attributes) {
  return cuda::emit_ptx(ir::parse(fmt::format(R"(kernel k(%in: f32[align=16], %out: f32[]) group(128, 2, 1) {{
    %i: i32 = local_id
    %a, %b, %c, %d = load %in, %i
    %product = mul %a, %b {0}
    %sum = add %product, %c {0}
    %quotient = div %sum, %d {0}
    store %out, %i, %quotient
  }})",
                                              attributes))
                            .entry(),
                        {});
}

TEST(Ptx, RoundsEachOperationUnlessRelaxed) {
  EXPECT_THAT(ptx_with(""),
              AllOf(HasSubstr("mul.rn.f32"), HasSubstr("add.rn.f32"), HasSubstr("div.rn.f32"), Not(HasSubstr("fma"))));
  EXPECT_THAT(ptx_with("[relaxed]"), AllOf(HasSubstr("fma.rn.f32"), HasSubstr("div.approx")));
}

TEST(Ptx, AChoiceBetweenZerosIsNoMinimum) {
  const ir::Module module = ir::parse(R"(kernel k(%a: f32[], %x: f32, %n: i32) group(1, 1, 1) {
    %negative = lt %x, 0f
    %first = select %negative, %x, 0f
    store %a, 0, %first
    %y: f32 = convert %n
    %less = lt %x, %y
    %second = select %less, %x, %y
    store %a, 1, %second
  })");
  EXPECT_THAT(cuda::emit_ptx(module.entry(), {}), Not(HasSubstr("min.")));
}

TEST(Ptx, UsesAbsOnlyWhereTheResultIsPositive) {
  const auto magnitude_of = [](const std::string& element) {
    const std::string text =
        "kernel k(%a: " + element +
        "[], %b: i32[]) group(1, 1, 1) {\n%x = load %a, 0\n%y = add %x, 7\n%z = abs %y\nstore %b, 0, %z\n}";
    return cuda::emit_ptx(ir::parse(text).entry(), {});
  };
  EXPECT_THAT(magnitude_of("i32"), Not(HasSubstr("abs.")));
  EXPECT_THAT(magnitude_of("i16"), HasSubstr("abs."));
}

TEST(Ptx, ClampsBytesInWholeWords) {
  const ir::Module module = ir::parse(R"(kernel k(%a: i8[], %b: i32[]) group(1, 1, 1) {
    %x = load %a, 0
    %odd = or %x, 7
    %positive = max %odd, 0
    %clamped = min %positive, 5
    store %b, 0, %clamped
  })");
  const std::string ptx = cuda::emit_ptx(module.entry(), {});
  EXPECT_THAT(ptx, Not(::testing::ContainsRegex("(min|max)\\.[su]16")));
  EXPECT_THAT(ptx, ::testing::ContainsRegex("(min|max)(\\.relu)?\\.[su]32"));
}

TEST(Ptx, DeclaresItsGroupSizeAndLoadsReadOnlyBuffersWide) {
  EXPECT_THAT(ptx_with(""), AllOf(HasSubstr(".reqntid 128, 2, 1"), HasSubstr("ld.global.nc.v4")));
}

}  // namespace
}  // namespace landspout::backends::testing
