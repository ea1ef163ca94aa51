#pragma once
#include "ir/passes/pass.h"

namespace landspout::ir {

/// Cuts a loop of the host code in two where a test changes its outcome for good, as `best < 0`, `!found` and `i == 0`
/// do, if that test keeps its carried values from being accumulations. Neither part has the test. The first leaves by
/// a Break, which split_searches() takes up.
bool settle_tests(Function& function, PassContext& context);

}  // namespace landspout::ir
