// Which modules a program needs. TornadoVM always resolves all of them, which slows every start and has the JVM warn
// about incubator modules; a program that names none of them is spared both.
#pragma once

#include "launcher/text.h"

namespace landspout::launcher {

/// Each includes the ones before it.
enum class ModuleNeed {
  kNone,
  kApi,        ///< It names the API, which needs no module.
  kTornado,    ///< It may look for TornadoVM's modules.
  kUnknown,    ///< Some of its code could not be searched.
  kVectorApi,  ///< It names the incubating Vector API.
};

/// Searches folders of classes, source files, and jars with those that they hold or name. What a large jar needs is
/// remembered in the user's cache folder until the jar changes.
ModuleNeed find_module_need(const Words& code);

}  // namespace landspout::launcher
