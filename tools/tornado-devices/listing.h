#pragma once

#include <string>

#include "vm/bridge/device_query.h"

namespace landspout::tools {

/// In TornadoVM's format, which scripts parse, followed by the back ends that are missing.
std::string text_listing(const bridge::DeviceQuery& query);

std::string json_listing(const bridge::DeviceQuery& query);

}  // namespace landspout::tools
