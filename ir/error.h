#pragma once
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "ir/position.h"

namespace landspout::ir {

/// A bug in Landspout, never in the user's program.
struct InternalError : std::logic_error {
  using std::logic_error::logic_error;
};

inline void require(bool invariant, std::string_view what) {
  if (!invariant) throw InternalError(std::string(what));
}

/// One thing in the user's code that keeps a task off a device.
struct Obstacle {
  std::string tag;      ///< A short name, such as "string-concat".
  std::string message;  ///< The cause, in the user's terms.
  std::string fix;      ///< A way out; may be empty.
  PositionRef position;
};

/// Valid Java that cannot become a kernel. The task bails out.
struct Unsupported : std::runtime_error {
  explicit Unsupported(std::vector<Obstacle> all) : std::runtime_error(all.at(0).message), obstacles(std::move(all)) {}
  explicit Unsupported(Obstacle one) : Unsupported(std::vector{std::move(one)}) {}
  std::vector<Obstacle> obstacles;
};

}  // namespace landspout::ir
