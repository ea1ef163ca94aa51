// A method that calls itself on arguments of one form becomes a function of the module. Virtual objects pass in and out
// as the values of their fields.
#pragma once
#include "frontend/kernel/context.h"

namespace landspout::frontend {

/// Stands for the form of the arguments: everything but their values.
uint64_t signature_of(const Context& context, std::span<const Slot> arguments);

/// Makes a Call, and says so, if the method is already running on arguments like those on the stack.
bool call_if_recursive(Context& context, const Method& method);

/// Passes each routine what it uses of its surroundings, and moves those that are still called into the module.
void finish_routines(Context& context);

}  // namespace landspout::frontend
