// The part of JVMTI that reads classes. Every other function returns JVMTI_ERROR_NOT_AVAILABLE.
#pragma once

#include <jvmti.h>

namespace landspout::jvm {

jvmtiEnv* tool_interface();

}  // namespace landspout::jvm
