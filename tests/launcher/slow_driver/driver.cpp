// Poses as NVIDIA's driver, and starts more slowly than a small program runs.
#include <chrono>
#include <cstdio>
#include <thread>

extern "C" int cuInit(unsigned /*flags*/) {  // NOLINT(readability-identifier-naming): the driver's name.
  std::this_thread::sleep_for(std::chrono::milliseconds(500));
  std::fputs("[driver]", stderr);
  return 0;
}
