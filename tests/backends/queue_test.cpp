// Transfers, ordering, events, recordings and failures, on every device.
#include <gmock/gmock.h>

#include <csignal>
#include <numeric>
#include <thread>

#include "tests/backends/on_each_device.h"

namespace landspout::backends::testing {
namespace {

using ::testing::Each;
using ::testing::ElementsAre;

constexpr int kCount = 4096;

/// Reads what other groups wrote in the launch before, so any overlap of two launches shows.
constexpr std::string_view kStep = R"(kernel step(%from: i32[], %to: i32[]) group(1, 1, 1) {
  %i: i32 = group_id
  %mirrored = sub 4095, %i
  %old = load %from, %mirrored
  %new = add %old, 1
  store %to, %i, %new
})";

class Queues : public DeviceTest {
 protected:
  /// Two arrays in one allocation. Each round adds two to the first.
  struct Counter {
    Counter(Device& device, const Kernel& step)
        : kernel(step), memory(device.allocate(2 * kBytes)), queue(device.create_queue()) {
      queue->zero(first(), kBytes);
    }
    Slice first() const { return {memory.get(), 0}; }
    void count(Queue& on, int rounds) const {
      const Slice second = {memory.get(), kBytes};
      for (int i = 0; i < rounds; ++i) {
        on.launch(kernel, {kCount, 1, 1}, std::array<KernelArgument, 2>{{{first()}, {second}}});
        on.launch(kernel, {kCount, 1, 1}, std::array<KernelArgument, 2>{{{second}, {first()}}});
      }
    }
    std::vector<int> values() const {
      std::vector<int> host(kCount);
      queue->download(host.data(), first(), kBytes);
      queue->finish();
      return host;
    }

    static constexpr size_t kBytes = kCount * sizeof(int);
    const Kernel& kernel;
    std::unique_ptr<Memory> memory;
    std::unique_ptr<Queue> queue;
  };

  void expect_round_trip(std::vector<int>& there, std::vector<int>& back) {
    const size_t bytes = there.size() * sizeof(int);
    std::iota(there.begin(), there.end(), 1);
    const std::unique_ptr<Memory> memory = device().allocate(bytes + 4);
    const std::unique_ptr<Queue> queue = device().create_queue();
    queue->upload({memory.get(), 4}, there.data(), bytes);
    queue->download(back.data(), {memory.get(), 4}, bytes);
    queue->finish();
    EXPECT_TRUE(there == back);
  }
};

TEST_P(Queues, MoveAnyRangeOfBytes) {
  const std::unique_ptr<Memory> memory = device().allocate(8);
  const std::unique_ptr<Queue> queue = device().create_queue();
  std::array<char, 8> bytes = {1, 2, 3, 4, 5, 6, 7, 8};
  queue->upload({memory.get(), 0}, bytes.data(), 8);
  queue->copy({memory.get(), 5}, {memory.get(), 1}, 2);
  queue->zero({memory.get(), 1}, 3);
  queue->zero({memory.get(), 0}, 0);
  queue->download(bytes.data(), {memory.get(), 0}, 8);
  queue->finish();
  EXPECT_THAT(bytes, ElementsAre(1, 0, 0, 0, 5, 2, 3, 8));
}

TEST_P(Queues, MoveLargeArrays) {
  std::vector<int> there(5'000'003), back(there.size());
  expect_round_trip(there, back);
}

TEST_P(Queues, MoveArraysThatArePinnedInPartOrTwice) {
  std::vector<int> there(300'000), back(there.size());
  const auto middle = device().pin(&there[100'001], 40'000);
  const auto overlapping = device().pin(&there[105'000], 400'000);
  auto whole = device().pin(back.data(), back.size() * sizeof(int));
  const auto part = device().pin(&back[7], 100);
  whole.reset();
  expect_round_trip(there, back);
}

TEST_P(Queues, RunKernelsInOrder) {
  const Counter counter(device(), *load(kStep)->kernel);
  counter.count(*counter.queue, 100);
  EXPECT_THAT(counter.values(), Each(200));
}

TEST_P(Queues, WaitForEachOthersEvents) {
  const Counter counter(device(), *load(kStep)->kernel);
  const std::unique_ptr<Queue> other = device().create_queue();
  const std::unique_ptr<Event> start = counter.queue->mark();
  other->wait_for(*start);
  counter.count(*other, 20);
  const std::unique_ptr<Event> end = other->mark();
  counter.queue->wait_for(*end);
  EXPECT_THAT(counter.values(), Each(40));
  other->finish();
  EXPECT_GT(end->since(*start).count(), 0);
}

TEST_P(Queues, ShareKernelsAcrossThreads) {
  const auto step = load(kStep);
  std::vector<std::jthread> threads;
  for (int rounds = 10; rounds < 14; ++rounds) {
    threads.emplace_back([&, rounds] {
      const Counter counter(device(), *step->kernel);
      counter.count(*counter.queue, rounds);
      EXPECT_THAT(counter.values(), Each(2 * rounds));
    });
  }
}

TEST_P(Queues, ReplayRecordingsAndSurviveAbandonedOnes) {
  const Counter counter(device(), *load(kStep)->kernel);
  const auto recording = counter.queue->record([&] { counter.count(*counter.queue, 50); });
  if (!recording) GTEST_SKIP() << "the device has no recordings";
  EXPECT_THROW(counter.queue->record([] { throw std::runtime_error("abandoned"); }), std::runtime_error);
  for (int i = 0; i < 3; ++i) counter.queue->replay(*recording);
  EXPECT_THAT(counter.values(), Each(300));
}

TEST_P(Queues, BringSmallResultsOfRoundsThatComeBackOftenAndOfReplays) {
  const Counter counter(device(), *load(kStep)->kernel);
  const int rounds = device().info().is_gpu ? 1500 : 5;
  for (int round = 1; round <= rounds; ++round) {
    counter.count(*counter.queue, 1);
    ASSERT_THAT(counter.values(), Each(2 * round));
  }
  std::vector<int> pinned(kCount);
  const auto pin = device().pin(pinned.data(), Counter::kBytes);
  const auto recording = counter.queue->record([&] {
    counter.count(*counter.queue, 1);
    counter.queue->download(pinned.data(), counter.first(), Counter::kBytes);
  });
  for (int replays = 1, done = rounds; recording && replays < 4; ++replays) {
    for (int i = 0; i < replays; ++i, ++done) counter.queue->replay(*recording);
    counter.queue->finish();
    EXPECT_THAT(pinned, Each(2 * done));
  }
}

TEST_P(Queues, ReportThatMemoryHasRunOut) {
  try {
    device().allocate(size_t{1} << 50);
    FAIL() << "allocated a petabyte";
  } catch (const DeviceError& error) {
    EXPECT_EQ(error.kind, DeviceError::Kind::OutOfMemory) << error.what();
  }
}

TEST_P(Queues, LeaveTheHostsSignalHandlersAlone) {
  const Counter counter(device(), *load(kStep)->kernel);
  counter.count(*counter.queue, 1);
  counter.queue->finish();
  for (const int signal : {SIGFPE, SIGSEGV, SIGUSR2, SIGINT}) {
    struct sigaction action = {};
    sigaction(signal, nullptr, &action);
    EXPECT_TRUE(action.sa_handler == SIG_DFL || action.sa_handler == SIG_IGN) << "signal " << signal;
  }
}

LANDSPOUT_ON_EACH_DEVICE(Queues);

}  // namespace
}  // namespace landspout::backends::testing
