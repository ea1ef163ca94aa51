#include "ir/op.h"

#include <algorithm>

namespace landspout::ir {
namespace {
constexpr std::string_view kNames[] = {
#define X(name, text, kind) text,
    LANDSPOUT_OPS(X)
#undef X
};
}  // namespace

std::string_view name_of(Op op) { return kNames[static_cast<int>(op)]; }

std::optional<Op> op_named(std::string_view name) {
  const auto* found = std::ranges::find(kNames, name);
  if (found == std::end(kNames)) return std::nullopt;
  return static_cast<Op>(found - kNames);
}

}  // namespace landspout::ir
