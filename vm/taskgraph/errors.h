// What the runtime throws for the bridge to turn into Java exceptions.
#pragma once
#include <fmt/format.h>

#include <stdexcept>
#include <string>

#include "ir/position.h"

namespace landspout::frontend {
struct Class;
}

namespace landspout::taskgraph {

/// Becomes an instance of the Java class `type`.
struct JavaError : std::runtime_error {
  JavaError(std::string class_name, const std::string& message)
      : std::runtime_error(message), type(std::move(class_name)) {}

  std::string type;
  ir::PositionRef position;                   ///< Set if a task's code threw it.
  const frontend::Class* referrer = nullptr;  ///< Whose loader knows `type`; null for the API's.
  bool is_kernel_limit = false;               ///< Java itself might have gone on.
};

/// One of the API's own exceptions, by its simple name.
template <class... Values>
JavaError api_error(std::string_view name, fmt::format_string<Values...> format, Values&&... values) {
  return {fmt::format("uk.ac.manchester.tornado.api.exceptions.{}", name),
          fmt::format(format, std::forward<Values>(values)...)};
}

}  // namespace landspout::taskgraph
