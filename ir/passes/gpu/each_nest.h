#pragma once
#include <functional>

#include "ir/passes/pass.h"
#include "ir/transform/nest.h"

namespace landspout::ir {

/// On a device with work-groups, offers each nest to `map`, which says whether it changed anything.
inline bool map_each_nest(Function& function, PassContext& context, const std::function<bool(const Nest&)>& map) {
  if (!context.device.has_work_groups) return false;
  bool changed = false;
  for (const Nest& nest : host_nests(function)) changed |= map(nest);
  return changed;
}

}  // namespace landspout::ir
