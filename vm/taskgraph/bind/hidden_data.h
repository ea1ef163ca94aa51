// Transfers look into the JDK's collections and atomics, but not into its other objects, which may lead anywhere.
#pragma once
#include "frontend/sketch.h"

namespace landspout::taskgraph {

bool is_collection(const frontend::Class& type);
/// Whether it is one of those others.
bool hides_its_fields(const frontend::Class& type);

/// Whether this step leads to data that may change, and that declaring its holder does not declare.
bool leads_into_hiding(const frontend::Path& path);

/// Throws ir::Unsupported if the task writes what no download would bring back. Plain Java writes it in place.
/// A plain call has no downloads to miss the elements of its stream.
void refuse_hidden_writes(const frontend::Sketch& sketch, bool is_plain_call);

}  // namespace landspout::taskgraph
