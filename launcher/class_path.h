// What the launcher learns from a class path before the JVM starts.
#pragma once

#include <string>

#include "launcher/text.h"

namespace landspout::launcher {

/// Replaces each `folder/*` by the jars in that folder.
Words expand_wildcards(const Words& class_path);

/// Throws UserError if the class is certainly absent, naming a missing or damaged entry if there is one.
void require_class(const Words& class_path, const Words& own_jars, const std::string& class_name);

enum class ModuleNeed {
  kNone,
  kAll,        ///< It may look for TornadoVM's modules or an incubator module, or is too large to search quickly.
  kVectorApi,  ///< As kAll, and it does name the Vector API.
};

/// Searches folders of classes, jars and source files. TornadoVM always resolves all modules, which slows every
/// start and prints a warning; a small program that names none of them is spared both.
ModuleNeed find_module_need(const Words& code);

}  // namespace landspout::launcher
