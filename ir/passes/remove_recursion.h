#pragma once
#include "ir/passes/pass.h"

namespace landspout::ir {

/// How many calls may wait for a result at once. Tail calls do not count.
constexpr int kMaxRecursionDepth = 128;

/// Replaces each Call by a loop that runs the callees piece by piece, from one call or merge to the next, and keeps
/// what outlives a piece on a stack in Private buffers. Then drops the callees, so that no later pass sees a Call.
///
/// Deeper recursion fails a guard with StackOverflowError. A callee must get the same buffers in every call.
bool remove_recursion(Function& function, PassContext& context);

}  // namespace landspout::ir
