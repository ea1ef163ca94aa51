#include "tools/tornado-test/class_run.h"

#include <fmt/core.h>

#include <utility>

#include "tools/tornado-test/jvm_run.h"

namespace landspout::tools {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::string_view kWholeClass = "(class)";

// The exceptions by which a test says that it does not apply to the device, with TornadoVM's labels.
constexpr std::pair<std::string_view, std::string_view> kUnsupportedLabels[] = {
    {"TornadoVMPTXNotSupported", "PTX CONFIGURATION UNSUPPORTED"},
    {"TornadoVMOpenCLNotSupported", "OPENCL CONFIGURATION UNSUPPORTED"},
    {"TornadoVMSPIRVNotSupported", "SPIRV CONFIGURATION UNSUPPORTED"},
    {"TornadoVMMetalNotSupported", "METAL CONFIGURATION UNSUPPORTED"},
    {"TornadoVMCUDANotSupported", "CUDA CONFIGURATION UNSUPPORTED"},
    {"TornadoNoOpenCLPlatformException", "OPENCL CONFIGURATION UNSUPPORTED"},
    {"TornadoVMMultiDeviceNotSupported", "[UNSUPPORTED] MULTI-DEVICE CONFIGURATION REQUIRED"},
    {"UnsupportedConfigurationException", "UNSUPPORTED CONFIGURATION: {}"},
    {"TornadoDeviceFP64NotSupported", "FP64 UNSUPPORTED FOR CURRENT DEVICE"},
    {"TornadoDeviceFP16NotSupported", "FP16 UNSUPPORTED FOR CURRENT DEVICE"},
    {"TornadoDeviceFP8NotSupported", "FP8 UNSUPPORTED FOR CURRENT DEVICE"},
    {"TornadoDeviceMMANotSupported", "MMA UNSUPPORTED FOR CURRENT DEVICE"},
};

TestResult judge(const Event& event) {
  if (event.kind == "ignore") return {event.name, Verdict::kIgnored};
  if (event.kind == "unsupported") return {event.name, Verdict::kUnsupported, "NOT VALID TEST: UNSUPPORTED"};
  if (event.kind == "assume") return {event.name, Verdict::kUnsupported, "UNSUPPORTED ASSUMPTION: " + event.message};
  for (const auto& [exception, label] : kUnsupportedLabels) {
    if (exception == event.exception) {
      return {event.name, Verdict::kUnsupported, fmt::format(fmt::runtime(label), event.message)};
    }
  }
  return {event.name, Verdict::kFail, event.message, event.trace};
}

class ClassRun {
 public:
  ClassRun(const Target& target, const std::function<void(const TestResult&)>& on_result)
      : result_{target}, on_result_(on_result) {}

  /// Returns whether tests may be left for another JVM.
  bool run_remaining(launcher::Words command, const Limits& limits) {
    launcher::append(command, {"run", result_.target.class_name, result_.target.method});
    for (const TestResult& done : result_.tests) command.push_back(done.name);
    const auto fault = run_jvm(command, limits, [&](const Event& event) { handle(event); });
    if (!fault) return false;
    if (!running_) {
      record({std::string(kWholeClass), Verdict::kFail, *fault});
      return false;
    }
    // A test that runs a second time cannot be skipped by name, and would crash every new JVM.
    const bool repeats = std::ranges::count(result_.tests, running_->name, &TestResult::name) > 0;
    running_ = TestResult{running_->name, Verdict::kFail, *fault};
    finish_test();
    return !repeats;
  }

  ClassResult finish() {
    if (result_.tests.empty()) record({result_.target.method, Verdict::kFail, "there is no such test"});
    return std::move(result_);
  }

 private:
  void handle(const Event& event) {
    if (event.kind == "heap" || event.kind == "end") return;
    if (event.kind == "start") {
      running_ = TestResult{event.name};
      started_ = Clock::now();
    } else if (event.kind == "finish") {
      finish_test();
    } else if (!running_) {
      record(judge(event));
    } else if (running_->verdict != Verdict::kFail) {
      running_ = judge(event);
    }
  }

  void finish_test() {
    if (!running_) return;
    running_->seconds = std::chrono::duration<double>(Clock::now() - started_).count();
    record(*std::exchange(running_, std::nullopt));
  }

  void record(TestResult test) {
    on_result_(test);
    result_.tests.push_back(std::move(test));
  }

  ClassResult result_;
  const std::function<void(const TestResult&)>& on_result_;
  std::optional<TestResult> running_;
  Clock::time_point started_;
};

}  // namespace

ClassResult run_class(const launcher::Words& runner, const Target& target, const Limits& limits,
                      const std::function<void(const TestResult&)>& on_result) {
  ClassRun run(target, on_result);
  while (run.run_remaining(runner, limits)) {
  }
  return run.finish();
}

}  // namespace landspout::tools
