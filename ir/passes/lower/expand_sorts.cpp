#include "ir/passes/lower/expand_sorts.h"

#include "ir/passes/gpu/group_sort.h"
#include "ir/passes/gpu/radix_sort.h"
#include "ir/passes/gpu/tiling.h"
#include "ir/transform/sorting.h"

namespace landspout::ir {
namespace {

bool needs_one_item(Sort sort, const DeviceTraits& device) {
  if (!device.has_work_groups) return enclosing(sort.node, Op::Grid) != nullptr;
  return runs_on_device(sort.node) || !can_sort_by_radix(device, sort.element());
}

void map_sort(Sort sort, PassContext& context) {
  const int capacity = group_sort_capacity(sort, context.device);
  Builder builder(sort.node);
  const auto in_one_group = [&] {
    context.applied(sort.node, "one group sorts a short range in local memory");
    const int items = preferred_group_size(context.device);
    builder.grid({}, {builder.i32(items)}, [&](const Values&, const Values& local) {
      sort_in_group(builder, sort, local[0], items, capacity, false);
    });
    return Values{};
  };
  const auto by_radix = [&] {
    context.applied(sort.node, "the whole device sorts a long range, digit by digit");
    sort_by_radix(builder, context.device, sort);
    return Values{};
  };
  if (context.speculation.is_at_most(sort.count(), capacity, sort.node)) {
    in_one_group();
  } else if (context.speculation.is_at_least(sort.count(), capacity, sort.node)) {
    by_radix();
  } else {
    builder.if_else(builder.le(sort.count(), builder.i32(capacity)), in_one_group, by_radix);
  }
  sort.node->erase();
}

}  // namespace

bool expand_sorts(Function& function, PassContext& context) {
  bool changed = false;
  for (Node* node : collect(function.body(), Op::Sort)) {
    const Sort sort{node};
    Builder builder(node);
    const Cells cells = cells_from(builder, sort.buffer(), sort.first());
    if (context.speculation.is_at_most(sort.count(), kMostKeysOfAnItem, node)) {
      context.applied(node, "sorts a few values with a network");
      sort_by_network(builder, cells, sort.count(), in_a_loop(builder), in_a_loop(builder));
    } else if (needs_one_item(sort, context.device)) {
      context.applied(node, "each work-item sorts its own range with a heap");
      sort_by_heap(builder, cells, sort.count());
    } else {
      if (!context.device.has_work_groups)
        context.applied(node, "sorts with the vector unit, and a long range on all cores");
      continue;
    }
    node->erase();
    changed = true;
  }
  return changed;
}

bool map_sorts(Function& function, PassContext& context) {
  if (!context.device.has_work_groups) return false;
  const std::vector<Node*> sorts = collect(function.body(), Op::Sort);
  for (Node* sort : sorts) map_sort({sort}, context);
  return !sorts.empty();
}

}  // namespace landspout::ir
