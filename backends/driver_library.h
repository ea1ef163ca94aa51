// Binding a driver at run time, so that one build serves machines with and without it.
#pragma once
#include <functional>
#include <string>
#include <vector>

namespace landspout::backends {

struct Backend;

/// A shared library, loaded for good.
class DriverLibrary {
 public:
  /// Loads the first of `names` that loads. Throws DeviceError, with `what` and the loader's reason, if none does.
  DriverLibrary(const std::string& what, const std::vector<std::string>& names);

  /// Throws DeviceError if the library lacks it.
  void* symbol(const char* name) const;

 private:
  std::string what_;
  void* handle_ = nullptr;
};

template <typename Signature, auto Fail>
class DriverFunction;

/// A function that returns 0 for success. Calling it gives any other status to `Fail(name, status)`, which throws.
template <typename Status, typename... Parameters, auto Fail>
class DriverFunction<Status(Parameters...), Fail> {
 public:
  DriverFunction(const DriverLibrary& library, const char* name)
      : name_(name), function_(reinterpret_cast<Status (*)(Parameters...)>(library.symbol(name))) {}

  void operator()(Parameters... arguments) const { check(function_(arguments...)); }
  /// For a caller that expects some failures. It passes the others to check().
  [[nodiscard]] Status attempt(Parameters... arguments) const { return function_(arguments...); }

  template <typename Code>
  void check(Code status) const {
    if (status != Code{}) Fail(name_, status);
  }

  /// For a function that returns an object, and its status through a last parameter.
  template <typename... Arguments>
  Status create(Arguments... arguments) const {
    int status = 0;
    const Status object = function_(arguments..., &status);
    check(status);
    return object;
  }

 private:
  const char* name_;
  Status (*function_)(Parameters...);
};

/// Runs one step of discovery. Its DeviceError becomes one of the back end's problems, about `subject`.
void note_failure(Backend& backend, const std::string& subject, const std::function<void()>& step);

/// For destructors: prints the DeviceError of `release` as a warning, unless it repeats that the device is lost.
void release_or_warn(const std::function<void()>& release) noexcept;

}  // namespace landspout::backends
