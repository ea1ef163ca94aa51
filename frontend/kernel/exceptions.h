// A failed check or a `throw` jumps to a handler inside the task if there is one, and is a Guard otherwise.
#pragma once
#include "frontend/kernel/context.h"

namespace landspout::frontend {

/// Returns whether the path goes on.
bool raise(Context& context, const Check& check);

/// Runs `action` for each object that the stack entry at `depth` may be, and throws where it is null.
void with_object(Context& context, size_t depth, const std::function<void(const Slot&)>& action);

Slot new_exception(Context& context, const Class& type, ir::Reason reason);
void throw_exception(Context& context);

/// A path that only prepares an exception need not be translated: failing that, it throws one without a message.
void walk_throwing(Context& context, const BasicBlock& block, const std::function<void()>& walk);

/// Whether a `catch` or `finally` of any frame covers the current instruction.
bool has_handlers(const Context& context);

/// Whether one of them may keep an exception of this class from leaving the task.
bool is_swallowed(Context& context, const Class& thrown);

/// Whether every way on from here leads to a `throw`.
bool is_about_to_throw(const Context& context);

}  // namespace landspout::frontend
