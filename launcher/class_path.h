// What the launcher learns from a class path before the JVM starts.
#pragma once

#include <string>

#include "launcher/text.h"

namespace landspout::launcher {

/// Replaces each `folder/*` by the jars in that folder.
Words expand_wildcards(const Words& class_path);

/// Throws UserError if the class is certainly absent, naming a missing or damaged entry if there is one.
void require_class(const Words& class_path, const Words& own_jars, const std::string& class_name);

/// Whether code on `class_path`, compiled or source, may use an incubator module or look for TornadoVM's modules.
/// TornadoVM always resolves them, which slows every start and prints a warning; a small program that does not name
/// them is spared both. A program too large to search quickly is assumed to need them.
bool may_need_all_modules(const Words& class_path);

}  // namespace landspout::launcher
