// Turns stack code into steps. Loads of locals and constants emit nothing: the step that uses the value reads the local
// itself, and a step whose result is stored writes the local itself. So `c = a + b` is one step. At jumps and their
// targets all operands are on the stack.
#pragma once

#include "vm/jvm/interpreter/translation.h"

namespace landspout::jvm {

/// Given the method's `folded` translation, makes the exact one. Throws classfile::FormatError.
std::unique_ptr<Translation> translate(const Method& method, const Translation* folded);

}  // namespace landspout::jvm
