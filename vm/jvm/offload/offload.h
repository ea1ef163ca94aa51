// `--offload-calls`: a plain call of a method with a @Parallel loop runs on the default device, if that pays.
#pragma once

#include "vm/jvm/classes/class.h"

namespace landspout::jvm {

/// With the option, makes the class's void methods that have such a loop decide at each call where they run.
void watch_parallel_methods(Class& klass);

}  // namespace landspout::jvm
