// Every call is inlined, an intrinsic, or recursive. Virtual calls follow the actual classes.
#pragma once
#include "frontend/kernel/context.h"

namespace landspout::frontend {

void invoke(Context& context, const Step& step);

enum class Dispatch : uint8_t { Static, Exact, Virtual };

/// Calls a member that code in `referrer` names, on the arguments on the stack.
void call_member(Context& context, const Class& referrer, const classfile::MemberRef& member, Dispatch dispatch);

/// Hides library frames from positions, and notes `@Reduce` and the names of parameters.
void enter_method(Context& context, Frame& frame);

}  // namespace landspout::frontend
