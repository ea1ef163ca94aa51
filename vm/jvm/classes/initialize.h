// Initializes classes (JVMS 5.5), after verifying them.
#pragma once

#include "vm/jvm/classes/class.h"

namespace landspout::jvm {

void run_initialization(Class& klass);

/// Returns when the class is initialized, or is being initialized by this thread.
inline Class& initialize(Class& klass) {
  if (!klass.is_initialized()) run_initialization(klass);
  return klass;
}

}  // namespace landspout::jvm
