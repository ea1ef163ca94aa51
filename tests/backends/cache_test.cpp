// The kernel cache and the memory pool, on a device that only counts.
#include <gtest/gtest.h>

#include <fstream>

#include "backends/kernel_cache.h"
#include "backends/memory_pool.h"
#include "ir/text.h"
#include "tests/backends/temporary_folder.h"

namespace landspout::backends::testing {
namespace {

namespace fs = std::filesystem;
using Origin = CachedKernel::Origin;

struct CountingDevice : Device {
  struct Block : Memory {
    Block(CountingDevice& owner, size_t count) : device(owner), bytes(count) { device.allocated += bytes; }
    ~Block() override { device.allocated -= bytes; }
    size_t size() const override { return bytes; }
    CountingDevice& device;
    size_t bytes;
  };

  const DeviceInfo& info() const override { return description; }
  const ir::DeviceTraits& traits() const override { return limits; }
  std::unique_ptr<Queue> create_queue() override { return nullptr; }

  std::unique_ptr<Memory> allocate(size_t bytes) override {
    if (allocated + bytes > description.memory_bytes) throw DeviceError(DeviceError::Kind::OutOfMemory, "full");
    return std::make_unique<Block>(*this, bytes);
  }

  Binary compile(const ir::Function& kernel) override {
    ++compilations;
    if (is_broken) throw DeviceError(DeviceError::Kind::Compile, "broken");
    return {format, kernel.name};
  }

  std::unique_ptr<Kernel> load(const Binary& binary, const ir::Function& /*kernel*/) override {
    if (binary.code != format) throw DeviceError(DeviceError::Kind::Compile, "not my binary");
    return std::make_unique<Kernel>();
  }

  DeviceInfo description{.memory_bytes = 16 << 20};
  ir::DeviceTraits limits;
  std::string format = "first";
  bool is_broken = false;
  std::atomic<int> compilations = 0;
  size_t allocated = 0;
};

class Cache : public ::testing::Test {
 protected:
  /// As a new process would.
  Origin get_afresh() { return KernelCache(directory_).get(device_, std::array{kernel(0)}).front().origin; }
  const ir::Function* kernel(size_t i) const { return module_.functions[i].get(); }

  TemporaryFolder folder_;
  fs::path directory_ = folder_.path / "with spaces" / "kernels";
  CountingDevice device_;
  ir::Module module_ = ir::parse(R"x(
    kernel first(%a: i32[]) group(32, 1, 1) { store %a, 0, 1 }
    kernel "same(int)"(%b: i32[]) group(32, 1, 1) { store %b, 0, 1 [at(Other method Other.java 3)] }
    kernel wider(%a: i32[]) group(64, 1, 1) { store %a, 0, 1 })x");
};

TEST_F(Cache, CompilesEqualKernelsOnce) {
  KernelCache cache("");
  const auto kernels = cache.get(device_, std::array{kernel(0), kernel(1), kernel(2)});
  EXPECT_EQ(kernels[0].loaded, kernels[1].loaded);
  EXPECT_NE(kernels[0].loaded, kernels[2].loaded);
  EXPECT_EQ(cache.get(device_, std::array{kernel(2)}).front().origin, Origin::Memory);
  EXPECT_EQ(device_.compilations, 2);
}

TEST_F(Cache, ForgetsFailures) {
  KernelCache cache("");
  device_.is_broken = true;
  EXPECT_THROW(cache.get(device_, std::array{kernel(0), kernel(1)}), DeviceError);
  device_.is_broken = false;
  EXPECT_EQ(cache.get(device_, std::array{kernel(0)}).front().loaded->listing, "first");
}

TEST_F(Cache, KeepsBinariesOnDiskForOneCompiler) {
  EXPECT_EQ(get_afresh(), Origin::Compiler);
  EXPECT_EQ(get_afresh(), Origin::Disk);
  EXPECT_EQ(fs::status(directory_).permissions(), fs::perms::owner_all);
  device_.description.compiler_identity = "a newer driver";
  EXPECT_EQ(get_afresh(), Origin::Compiler);
  device_.format = "changed without notice";
  EXPECT_EQ(get_afresh(), Origin::Compiler);
}

TEST_F(Cache, TakesAnyDamageForAMiss) {
  get_afresh();
  const fs::path file = *fs::directory_iterator(directory_);
  for (uintmax_t at = 0; at < fs::file_size(file); ++at) {
    std::fstream stream(file);
    const auto byte = static_cast<char>(stream.seekg(static_cast<std::streamoff>(at)).get() ^ 1);
    stream.seekp(static_cast<std::streamoff>(at)).put(byte).flush();
    EXPECT_EQ(get_afresh(), Origin::Compiler) << "changed at " << at;
    fs::resize_file(file, at);
    EXPECT_EQ(get_afresh(), Origin::Compiler) << "cut at " << at;
  }
  EXPECT_EQ(get_afresh(), Origin::Disk);
}

TEST_F(Cache, DistrustsADirectoryThatOthersCanWrite) {
  get_afresh();
  fs::permissions(directory_, fs::perms::all);
  EXPECT_EQ(get_afresh(), Origin::Compiler);
}

TEST_F(Cache, WorksWhereNoDirectoryCanBeMade) {
  std::ofstream(directory_.parent_path()) << "a file";
  EXPECT_EQ(get_afresh(), Origin::Compiler);
  EXPECT_EQ(get_afresh(), Origin::Compiler);
}

TEST_F(Cache, StaysWithinItsCapacityAndDeletesOnlyItsOwn) {
  DiskCache disk(directory_, 20'000);
  std::ofstream(directory_ / "notes.txt") << "mine";
  for (int i = 0; i < 100; ++i) disk.store(std::to_string(i), {std::string(1000, 'x')});
  uintmax_t bytes = 0;
  for (const auto& entry : fs::directory_iterator(directory_)) bytes += entry.file_size();
  EXPECT_LE(bytes, 20'000U);
  EXPECT_GE(bytes, 10'000U);
  EXPECT_TRUE(fs::exists(directory_ / "notes.txt"));
}

TEST(Pool, ReusesBlocksOfAboutTheSize) {
  CountingDevice device;
  MemoryPool pool(device);
  MemoryPool::Block block = pool.allocate(10'000);
  const Memory* first = block.get();
  block.reset();
  EXPECT_EQ(pool.bytes_in_use(), 0U);
  const MemoryPool::Block small = pool.allocate(0);
  EXPECT_NE(small.get(), first);
  EXPECT_EQ(pool.allocate(9'900).get(), first);
  EXPECT_GE(pool.allocate(10'241)->size(), 10'241U);
}

TEST(Pool, KeepsLittleIdleAndGivesThatUpWhenMemoryRunsOut) {
  CountingDevice device;
  MemoryPool pool(device);
  for (size_t bytes = 1000; bytes < (8 << 20); bytes += bytes / 4) pool.allocate(bytes);
  EXPECT_GT(device.allocated, 0U);
  EXPECT_LE(device.allocated, 1U << 20);
  const MemoryPool::Block all = pool.allocate(16 << 20);
  EXPECT_THROW(pool.allocate(1), DeviceError);
}

}  // namespace
}  // namespace landspout::backends::testing
