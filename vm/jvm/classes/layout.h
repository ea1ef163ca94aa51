#pragma once

#include "vm/jvm/classes/class.h"

namespace landspout::jvm {

/// Gives the class's static or instance fields their offsets, from `start` on, and returns where they end.
uint32_t lay_out_fields(Class& klass, bool statics, uint32_t start);

/// Fills in what follows from the superclass and interfaces: display, instance layout and dispatch tables.
void inherit(Class& klass);

}  // namespace landspout::jvm
