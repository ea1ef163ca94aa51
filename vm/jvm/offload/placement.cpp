#include "vm/jvm/offload/placement.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <utility>
#include <vector>

#include "system/machine.h"

namespace landspout::jvm {
namespace {

constexpr std::array kDevices = {Place::Device, Place::Cpu};

/// Binding a call's arguments and launching a kernel take about as long.
constexpr double kShortestCall = 40e3;
constexpr int kSkippedCalls = 255;
/// What calls have to take together before they are compiled for.
constexpr double kLeastTotal = 10e6;
constexpr double kNanosPerOperation = 0.3;

constexpr double kWindow = 10e6;
constexpr double kLongCall = 100e6;  // It is a window by itself.
/// A trial ends early once it is this many times slower.
constexpr double kClearLoss = 3;
/// A device has to win by this much.
constexpr double kMargin = 1.15;
/// Data that is done with so soon fits one core's cache, and other cores would take it from there. The program pays for
/// that later, where no clock of ours sees it.
constexpr double kCachedCall = 500e3;
constexpr double kMarginIfCached = 1.6;
/// Trial number n + 1 is due after n times this much work for each unit of time that the last took.
constexpr double kPatience = 16;
/// The most that the CPU device is expected to gain on each core.
constexpr double kCpuGain = 4;
constexpr int kMostPreparations = 12;

std::string duration(double nanos) {
  if (nanos < 1e6) return fmt::format("{:.3g} us", nanos / 1e3);
  return nanos < 1e9 ? fmt::format("{:.3g} ms", nanos / 1e6) : fmt::format("{:.3g} s", nanos / 1e9);
}

}  // namespace

// Threads race here, which only loses counts.
bool Placement::skips_call() {
  const int left = calls_to_skip_.load(std::memory_order_relaxed);
  if (left > 0) calls_to_skip_.store(left - 1, std::memory_order_relaxed);
  return left > 0;
}

bool Placement::wants_estimate() { return !is_forced_ && !is_estimated_.test() && !is_estimated_.test_and_set(); }

double Placement::weighted_cost(Place place) {
  if (place == Place::Host) return at(place).cost;
  const bool is_cached = place == Place::Cpu && host_threads_ == 1 && at(Place::Host).cost < kCachedCall;
  return at(place).cost * (is_cached ? kMarginIfCached : kMargin);
}

Place Placement::cheapest(std::optional<Place> but) {
  Place best = Place::Host;
  for (const Place place : kDevices) {
    if (place != but && at(place).state == State::Ready && weighted_cost(place) < weighted_cost(best)) best = place;
  }
  return best;
}

bool Placement::deserves_trial(Place place, Place best) {
  const Record& record = at(place);
  const double best_cost = at(best).cost;
  if (place == best) return false;
  if (place == Place::Cpu && at(Place::Device).state != State::Refused) {
    const double hope = at(Place::Host).cost * host_threads_ / system::processor_count() / kCpuGain;
    if (at(Place::Device).cost == kUnknown || hope >= best_cost) return false;
  }
  if (record.cost == kUnknown || weighted_cost(place) < weighted_cost(best)) return true;
  const double hopelessness = std::max(1.0, record.cost / best_cost / kClearLoss);
  return record.rest_nanos >
         std::max({record.trial_nanos, record.cost, kWindow}) * std::max(record.trials, 1) * kPatience * hopelessness;
}

Placement::Choice Placement::choose_forced() {
  for (const Place place : kDevices) {
    if (at(place).state == State::Ready) return {.place = place};
    if (at(place).state != State::Refused) return {.to_prepare = place, .waits = true};
  }
  return {};
}

void Placement::consider_others(Choice& choice, double nanos_to_prepare) {
  for (const Place place : {Place::Device, Place::Cpu, Place::Host}) {
    Record& record = at(place);
    if (record.state == State::Refused || !deserves_trial(place, choice.place)) continue;
    if (place != Place::Host && record.state != State::Ready) {
      choice.waits = at(choice.place).cost > 2 * nanos_to_prepare;
      if (std::exchange(record.state, State::Preparing) == State::Unprepared || choice.waits) choice.to_prepare = place;
      return;
    }
    trial_ = choice.place = place;
    ++record.trials;
    record.trial_nanos = 0;
    record.last_mean = kUnknown;
    return;
  }
}

Placement::Choice Placement::choose(double nanos_to_prepare) {
  const std::lock_guard lock(mutex_);
  if (is_forced_) return choose_forced();
  const Place best = cheapest();
  const double host_cost = at(Place::Host).cost;
  Choice choice{.place = trial_.value_or(best)};
  if (!trial_ && best == Place::Host && host_cost < kShortestCall) {
    calls_to_skip_ = kSkippedCalls;
    skipped_calls_ += kSkippedCalls;
  } else if (!trial_ && host_cost != kUnknown && total_nanos_ + host_cost >= kLeastTotal) {
    consider_others(choice, nanos_to_prepare);
  }
  const Record& device = at(Place::Device);
  const bool may_go_there = device.state != State::Refused && (device.cost < at(best).cost || device.cost == kUnknown);
  choice.is_excused = choice.place != Place::Device && (may_go_there || best == Place::Device);
  // Only an estimate is known of a host that has not run a call, and that may be far too low.
  choice.rival_nanos = at(Place::Host).calls > 0 ? at(cheapest(choice.place)).cost : host_cost * kClearLoss;
  return choice;
}

void Placement::note_estimate(double operations) {
  const std::lock_guard lock(mutex_);
  const double nanos = operations * kNanosPerOperation / host_threads_;
  if (at(Place::Host).calls == 0 && nanos >= kLeastTotal) at(Place::Host).cost = nanos;
}

void Placement::add_sample(Place place, double nanos) {
  Record& record = at(place);
  nanos += static_cast<double>(record.debt.exchange(0));
  total_nanos_ += nanos;
  for (Record& other : records_) other.rest_nanos = &other != &record ? other.rest_nanos + nanos : 0;
  if (trial_ == place) record.trial_nanos += nanos;
  if (place == Place::Host && (record.calls == 0 || (record.trials == 0 && nanos < record.cost))) record.cost = nanos;

  const double clear_loss = trial_ == place ? kClearLoss * at(cheapest(place)).cost : kUnknown;
  if (std::exchange(last_, place) != place) {
    window_nanos_ = window_calls_ = 0;
    if (nanos < clear_loss + kLongCall) return;
  }
  window_nanos_ += nanos;
  const double mean = window_nanos_ / ++window_calls_;
  if (window_nanos_ < kLongCall && (window_calls_ < 2 || (window_nanos_ < kWindow && mean < clear_loss))) return;
  record.cost = std::min(mean, std::exchange(record.last_mean, mean));
  window_nanos_ = window_calls_ = 0;
  if (trial_ == place) trial_.reset();
}

void Placement::note_time(Place place, double nanos) {
  const std::lock_guard lock(mutex_);
  add_sample(place, nanos);
  ++at(place).calls;
}

void Placement::note_failure(Place place, double nanos, const std::string& reason) {
  const std::lock_guard lock(mutex_);
  Record& record = at(place);
  record.reason = reason;
  // The host's run comes between any two failures, so no window would ever fill.
  const double cost = nanos + at(Place::Host).cost;
  record.cost = std::exchange(record.last_mean, cost) >= cost / 2 ? cost : record.cost;
  record.rest_nanos = 0;
  if (trial_ == place) trial_.reset();
}

void Placement::note_prepared(Place place, const std::string& device) {
  const std::lock_guard lock(mutex_);
  Record& record = at(place);
  if (record.state != State::Refused) record.state = State::Ready;
  record.device = device;
}

void Placement::note_unprepared(Place place) {
  std::unique_lock lock(mutex_);
  Record& record = at(place);
  if (record.state != State::Ready) return;
  record.state = State::Unprepared;
  if (trial_ == place) trial_.reset();
  ++record.preparations;
  if (is_forced_ || record.preparations < kMostPreparations || record.calls > 4 * record.preparations) return;
  lock.unlock();
  note_refusal(place, "nearly every call would need a kernel of its own");
}

void Placement::note_refusal(Place place, const std::string& reason) {
  const std::lock_guard lock(mutex_);
  at(place).state = State::Refused;
  at(place).reason = reason.substr(0, reason.find('\n'));
  if (trial_ == place) trial_.reset();
}

void Placement::note_obstacle(const std::string& reason) {
  is_estimated_.test_and_set();
  for (const Place place : kDevices) note_refusal(place, reason);
}

std::string Placement::reason_to_stay() {
  std::vector<std::string> reasons;
  for (const Place place : kDevices) {
    const Record& record = at(place);
    const std::string subject = record.device.empty() ? "" : "on " + record.device + " ";
    if (!record.reason.empty()) {
      if (std::ranges::count(reasons, record.reason) == 0) reasons.push_back(subject + record.reason);
    } else if (record.cost != kUnknown) {
      reasons.push_back(fmt::format("{}a call takes {} with its transfers", subject, duration(record.cost)));
    } else if (record.state == State::Preparing || record.state == State::Ready) {
      reasons.push_back(record.calls > 0 ? subject + "the trial had not ended"
                                         : "no call came after the kernel was ready");
    }
  }
  if (!reasons.empty()) return fmt::to_string(fmt::join(reasons, "; "));
  return at(Place::Host).cost < kShortestCall ? "each is too short to gain from a device"
                                              : "together they are too short to repay a compilation";
}

std::string Placement::explain() {
  const std::lock_guard lock(mutex_);
  std::vector<std::string> parts;
  for (const Place place : {Place::Device, Place::Cpu, Place::Host}) {
    const Record& record = at(place);
    const int64_t calls = record.calls + (place == Place::Host ? skipped_calls_ - calls_to_skip_ : 0);
    if (calls == 0) continue;
    parts.push_back(fmt::format("{} on {}{}", calls, place == Place::Host ? "the host" : record.device,
                                record.cost != kUnknown ? " at " + duration(record.cost) : ""));
  }
  const bool has_moved = last_ != Place::Host || cheapest() != Place::Host;
  return fmt::format("{}{}", fmt::join(parts, ", "), has_moved ? "" : "; they stayed because " + reason_to_stay());
}

}  // namespace landspout::jvm
