// Dynamic reconfiguration: finds by trial where a graph runs best.
#pragma once
#include "vm/taskgraph/graph.h"

namespace landspout::taskgraph {

/// Times the graph on every device and as plain Java, as `settings.policy` says, and returns the settings that put it
/// on the winner. A trial has its own copy of the host's data and downloads nothing, so it changes no result.
std::shared_ptr<const Settings> best_settings(Runtime& runtime, const Definition& definition, const Settings& settings,
                                              std::span<const Grid> grids);

}  // namespace landspout::taskgraph
