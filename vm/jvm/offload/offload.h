// `--offload-calls`: a plain call of a method with a @Parallel loop, and the terminal operation of a parallel stream,
// run on a device if that pays.
#pragma once

#include "vm/jvm/classes/class.h"

namespace landspout::jvm {

/// Throws OptionError.
void check_offloading_options();

// Without the option these do nothing.

/// Makes the class's methods of those kinds decide at each call where they run.
void watch_parallel_methods(Class& klass);
/// Has the engine and the driver load while the program starts.
void start_offloading();
/// As the VM ends. With `--explain`, says where the calls ran.
void stop_offloading();

}  // namespace landspout::jvm
