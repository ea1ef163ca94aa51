#pragma once

#include <string>
#include <vector>

#include "tools/tornado-test/results.h"

namespace landspout::tools {

/// The results as JUnit XML, which CI servers and IDEs read.
std::string xml_report(const std::vector<ClassResult>& results);

}  // namespace landspout::tools
