#include "vm/jvm/offload/watched_method.h"

#include <fmt/core.h>

#include <utility>

#include "system/machine.h"
#include "vm/jvm/classes/loader.h"
#include "vm/jvm/classes/lookup.h"
#include "vm/jvm/offload/call_result.h"
#include "vm/jvm/offload/preparer.h"
#include "vm/jvm/offload/stream_calls.h"
#include "vm/jvm/runtime/exceptions.h"
#include "vm/jvm/threads/continuation.h"
#include "vm/jvm/threads/frames.h"

namespace landspout::jvm {
namespace {

using system::CallOrder;
using Outcome = CallOrder::Outcome;

constexpr double kNanosToCompile = 100e6;
constexpr double kNanosToOpenDevice = 400e6;
/// A first call with fewer than 8,192 elements or iterations is unlikely to outlast a compilation.
constexpr int kLeastEstimatedBits = 14;
/// The program waits for estimates this long, and for a twentieth of its time beyond that.
constexpr int64_t kNanosForEstimates = 200'000'000;
constexpr int kShareForEstimates = 20;
/// Watching costs a call about 30 ns.
constexpr int64_t kNanosOfInlinedCall = 3000;
/// A call may have to initialize some classes, each of which makes its kernel out of date.
constexpr int kMostAttempts = 16;

std::atomic<int> excuses = 0;
std::atomic<bool> is_device_open = false;
/// Waiting for an estimate moves it forward.
std::atomic<int64_t> start_of_patience = monotonic_nanos() - kNanosForEstimates * kShareForEstimates;

/// The JDK builds one terminal operation on another. Once a stream stays on the host, it is not asked about again.
thread_local const Object* stream_on_host = nullptr;

class Excuse {
 public:
  explicit Excuse(bool holds) : count_(holds ? 1 : 0) { excuses += count_; }
  Excuse(const Excuse&) = delete;
  Excuse& operator=(const Excuse&) = delete;
  ~Excuse() { excuses -= count_; }

