#include "ir/passes/gpu/share_tiles.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <numeric>
#include <unordered_map>
#include <utility>

#include "ir/analysis/loop_nest.h"
#include "ir/passes/gpu/tiling.h"
#include "ir/transform/tiles.h"

namespace landspout::ir {
namespace {

/// The elements of its largest loop that a work-item should get, and the most that it computes side by side.
constexpr int64_t kElementsOfItem = 4;
constexpr int64_t kMostCopies = 8;
/// Cells after each row of a tile, so that the rows start in different banks and stay aligned for wide loads.
constexpr int64_t kPadding = 4;

bool only_reads(const Node* node) {
  const Effects effects = effects_of(*node);
  return effects.writes.empty() && !effects.opaque && !effects.synchronizes;
}

/// Loops over elements, outermost first, of which each is the last statement of the one before.
using Axes = std::vector<ForLoop>;

int64_t elements_of(const Axes& axes) {
  int64_t count = 1;
  for (const ForLoop axis : axes) count *= axis.high()->bits;
  return count;
}

/// Who runs each statement that writes. All others are run by every work-item.
class Roles {
 public:
  std::unordered_map<const Node*, Axes> shared;  ///< Without axes, the first work-item runs the statement.
  std::vector<Node*> arrays;
  int64_t most_elements = 1;

  explicit Roles(Speculation& speculation) : speculation_(speculation) {}

  bool assign(const Region& region) {
    return std::ranges::all_of(region.nodes(), [&](Node* node) { return assign(node); });
  }

 private:
  bool assign(Node* node) {
    if (node->op == Op::Alloc) {
      arrays.push_back(node);
      return node->operand(0)->is_constant();
    }
    if (only_reads(node)) return true;
    if (effects_of(*node).synchronizes) return false;
    const Axes axes = axes_of(node);
    if (axes.empty() && has_loop(*node))
      return std::ranges::all_of(node->regions(), [&](const Region* inner) { return assign(*inner); });
    most_elements = std::max(most_elements, elements_of(axes));
    shared[node] = axes;
    return !escapes(*node) &&
           std::ranges::all_of(node->results(), [](const Value* result) { return result->uses.empty(); });
  }

  Axes axes_of(Node* node) {
    if (fixed_trips(node).value_or(0) < 1 || !node->results().empty() || any_within(*node, is_tile_allocation))
      return {};
    const ForLoop loop{node};
    if (!has_disjoint_iterations(loop, speculation_)) return {};
    std::vector<Node*> statements = loop.body().nodes();
    statements.pop_back();
    const auto first_write = std::ranges::find_if_not(statements, only_reads);
    if (first_write != statements.end() - 1) {
      const auto has_axes = [&](Node* inner) { return !only_reads(inner) && !axes_of(inner).empty(); };
      return std::ranges::any_of(statements, has_axes) ? Axes{} : Axes{loop};
    }
    const Effects inner = effects_of(**first_write);
    const bool can_repeat = std::all_of(statements.begin(), first_write, [&](const Node* before) {
      return !has_loop(*before) && commutes(effects_of(*before), inner);
    });
    Axes axes = can_repeat ? axes_of(*first_write) : Axes{};
    axes.insert(axes.begin(), loop);
    return axes;
  }

  Speculation& speculation_;
};

/// The length of the tile's rows, if they would all start in one bank.
std::optional<int64_t> width_to_pad(const Node* array) {
  for (const Use& use : array->result()->uses) {
    const Node* loop = use.node->op == Op::Store ? enclosing(use.node, Op::For) : nullptr;
    const int64_t width = loop != nullptr ? fixed_trips(loop).value_or(0) : 0;
    const int64_t count = array->operand(0)->bits;
    if (width > 0 && width % kWarp == 0 && width < count && count % width == 0) return width;
  }
  return std::nullopt;
}

int64_t padded_length(const Node* array) {
  const int64_t count = array->operand(0)->bits;
  const std::optional<int64_t> width = is_tile_allocation(array) ? width_to_pad(array) : std::nullopt;
  return width ? count / *width * (*width + kPadding) : count;
}

void move_to_local_memory(Node* array, Node* before, Speculation& speculation) {
  Builder builder(before);
  const int64_t length = padded_length(array);
  Value* local =
      builder.alloc(array->result()->buffer.element, Space::Local, builder.i32(static_cast<int32_t>(length)));
  if (length != array->operand(0)->bits) {
    const int64_t width = *width_to_pad(array);
    for (const Use& use : array->result()->uses) {
      const auto [row, column] = divide_index(use.node, use.node->operand(1), width, speculation);
      builder.move_before(use.node);
      use.node->set_operand(1, builder.add(builder.mul(row, width + kPadding), column));
    }
  }
  array->replace_with({local});
}

class Emitter {
 public:
  Emitter(const Roles& roles, Value* item, int items) : roles_(roles), item_(item), items_(items) {}

  /// Nothing is under way when a region starts, or when an inner one ends.
  void rewrite(const Region& region, bool is_inner) {
    std::vector<Effects> under_way;
    for (Node* node : region.nodes()) {
      const Effects effects = effects_of(*node);
      const bool leaves = escapes(*node) || (is_inner && is_terminator(node->op));
      if (std::ranges::any_of(under_way, [&](const Effects& other) { return leaves || !commutes(effects, other); })) {
        Builder(node).node(Op::Barrier);
        under_way.clear();
      }
      if (const auto found = roles_.shared.find(node); found != roles_.shared.end()) {
        share(node, found->second);
      } else if (!only_reads(node)) {
        for (const Region* inner : node->regions()) rewrite(*inner, true);
        continue;
      }
      if (!effects.reads.empty() || !effects.writes.empty()) under_way.push_back(effects);
    }
  }

