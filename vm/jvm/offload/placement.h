// Decides where the calls of one method and size run, from what they have cost in each place.
//
// They start on the host, and go on there while a kernel is compiled, unless one of them would outlast that. Then a
// device gets a *trial*: one call that moves the data, and a window of calls that are timed. The cheapest place keeps
// the calls, and the others get further trials ever more rarely. A device's cost includes what the host later pays for
// touching the arrays that were left there.
#pragma once

#include <array>
#include <limits>
#include <mutex>
#include <optional>
#include <string>

#include "system/call_order.h"

namespace landspout::jvm {

enum class Place : uint8_t { Host, Device, Cpu };

/// Thread-safe. Times are in nanoseconds.
class Placement {
 public:
  struct Choice {
    Place place = Place::Host;
    std::optional<Place> to_prepare;
    bool waits = false;       // For that, and then chooses again.
    bool is_excused = false;  // See CallOrder::excuses.
    double rival_nanos = 0;
  };

  /// `host_threads` share a call on the host. If `is_forced`, each call goes to the first device that can run it.
  Placement(int host_threads, bool is_forced) : host_threads_(host_threads), is_forced_(is_forced) {}

  /// Most calls that are too short for any device are not even timed.
  bool skips_call();
  /// True once, before the first call.
  bool wants_estimate();
  Choice choose(double nanos_to_prepare);

  void note_estimate(double operations);
  void note_time(Place place, double nanos);
  /// The call had to run on the host after that long.
  void note_failure(Place place, double nanos, const std::string& reason);
  void note_prepared(Place place, const std::string& device);
  void note_unprepared(Place place);
  void note_refusal(Place place, const std::string& reason);
  /// No device can run the calls.
  void note_obstacle(const std::string& reason);
  system::Debt& debt_of(Place place) { return at(place).debt; }

  /// Where the calls ran, and why.
  std::string explain();

 private:
  static constexpr double kUnknown = std::numeric_limits<double>::infinity();
  enum class State : uint8_t { Unprepared, Preparing, Ready, Refused };

  struct Record {
    State state = State::Unprepared;
    double cost = kUnknown;  // Of one call: the lower of the last two windows' means.
    double last_mean = kUnknown;
    int64_t calls = 0;
    int preparations = 0;
    int trials = 0;
    double trial_nanos = 0;  // What the last one took.
    double rest_nanos = 0;   // What calls have taken elsewhere since.
    system::Debt debt = 0;
    std::string device;
    std::string reason;
  };

  Record& at(Place place) { return records_[static_cast<size_t>(place)]; }
  double weighted_cost(Place place);
  Place cheapest(std::optional<Place> but = std::nullopt);
  bool deserves_trial(Place place, Place best);
  Choice choose_forced();
  void consider_others(Choice& choice, double nanos_to_prepare);
  void add_sample(Place place, double nanos);
  std::string reason_to_stay();

  int host_threads_;
  bool is_forced_;
  std::atomic<int> calls_to_skip_ = 0;
  std::atomic<int64_t> skipped_calls_ = 0;
  std::atomic_flag is_estimated_;
  std::mutex mutex_;
  std::array<Record, 3> records_;
  std::optional<Place> trial_;
  std::optional<Place> last_;
  double total_nanos_ = 0;
  double window_nanos_ = 0;
  int window_calls_ = 0;
};

}  // namespace landspout::jvm
