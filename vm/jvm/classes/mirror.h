// Creates the java.lang.Class object of a class, with the static fields behind its own.
#pragma once

#include "vm/jvm/classes/class.h"

namespace landspout::jvm {

/// Until java.lang.Class is loaded, this only notes the class.
void create_mirror(Class& klass, Object* protection_domain = nullptr, Object* class_data = nullptr);

void start_creating_mirrors();

}  // namespace landspout::jvm
