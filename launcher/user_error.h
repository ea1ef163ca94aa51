// How the commands report what the user can put right: one line and an exit status.
#pragma once

#include <functional>
#include <stdexcept>
#include <string_view>

namespace landspout::launcher {

/// A file, class or device that the user named is missing or unusable. Exit status 1.
struct UserError : std::runtime_error {
  using runtime_error::runtime_error;
};

/// The command line is wrong. Exit status 2.
struct UsageError : UserError {
  using UserError::UserError;
};

/// Returns the status of `body`, or prints its error after the name of `command` and returns that error's status.
int report_errors(std::string_view command, const std::function<int()>& body);

}  // namespace landspout::launcher
