#include "ir/passes/gpu/map_reductions.h"

#include "ir/passes/gpu/each_nest.h"
#include "ir/passes/gpu/group_reduction.h"
#include "ir/passes/gpu/sweep.h"
#include "ir/walk.h"

namespace landspout::ir {
namespace {

/// Up to here, one group is done before several have met.
constexpr int64_t kMostIterationsOfOneGroup = 2048;

/// Halves the group until a slot for each of its work-items fits in local memory.
int group_size_for(ForLoop loop, const DeviceTraits& device) {
  int size = preferred_group_size(device);
  while (size > 1 && size * loop.carried_count() * sizeof(Bits) >= static_cast<size_t>(device.local_memory_bytes))
    size /= 2;
  return size;
}

class ReductionMapper {
 public:
  ReductionMapper(const Nest& nest, PassContext& context)
      : context_(context),
        loop_(nest.loops[0]),
        size_(group_size_for(loop_, context.device)),
        sweep_(nest, size_, context),
        builder_(loop_.node) {}

  void map() {
    // Slot 0 of each buffer is for the total, and the others for the groups.
    for (const Value* result : loop_.node->results()) {
      partials_.push_back(builder_.alloc(cell_of(result->type), Space::Global, builder_.i32(1 + sweep_.most_groups())));
    }
    // After a failure, the work-items that remain must neither count tickets nor go on with partial results.
    const bool may_fail = effects_of(*loop_.node).may_throw;
    Node* last = nullptr;
    if (!may_fail && is_short()) {
      last = in_one_group();
    } else if (!may_fail && context_.device.has_device_fence) {
      last = with_ticket();
    } else {
      last = in_two_grids();
    }
    last->attributes.role = Role::EndsInOneItem;
    loop_.node->replace_with(read(builder_.i32(0), false));
  }

 private:
  using Body = std::function<void(Value* group, Value* item, GroupReduction& reduction)>;

  bool is_short() const {
    return !contains(*loop_.node, Op::For) && !contains(*loop_.node, Op::Loop) &&
           context_.speculation.is_at_most(loop_.high(), kMostIterationsOfOneGroup, loop_.node);
  }

  Node* grid(Value* groups, const Body& body) {
    return builder_.grid({groups}, {builder_.i32(size_)}, [&](const Values& group, const Values& local) {
      GroupReduction reduction(builder_, context_.device, size_, local[0], loop_.node->attributes.combiners,
                               loop_.initials());
      body(group[0], local[0], reduction);
    });
  }

  Values read(Value* slot, bool ordered) {
    Values values;
    for (size_t i = 0; i < partials_.size(); ++i) {
      Value* cell = builder_.load(partials_[i], slot);
      cell->node->attributes.ordered = ordered;
      values.push_back(from_cell(builder_, cell, loop_.initial(i)->type));
    }
    return values;
  }

  void write(Value* slot, const Values& values) {
    for (size_t i = 0; i < values.size(); ++i) builder_.store(partials_[i], slot, to_cell(builder_, values[i]));
  }

  void in_first_item(Value* item, const std::function<void()>& then) {
    builder_.if_then(builder_.eq(item, builder_.i32(0)), then);
  }

  void finish(Value* item, const Values& values, GroupReduction& reduction) {
    const Values totals = reduction.reduce(values);
    in_first_item(item, [&] { write(builder_.i32(0), totals); });
  }

  Values gather_partials(Value* item, bool ordered) {
    const auto body = [&](Value* group, const Values& totals) {
      return combine(builder_, loop_.node->attributes.combiners, totals, read(builder_.add(group, 1), ordered));
    };
    return builder_.for_loop(item, sweep_.groups(), builder_.i32(size_), loop_.initials(), body).node->results();
  }

  Node* in_one_group() {
    context_.applied(loop_.node, "reduces in one group");
    sweep_.use_one_group(builder_);
    return grid(builder_.i32(1), [&](Value*, Value* item, GroupReduction& reduction) {
      finish(item, sweep_.run(builder_, builder_.i32(0), item), reduction);
    });
  }

  Node* with_ticket() {
    context_.applied(loop_.node, "reduces in one launch");
    Value* zero = builder_.i32(0);
    Value* tickets = builder_.alloc(Element::I32, Space::Global, builder_.i32(1));
    return grid(sweep_.groups(), [&](Value* group, Value* item, GroupReduction& reduction) {
      Value* drawn = builder_.alloc(Element::I32, Space::Local, builder_.i32(1));
      const Values partial = reduction.reduce(sweep_.run(builder_, group, item));
      in_first_item(item, [&] {
        write(builder_.add(group, 1), partial);
        builder_.node(Op::Fence);
        builder_.store(drawn, zero, builder_.atomic(Op::Add, tickets, zero, builder_.i32(1)));
        builder_.node(Op::Fence);
      });
      builder_.node(Op::Barrier);
      builder_.if_then(builder_.eq(builder_.load(drawn, zero), builder_.add(sweep_.groups(), -1)), [&] {
        in_first_item(item, [&] { builder_.store(tickets, zero, zero); });
        finish(item, gather_partials(item, true), reduction);
      });
    });
  }

  Node* in_two_grids() {
    context_.applied(loop_.node, "reduces in two launches");
    grid(sweep_.groups(), [&](Value* group, Value* item, GroupReduction& reduction) {
      const Values partial = reduction.reduce(sweep_.run(builder_, group, item));
      in_first_item(item, [&] { write(builder_.add(group, 1), partial); });
    });
    return grid(builder_.i32(1), [&](Value*, Value* item, GroupReduction& reduction) {
      finish(item, gather_partials(item, false), reduction);
    });
  }

  PassContext& context_;
  ForLoop loop_;
  int size_;
  Sweep sweep_;
  Builder builder_;
  Values partials_;
};

}  // namespace

bool map_reductions(Function& function, PassContext& context) {
  return map_each_nest(function, context, [&](const Nest& nest) {
    if (nest.reduces()) ReductionMapper(collapse(nest, context.speculation), context).map();
    return nest.reduces();
  });
}

}  // namespace landspout::ir
