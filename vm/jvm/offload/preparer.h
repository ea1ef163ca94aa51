// A daemon thread that starts drivers and compiles kernels while the program runs on.
#pragma once

#include <functional>

#include "vm/jvm/heap/object.h"

namespace landspout::jvm {

/// Runs the job after the earlier ones, and gives it `kept`, which stays alive until then. The job raises nothing.
void prepare_meanwhile(Object* kept, std::function<void(Object*)> job);

/// Starts no more jobs. If one is running, the process then ends without the libraries' exit handlers, which would pull
/// the driver from under it.
void stop_preparing();

}  // namespace landspout::jvm
