// What the runtime asks of a GPU, and what it does when the driver fails.
#include <gmock/gmock.h>

#include <numeric>
#include <thread>

#include "ir/text.h"
#include "tests/runtime/fake_gpu.h"
#include "tests/runtime/fake_heap.h"
#include "vm/taskgraph/errors.h"
#include "vm/taskgraph/plan.h"

namespace {
thread_local int allocations_made = 0;
}

// Sanitizers bring their own, and then nothing is counted.
#if !__has_feature(address_sanitizer) && !__has_feature(thread_sanitizer)
void* operator new(size_t bytes) {
  ++allocations_made;
  return std::malloc(bytes);
}
void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, size_t /*bytes*/) noexcept { std::free(memory); }
#endif

namespace landspout::taskgraph {
namespace {

using frontend::Binding;
using testing::HasSubstr;

constexpr std::string_view kIncrement = R"(
func increment(%values: i32[], %length: i32) {
  for 0, %length, 1 [loop=annotated] (%i) {
    %old = load %values, %i
    %new = add %old, 1
    store %values, %i, %new
  }
})";

/// Each element depends on the one before, in a way that no scan can take.
constexpr std::string_view kRecurrence = R"(
func recurrence(%values: i32[], %length: i32) {
  %last = for 0, %length, 1, 1 (%i, %state) {
    %old = load %values, %i
    %square = mul %state, %state
    %new = xor %square, %old
    store %values, %i, %new
    yield %new
  }
})";

constexpr int kLarge = 1'300'003;

class OnAGpu : public testing::Test {
 protected:
  explicit OnAGpu(std::string_view task = kIncrement, std::vector<int> grid_bounds = {}) {
    runtime_.code.add_sketch(heap_.task_class, {.module = ir::parse(task),
                                                .paths = {{.argument = 1}},
                                                .bindings = {{Binding::Kind::Storage, 0}, {Binding::Kind::Length, 0}},
                                                .grid_bounds = std::move(grid_bounds)});
  }

  /// A graph that increments an array, which is made to hold 0, 1, 2, ..., and downloads it.
  std::shared_ptr<Graph> make_graph(const std::shared_ptr<FakeObject>& array, Mode upload, int length, Device& device) {
    const auto code = std::make_shared<FakeObject>();
    code->type = &heap_.task_class;
    array->type = &heap_.array_class;
    array->elements.resize(length);
    std::iota(array->elements.begin(), array->elements.end(), 0);
    const Definition definition{"g",
                                &device,
                                {{"g.t", &device, code, {array}}},
                                {{Declaration::Kind::ToDevice, upload, "", array},
                                 {Declaration::Kind::ToHost, Mode::EveryExecution, "", array}}};
    return std::make_shared<Graph>(runtime_, definition);
  }

  void make_plan(Mode upload, int length, bool has_address = true) {
    array_->has_address = has_address;
    plan_.emplace(runtime_, std::vector{make_graph(array_, upload, length, gpu_)});
  }

  void execute(int times = 1) {
    for (int i = 0; i < times; ++i) plan_->execute(0, {});
  }

  std::string error_of_execution() {
    try {
      execute();
    } catch (const JavaError& error) {
      return error.type + ": " + error.what();
    }
    return "none";
  }

  static void expect_incremented(const FakeObject& array, int times) {
    std::vector<int32_t> expected(array.elements.size());
    std::iota(expected.begin(), expected.end(), times);
    EXPECT_TRUE(expected == array.elements) << "the first is " << array.elements[0];
  }
  void expect_incremented(int times) { expect_incremented(*array_, times); }

  FakeGpu gpu_;
  FakeHeap heap_;
  Runtime runtime_{heap_, ""};
  std::shared_ptr<FakeObject> array_ = std::make_shared<FakeObject>();
  std::optional<Plan> plan_;
};

TEST_F(OnAGpu, RepeatedExecutionReplaysOneRecordingAndAllocatesNothing) {
  make_plan(Mode::EveryExecution, 100);
  execute(3);
  const int earlier = allocations_made;
  execute(50);
  EXPECT_EQ(allocations_made, earlier);
  EXPECT_EQ(gpu_.recordings, 1);
  EXPECT_EQ(gpu_.replays, 51);
  expect_incremented(53);
}

TEST_F(OnAGpu, LargeArrayIsPinnedOnceAndOverlapped) {
  make_plan(Mode::EveryExecution, kLarge);
  execute(4);
  EXPECT_EQ(gpu_.pins, 1);
  EXPECT_EQ(gpu_.launching_queues, Channel::kQueues);
  expect_incremented(4);
}

TEST_F(OnAGpu, LargeMovableArrayPassesThroughTheBounceBlocks) {
  make_plan(Mode::EveryExecution, kLarge, false);
  execute(4);
  expect_incremented(4);
}

TEST_F(OnAGpu, FreedMemoryIsReused) {
  make_plan(Mode::FirstExecution, 100);
  execute();
  plan_->free_memory();
  execute();
  EXPECT_EQ(gpu_.allocations, 1);
  expect_incremented(2);
}

TEST_F(OnAGpu, DataThatDoesNotFitRunsInBatches) {
  make_plan(Mode::EveryExecution, 3 * kLarge);
  gpu_.largest_allocation = 8 << 20;
  execute(2);
  EXPECT_EQ(heap_.printed, "");
  expect_incremented(2);
}

