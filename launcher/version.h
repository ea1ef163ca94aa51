#pragma once

#include <string_view>

namespace landspout::launcher {

/// What --version prints, in the format that scripts written for TornadoVM read.
std::string_view version_text();

}  // namespace landspout::launcher
