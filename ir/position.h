#pragma once
#include <memory>
#include <string>

namespace landspout::ir {

struct Position;
using PositionRef = std::shared_ptr<const Position>;

/// A place in Java source, with the chain of calls that inlining went through to reach it.
struct Position {
  std::string class_name;  ///< Binary name, with dots.
  std::string method;
  std::string file;  ///< Empty when the class file does not say.
  int line = -1;
  PositionRef caller;
};

/// The form of a Java stack trace line: `Filters.blur(Filters.java:41)`.
std::string to_string(const Position& position);

}  // namespace landspout::ir
