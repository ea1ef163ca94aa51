// NVIDIA's driver takes about as long to start as a VM does, so the two can start side by side.
#pragma once

namespace landspout::system {

/// The launcher sets this property for a program that is likely to run on CUDA.
constexpr const char* kEarlyDriverProperty = "landspout.startCuda";

/// Initializes the driver, if there is one, on a thread of its own. It creates no context, so it takes no memory of a
/// GPU. Failures are left for the CUDA back end to meet and report.
void start_cuda_driver();

/// Call it before exit(), whose handlers would take the driver apart while it starts.
void await_cuda_driver();

}  // namespace landspout::system
