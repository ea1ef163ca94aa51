// Asks `tornado-devices`, so that the other commands need not load the engine.
#pragma once

#include "launcher/run_options.h"

namespace landspout::launcher {

/// `tornado-devices` with the properties that decide how devices are numbered.
Words devices_command(const RunOptions& options);

/// Throws UserError if --device names one that is absent.
void require_device(const RunOptions& options);

}  // namespace landspout::launcher
