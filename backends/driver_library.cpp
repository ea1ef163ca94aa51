#include "backends/driver_library.h"

#include <dlfcn.h>
#include <fmt/format.h>

#include "backends/device.h"

namespace landspout::backends {

DriverLibrary::DriverLibrary(const std::string& what, const std::vector<std::string>& names) : what_(what) {
  std::string first_reason;
  for (const std::string& name : names) {
    handle_ = dlopen(name.c_str(), RTLD_NOW | RTLD_LOCAL);
    if (handle_ != nullptr) return;
    if (first_reason.empty()) first_reason = dlerror();
  }
  throw DeviceError(DeviceError::Kind::Other, fmt::format("cannot load {} ({})", what, first_reason));
}

void* DriverLibrary::symbol(const char* name) const {
  void* address = dlsym(handle_, name);
  if (address != nullptr) return address;
  throw DeviceError(DeviceError::Kind::Other, fmt::format("{} is too old: it has no {}", what_, name));
}

void note_failure(Backend& backend, const std::string& subject, const std::function<void()>& step) {
  try {
    step();
  } catch (const DeviceError& error) {
    backend.problems.push_back(fmt::format("{}: {}", subject, error.what()));
  }
}

void release_or_warn(const std::function<void()>& release) noexcept {
  try {
    release();
  } catch (const DeviceError& error) {
    if (error.kind != DeviceError::Kind::Lost) fmt::print(stderr, "warning: {}\n", error.what());
  }
}

}  // namespace landspout::backends
