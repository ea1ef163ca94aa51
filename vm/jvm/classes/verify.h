// Runs the verifier on classes that are not the boot loader's.
#pragma once

#include "vm/jvm/classes/class.h"

namespace landspout::jvm {

/// Raises VerifyError, or the error of loading a class that the check needs. Covers the supertypes too.
void verify(Class& klass);

void set_verification_enabled(bool enabled);

}  // namespace landspout::jvm
