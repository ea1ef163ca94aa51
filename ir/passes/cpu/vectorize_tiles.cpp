#include "ir/passes/cpu/vectorize_tiles.h"

#include "ir/analysis/loop_nest.h"
#include "ir/passes/cpu/lanes.h"
#include "ir/transform/nest.h"
#include "ir/transform/tiles.h"
#include "ir/walk.h"

namespace landspout::ir {
namespace {

constexpr int64_t kLeastElements = 8;

bool suits_lanes(Node* loop, Speculation& speculation) {
  const auto hinders = [](const Node* node) {
    return is_lanes_loop(node) || node->op == Op::Alloc || node->op == Op::Guard;
  };
  return fixed_trips(loop).value_or(0) >= kLeastElements && loop->results().empty() && !any_within(*loop, hinders) &&
         has_disjoint_iterations({loop}, speculation);
}

}  // namespace

bool vectorize_tiles(Function& function, PassContext& context) {
  if (context.device.has_work_groups) return false;
  bool changed = false;
  for (const Nest& nest : host_nests(function)) {
    if (!any_within(nest.body(), keeps_elements)) continue;
    const std::vector<Node*> loops = collect(nest.body(), Op::For);
    for (auto loop = loops.rbegin(); loop != loops.rend(); ++loop) {
      if (!suits_lanes(*loop, context.speculation)) continue;
      context.applied(*loop, "the elements of a tile fill the lanes of a vector");
      make_lanes({*loop});
      changed = true;
    }
  }
  return changed;
}

}  // namespace landspout::ir
