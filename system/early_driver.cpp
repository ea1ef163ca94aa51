#include "system/early_driver.h"

#include <dlfcn.h>

#include <atomic>
#include <thread>

namespace landspout::system {
namespace {

std::atomic<bool> is_starting = false;

}  // namespace

void start_cuda_driver() {
  is_starting = true;
  std::thread([] {
    void* driver = dlopen("libcuda.so.1", RTLD_NOW | RTLD_LOCAL);
    if (void* initialize = driver != nullptr ? dlsym(driver, "cuInit") : nullptr)
      reinterpret_cast<int (*)(unsigned)>(initialize)(0);
    is_starting = false;
    is_starting.notify_all();
  }).detach();
}

void await_cuda_driver() { is_starting.wait(true); }

}  // namespace landspout::system
