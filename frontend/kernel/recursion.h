// A method that calls itself on the same objects becomes a function of the module, with only numbers as arguments.
#pragma once
#include "frontend/kernel/context.h"

namespace landspout::frontend {

/// Stands for which objects the arguments are.
uint64_t signature_of(std::span<const Slot> arguments);

/// Makes a Call, and says so, if the method is already running on the objects that are on the stack.
bool call_if_recursive(Context& context, const Method& method);

/// Passes each routine what it uses of its surroundings, and moves those that are still called into the module.
void finish_routines(Context& context);

}  // namespace landspout::frontend