 private:
  void share(Node* statement, const Axes& axes) {
    Builder builder(statement);
    if (axes.empty()) return builder.if_then(builder.eq(item_, builder.i32(0)), [&] { builder.insert(statement); });
    const int64_t count = elements_of(axes);
    const int64_t copies = count % items_ == 0 ? std::gcd(count / items_, kMostCopies) : 1;
    const auto constant = [&](int64_t number) { return builder.i32(static_cast<int32_t>(number)); };
    const auto round = [&](Value* first) {
      Jam jam(builder, copies);
      for (int64_t copy = 0; copy < copies; ++copy) place(builder, jam, copy, axes, first);
      for (const ForLoop axis : axes) {
        for (Node* node : axis.body().nodes()) {
          if (node != axis.body().last() && !std::ranges::count(axes, node, &ForLoop::node)) jam.emit(*node);
        }
      }
    };
    builder.for_each(builder.i32(0), constant((count - 1) / (copies * items_) + 1), [&](Value* number) {
      Value* first = builder.add(builder.mul(number, copies * items_), item_);
      if (count % items_ == 0) return round(first);
      builder.if_then(builder.lt(first, constant(count)), [&] { round(first); });
    });
    statement->erase();
  }

  /// Copies lie a group apart. Where that is whole rows they get the same column, and share what depends on it alone.
  void place(Builder& builder, Jam& jam, int64_t copy, const Axes& axes, Value* first) const {
    Value* rest = first;
    int64_t offset = copy * items_;
    for (size_t a = axes.size(); a-- > 1;) {
      if (offset % axes[a].high()->bits != 0) rest = builder.add(rest, std::exchange(offset, 0));
      const bool is_like_first = offset != 0;
      jam.map(copy, axes[a].index(),
              is_like_first ? jam.lookup(0, axes[a].index()) : builder.op(Op::URem, {rest, axes[a].high()}));
      rest = builder.op(Op::UDiv, {rest, axes[a].high()});
      offset /= axes[a].high()->bits;
    }
    jam.map(copy, axes[0].index(), builder.add(rest, offset));
  }

  const Roles& roles_;
  Value* item_;
  int items_;
};

/// The loops over blocks that can become the axes of a Grid, x first.
std::vector<ForLoop> block_loops(Node* root, const PassContext& context) {
  std::vector<ForLoop> loops;
  for (Node* node = root; loops.size() < 3 && is_parallel_for(node) && node->results().empty();) {
    const ForLoop loop{node};
    if (!loop.low()->is_constant(0) || !loop.step()->is_constant(1) || loop.high()->type != Type::I32 ||
        root->defines_inside(loop.high()))
      break;
    loops.insert(loops.begin(), loop);
    for (node = loop.body().first(); is_pure(node->op);) node = node->next();
    if (node->next() != loop.body().last()) break;
  }
  for (size_t axis = 0; axis < loops.size(); ++axis) {
    if (!context.speculation.is_within(loops[axis].high(), {1, context.device.max_group_count[axis]}, root)) return {};
  }
  return loops;
}

bool share_in_groups(Node* root, PassContext& context) {
  const std::vector<ForLoop> loops = block_loops(root, context);
  Roles roles(context.speculation);
  if (loops.empty() || !roles.assign(loops[0].body())) {
    context.declined(root, "one work-item runs each block: its arrays or its loops do not have a fixed shape");
    return false;
  }
  int64_t bytes = 0;
  for (const Node* array : roles.arrays) bytes += padded_length(array) * size_of(array->result()->buffer.element);
  if (bytes > context.device.local_memory_bytes) {
    context.declined(root, fmt::format("one work-item runs each block: its tiles take {} bytes, and a group has {}",
                                       bytes, context.device.local_memory_bytes));
    return false;
  }
  const auto wanted = static_cast<int64_t>(std::bit_ceil<uint64_t>(roles.most_elements / kElementsOfItem));
  const int items =
      static_cast<int>(std::min<int64_t>(std::max<int64_t>(wanted, kWarp), preferred_group_size(context.device)));
  context.applied(root,
                  fmt::format("{} work-items share each block, with {} bytes of tiles in local memory", items, bytes));

  for (Node* array : roles.arrays) move_to_local_memory(array, loops[0].body().first(), context.speculation);
  Builder builder(root);
  Values counts;
  for (const ForLoop loop : loops) counts.push_back(loop.high());
  const Grid grid{builder.grid(counts, {builder.i32(items)}, [&](const Values& groups, const Values&) {
    for (size_t axis = loops.size(); axis-- > 0;) {
      loops[axis].index()->replace_with(groups[axis]);
      for (Node* node : loops[axis].body().nodes()) {
        if (node != loops[axis].body().last() && (axis == 0 || node != loops[axis - 1].node)) builder.insert(node);
      }
    }
  })};
  root->erase();
  Emitter(roles, grid.local_id(0), items).rewrite(grid.body(), false);
  for (Node* loop : collect_if(*grid.node, is_parallel_for)) loop->attributes = {};
  context.speculation.forget();
  return true;
}

}  // namespace

bool share_tiles(Function& function, PassContext& context) {
  if (!context.device.has_work_groups) return false;
  bool changed = false;
  for (Node* root : host_parallel_loops(function)) {
    if (any_within(*root, keeps_elements)) changed |= share_in_groups(root, context);
  }
  return changed;
}

}  // namespace landspout::ir