TEST_F(OnAGpu, DroppedPlansGiveTheirMemoryToTheNext) {
  for (int round = 0; round < 1000; ++round) {
    make_plan(Mode::EveryExecution, 100);
    execute(2);
  }
  EXPECT_EQ(gpu_.allocations, 1);
  expect_incremented(2);
}

TEST_F(OnAGpu, ThreadsRunTheirOwnGraphsAndShareOne) {
  constexpr int kThreads = 16;
  constexpr int kRounds = 12;
  array_->has_address = true;
  const std::shared_ptr<Graph> shared = make_graph(array_, Mode::EveryExecution, 50'000, gpu_);
  std::vector<std::jthread> threads;
  for (int thread = 0; thread < kThreads; ++thread) {
    threads.emplace_back([&, thread] {
      Plan sharing(runtime_, {shared});
      for (int round = 0; round < kRounds; ++round) {
        const auto array = std::make_shared<FakeObject>();
        array->has_address = round % 3 != 0;
        Device& device = (thread + round) % 2 == 0 ? gpu_ : cpu_device();
        Plan own(runtime_, {make_graph(array, Mode::EveryExecution, 1 + round * round * 1000, device)});
        for (int step = 0; step < 4; ++step) own.execute(0, {});
        expect_incremented(*array, 4);
        sharing.execute(0, {});
      }
    });
  }
  threads.clear();
  expect_incremented(kThreads * kRounds);
}

class WithSerialCode : public OnAGpu {
 protected:
  WithSerialCode() : OnAGpu(kRecurrence) {}

  void expect_result(int length) {
    make_plan(Mode::EveryExecution, length);
    plan_->configure(0, "tornado.debug", "true");
    execute();
    uint32_t state = 1;
    for (int i = 0; i < length; ++i) state = state * state ^ i;
    EXPECT_EQ(static_cast<uint32_t>(array_->elements.back()), state);
  }
};

TEST_F(WithSerialCode, ShortTaskStays) {
  expect_result(100);
  EXPECT_EQ(gpu_.launching_queues, 1);
}

TEST_F(WithSerialCode, LongTaskRunsOnTheCpu) {
  expect_result(100'000);
  EXPECT_EQ(gpu_.launching_queues, 0);
  EXPECT_THAT(heap_.printed, HasSubstr("few work-items of Fake GPU busy"));
}

/// The same for as many steps as the grid says, so that one plan can meet many sizes.
class WithAGrowingBound : public OnAGpu {
 protected:
  WithAGrowingBound() : OnAGpu(kRecurrence, /*grid_bounds=*/{1}) {}

  bool runs_on_gpu(int64_t steps) {
    const Grid grid{.dimensions = 1, .global = {steps, 1, 1}};
    plan_->execute(0, {&grid, 1});
    return &plan_->device_of(0) == &gpu_;
  }
};

TEST_F(WithAGrowingBound, TaskIsWeighedAgainForEachSize) {
  make_plan(Mode::FirstExecution, 100'000);
  for (const int steps : {10, 100, 90'000, 80'000, 20, 100'000}) EXPECT_EQ(runs_on_gpu(steps), steps <= 100) << steps;
  std::vector<int32_t> expected(100'000);
  std::iota(expected.begin(), expected.end(), 0);
  for (const int steps : {10, 100, 90'000, 80'000, 20, 100'000}) {
    uint32_t state = 1;
    for (int32_t& value : std::span(expected).first(steps)) value = static_cast<int32_t>(state = state * state ^ value);
  }
  EXPECT_TRUE(expected == array_->elements);
}

class WithAFault : public OnAGpu, public testing::WithParamInterface<FakeGpu::Kind> {};

TEST_P(WithAFault, FirstExecutionMovesToTheCpu) {
  make_plan(Mode::FirstExecution, 100);
  gpu_.fault = GetParam();
  execute(2);
  expect_incremented(2);
  EXPECT_THAT(heap_.printed, HasSubstr("warning: task g.t runs on the CPU, not on Fake GPU"));
  EXPECT_THAT(heap_.printed, HasSubstr("the driver says no"));
}

TEST_P(WithAFault, WithoutRecoveryItIsAnExceptionAndTheHostIsWhole) {
  make_plan(Mode::FirstExecution, 100);
  plan_->configure(0, "tornado.recover.bailout", "False");
  gpu_.fault = GetParam();
  EXPECT_THAT(error_of_execution(), HasSubstr("the driver says no"));
  expect_incremented(0);
  gpu_.fault.reset();
  execute();
  expect_incremented(1);
}

INSTANTIATE_TEST_SUITE_P(Each, WithAFault,
                         testing::Values(FakeGpu::Kind::OutOfMemory, FakeGpu::Kind::Compile, FakeGpu::Kind::Launch,
                                         FakeGpu::Kind::Lost));

TEST_F(OnAGpu, LosingTheDeviceCostsNothingIfTheHostHasTheData) {
  make_plan(Mode::EveryExecution, 100);
  execute(4);
  gpu_.fault = FakeGpu::Kind::Lost;
  execute();
  expect_incremented(5);
}

TEST_F(OnAGpu, LosingDataThatOnlyTheDeviceHadIsAnException) {
  make_plan(Mode::FirstExecution, 100);
  execute(4);
  gpu_.fault = FakeGpu::Kind::Lost;
  EXPECT_THAT(error_of_execution(), HasSubstr("TornadoFailureException: Graph g failed, and has dropped its data"));
  expect_incremented(4);
}

}  // namespace
}  // namespace landspout::taskgraph
