#include "ir/position.h"

namespace landspout::ir {

std::string to_string(const Position& position) {
  std::string place = position.file.empty() ? "Unknown Source" : position.file;
  if (position.line >= 0) place += ":" + std::to_string(position.line);
  return position.class_name + "." + position.method + "(" + place + ")";
}

}  // namespace landspout::ir