 private:
  int count_;
};

std::string short_name_of(const Method& method) {
  const std::string& owner = method.owner->name;
  return fmt::format("{}.{}", std::string_view(owner).substr(owner.rfind('/') + 1), method.name);
}

std::string caller_of(const Thread& thread) {
  FrameWalker walker(thread);
  for (Activation next = walker.next(); next.method; next = walker.next()) {
    if (!next.method->owner->loader->is_boot() && !next.method->is_hidden && next.method->code())
      return fmt::format(" in {}, line {}", short_name_of(*next.method), next.method->code()->line_at(next.bci));
  }
  return {};
}

}  // namespace

WatchedMethod::WatchedMethod(Method& method, Method* operation, std::string obstacle, Options options)
    : Watch{.is_stream = operation != nullptr},
      method_(method),
      locking_entry_(method.is(classfile::kSynchronized) ? method.entry.load() : nullptr),
      name_(short_name_of(operation ? *operation : method)),
      is_jdks_(method.owner->loader->is_boot()),
      returns_numbers_(returns_numbers(method)),
      obstacle_(std::move(obstacle)),
      options_(options),
      device_(operation ? *operation : method) {}

void WatchedMethod::open_device_meanwhile() {
  prepare_meanwhile(nullptr, [](Object*) {
    CallOrder order{.request = Request::Open, .excuses = &excuses};
    DeviceCall::serve(order);
    is_device_open = true;
    if (order.outcome == Outcome::Unfit)
      fmt::print(stderr, "warning: --offload-calls cannot use its device: {}\n", order.reason);
  });
}

Slot WatchedMethod::run_body(Thread& thread, Slot* args) {
  if (locking_entry_) return locking_entry_(thread, args, method_);
  return method_.body.load(std::memory_order_acquire)(thread, args, method_);
}

Slot WatchedMethod::call(Thread& thread, Slot* args) {
  Group* group = nullptr;
  if (!leave_pending([&] {
        if (const std::optional<CallSize> size = measure(args)) group = &group_of(*size, thread);
      }))
    return 0;
  if (!group || group->placement.skips_call()) return run_body(thread, args);
  const Pin pin(thread);
  Slot result = 0;
  leave_pending([&] { result = place(thread, args, *group); });
  return result;
}

/// Nothing for a call that has to stay. A task calls virtually, which for `super.method()` would reach the override.
std::optional<CallSize> WatchedMethod::measure(const Slot* args) const {
  if (method_.is_static()) return measure_call(device_.types(), args);
  auto* receiver = from_slot<Object*>(args[0]);
  if (is_stream && receiver == stream_on_host) return std::nullopt;
  const std::optional<CallSize> size =
      is_stream ? measure_stream(device_.types(), args) : measure_call(device_.types(), args);
  return size && &select_method(*receiver->klass, method_) == &method_ ? size : std::nullopt;
}

WatchedMethod::Group& WatchedMethod::group_of(CallSize size, const Thread& thread) {
  Group* group = last_group_.load(std::memory_order_acquire);
  if (group && group->size == size) return *group;
  const std::lock_guard lock(mutex_);
  const auto [found, is_new] =
      groups_.try_emplace(size, size, is_jdks_ ? system::processor_count() : 1, options_.is_forced);
  group = &found->second;
  if (is_new) {
    if (options_.explains) group->caller = caller_of(thread);
    const auto known = untranslatable_.find(size.kind);
    const std::string& obstacle = known != untranslatable_.end() ? known->second : obstacle_;
    if (!obstacle.empty()) group->placement.note_obstacle(obstacle);
  }
  last_group_.store(group, std::memory_order_release);
  return *group;
}

/// A method's array is taken to be no longer than its earlier ones, or at first than its arguments. If it is, the call
/// fails on the device, and the host's run tells.
std::optional<int32_t> WatchedMethod::room_for(const Group& group, const Slot* args) const {
  if (!returns_numbers_) return 0;
  if (is_stream) return source_length(from_slot<Object*>(args[0]));
  return group.longest_result >= 0 ? group.longest_result.load() : longest_array(device_.types(), args);
}

Slot WatchedMethod::place(Thread& thread, Slot* args, Group& group) {
  Placement& placement = group.placement;
  const std::optional<int32_t> room = room_for(group, args);
  if (!room) placement.note_obstacle("the length of the result is not known beforehand");
  if (room && placement.wants_estimate()) estimate(group, args, *room);
  for (int attempt = 0; room && attempt < kMostAttempts; ++attempt) {
    const Placement::Choice choice = placement.choose(kNanosToCompile + (is_device_open ? 0 : kNanosToOpenDevice));
    if (choice.to_prepare && choice.waits) {
      prepare(group, *choice.to_prepare, args, *room);
      continue;
    }
    if (choice.to_prepare) prepare_later(group, *choice.to_prepare, args, *room);
    const Excuse excuse(choice.is_excused);
    if (choice.place == Place::Host) return run_on_host(thread, args, group);

    CallOrder order = order_for(Request::Run, group, choice.place);
    order.rival_nanos = choice.rival_nanos;
    const int64_t start = monotonic_nanos();
    const Slot result = device_.serve(order, args, *room);
    const auto nanos = static_cast<double>(monotonic_nanos() - start - order.excused_nanos);
    if (order.outcome == Outcome::Done) {
      placement.note_time(choice.place, nanos);
      note_result(group, result);
      if (is_stream) mark_consumed(from_slot<Object*>(args[0]));
      return result;
    }
    if (order.outcome == Outcome::Failed) {
      placement.note_failure(choice.place, nanos, order.reason);
      break;
    }
    note_refusal(group, choice.place, order);
  }
  return run_on_host(thread, args, group);
}

Slot WatchedMethod::run_on_host(Thread& thread, Slot* args, Group& group) {
  const int64_t start = monotonic_nanos();
  const Object* outer = std::exchange(stream_on_host, is_stream ? from_slot<Object*>(args[0]) : nullptr);
  const Slot result = run_body(thread, args);
  stream_on_host = outer;
  const int64_t nanos = monotonic_nanos() - start;
  group.placement.note_time(Place::Host, static_cast<double>(nanos));
  if (thread.exception) return result;
  note_result(group, result);
  const int bits = std::max(group.size.elements, group.size.integers);
  if (nanos < kNanosOfInlinedCall && bits > 0 && bits < kLeastEstimatedBits && !options_.is_forced)
    short_below = std::max(short_below.load(), 1 << bits);
  return result;
}

void WatchedMethod::note_result(Group& group, Slot result) const {
  const Object* array = returns_numbers_ ? from_slot<Object*>(result) : nullptr;
  if (array && array->length > group.longest_result) group.longest_result = array->length;
}

CallOrder WatchedMethod::order_for(Request request, Group& group, Place place) const {
  return {.request = request,
          .name = name_,
          .is_for_cpu = place == Place::Cpu,
          .is_unasked = is_jdks_,
          .debt = &group.placement.debt_of(place),
          .excuses = &excuses};
}

void WatchedMethod::estimate(Group& group, const Slot* args, int32_t room) {
  // Nothing tells how soon a search will end.
  if (is_stream && (name_.ends_with("Match") || name_.find(".find") != std::string::npos)) return;
  const int64_t start = monotonic_nanos();
  if (std::max(group.size.elements, group.size.integers) < kLeastEstimatedBits || start < start_of_patience) return;
  CallOrder order = order_for(Request::Estimate, group, Place::Cpu);
  device_.serve(order, args, room);
  start_of_patience += (monotonic_nanos() - start) * kShareForEstimates;
  if (order.outcome == Outcome::Done) group.placement.note_estimate(order.operations);
  if (order.outcome == Outcome::Untranslatable) note_refusal(group, Place::Cpu, order);
}

void WatchedMethod::prepare(Group& group, Place place, const Slot* args, int32_t room) {
  CallOrder order = order_for(Request::Prepare, group, place);
  device_.serve(order, args, room);
  // What has failed for these arguments is tried again with the next.
  if (order.outcome == Outcome::Done || order.outcome == Outcome::Failed) {
    group.placement.note_prepared(place, order.device);
  } else {
    note_refusal(group, place, order);
  }
}

void WatchedMethod::prepare_later(Group& group, Place place, const Slot* args, int32_t room) {
  Object* arguments = device_.boxed(args);
  if (is_stream) elements<Object*>(arguments)[0] = copy_of_stream(from_slot<Object*>(args[0]));
  prepare_meanwhile(arguments, [this, &group, place, room](Object* kept) {
    prepare(group, place, device_.unboxed(kept).data(), room);
  });
}

void WatchedMethod::note_refusal(Group& group, Place place, const CallOrder& order) {
  if (order.outcome == Outcome::Unprepared) return group.placement.note_unprepared(place);
  if (order.outcome != Outcome::Untranslatable) return group.placement.note_refusal(place, order.reason);
  group.placement.note_obstacle(order.reason);
  const std::lock_guard lock(mutex_);
  if (!untranslatable_.emplace(group.size.kind, order.reason).second) return;
  // Nobody has asked for the JDK's methods to run on a device, so it is no surprise if one cannot.
  if (!is_jdks_) {
    fmt::print(stderr, "warning: calls of {} stay on the host: {}\n", name_, order.reason);
  } else if (options_.explains) {
    fmt::print(stderr, "{}{} stays on the host: {}\n", name_, group.caller, order.reason);
  }
}

std::string WatchedMethod::explain() {
  const std::lock_guard lock(mutex_);
  std::string text;
  for (auto& [size, group] : groups_)
    text += fmt::format("calls of {}{}: {}\n", name_, group.caller, group.placement.explain());
  return text;
}

}  // namespace landspout::jvm
