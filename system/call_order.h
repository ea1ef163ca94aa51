// What the VM asks of the engine for one plain call under `--offload-calls`, and the answer.
#pragma once
#include <atomic>
#include <cstdint>
#include <string>
#include <string_view>

namespace landspout::system {

/// Collects what the host later pays for touching the arrays that some calls have left on a device.
using Debt = std::atomic<int64_t>;

struct CallOrder {
  enum class Request : uint8_t {
    Open,      ///< Starts the driver. There is no call.
    Estimate,  ///< Needs no driver.
    Prepare,   ///< Compiles.
    Run,
  };
  /// Unless it is Done, the call has changed nothing.
  enum class Outcome : uint8_t {
    Done,
    Unprepared,      ///< These arguments need another kernel.
    Failed,          ///< It threw, or met a limit. The next call may not.
    Unfit,           ///< Calls of this size do not suit the device.
    Untranslatable,  ///< No device can run it.
    Redundant,       ///< The default device is the CPU, which is asked for by name.
  };

  Request request = Request::Run;
  std::string_view name;
  bool is_for_cpu = false;  ///< Otherwise it is for the default device.
  bool is_unasked = false;  ///< The program has not asked for a device, so nothing is worth a warning.
  /// What the call takes elsewhere, if that is known. A kernel that is sure to take longer is Unfit.
  double rival_nanos = 0;
  Debt* debt = nullptr;
  /// While this is not zero, whatever touches a resident array may soon run on the device itself, and runs up no debt.
  const std::atomic<int>* excuses = nullptr;

  Outcome outcome = Outcome::Done;
  bool has_had_effect = false;  ///< From then on, a Java exception is the call's own.
  std::string reason;
  std::string device;
  double operations = 0;      ///< The estimate.
  int64_t excused_nanos = 0;  ///< Of uploading what such touches had changed.
};

}  // namespace landspout::system
