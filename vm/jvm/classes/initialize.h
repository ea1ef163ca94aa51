// Verifies and initializes classes (JVMS 5.4 and 5.5).
#pragma once

#include "vm/jvm/classes/class.h"

namespace landspout::jvm {

void run_initialization(Class& klass);

/// Returns when the class is initialized, or is being initialized by this thread.
inline Class& initialize(Class& klass) {
  if (!klass.is_initialized()) run_initialization(klass);
  return klass;
}

/// Raises VerifyError. Covers the supertypes too.
void verify(Class& klass);

void set_verification_enabled(bool enabled);

}  // namespace landspout::jvm
