// Makes up for the stores that steps have deferred.
#pragma once
#include "vm/taskgraph/compile/schedule.h"

namespace landspout::taskgraph {

/// Whether the entry lacks stores of a step that has run; without an entry, whether any does.
bool is_owed(const Schedule& schedule, const Entry* entry = nullptr);

/// Runs the remainders of those steps to their end.
void run_remainders(GraphState& state, Schedule& schedule);

}  // namespace landspout::taskgraph
