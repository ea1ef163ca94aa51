#include "launcher/user_error.h"

#include <fmt/core.h>

#include <system_error>

namespace landspout::launcher {

int report_errors(std::string_view command, const std::function<int()>& body) {
  try {
    return body();
  } catch (const UsageError& error) {
    fmt::print(stderr, "{0}: {1} (see {0} --help)\n", command, error.what());
    return 2;
  } catch (const UserError& error) {
    fmt::print(stderr, "{}: {}\n", command, error.what());
  } catch (const std::system_error& error) {
    fmt::print(stderr, "{}: {}\n", command, error.what());
  }
  return 1;
}

}  // namespace landspout::launcher
