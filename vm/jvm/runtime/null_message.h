#pragma once

#include <string>

#include "vm/jvm/classes/method.h"

namespace landspout::jvm {

/// What failed and why, in the words of JEP 358: `Cannot read field "x" because "a.b" is null`.
/// Empty if the instruction does not fail on null by itself.
std::string null_pointer_message(const Method& method, uint32_t bci);

}  // namespace landspout::jvm
