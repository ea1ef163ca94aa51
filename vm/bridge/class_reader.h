// Gets a loaded class's code: from its file, which alone keeps `@Parallel`, or for a lambda's class from the JVM.
#pragma once
#include "vm/bridge/class_table.h"

namespace landspout::bridge {

/// Throws frontend::HostError if there is no file, or it is not the code that the JVM runs.
classfile::ClassFile read_class(jvmtiEnv& tools, const JavaClass& type);

/// With their names, descriptors and access flags.
std::vector<classfile::Field> loaded_fields(jvmtiEnv& tools, const JavaClass& type);

}  // namespace landspout::bridge
