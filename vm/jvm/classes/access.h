// Access control (JVMS 5.4.4). The JDK's boot classes are trusted.
#pragma once

#include "vm/jvm/classes/class.h"

namespace landspout::jvm {

/// A class whose NestHost claim does not hold is its own host.
Class& nest_host_of(Class& klass);

/// These raise IllegalAccessError.
void check_access(Class& from, Class& target);
void check_access(Class& from, const Member& member);

}  // namespace landspout::jvm
