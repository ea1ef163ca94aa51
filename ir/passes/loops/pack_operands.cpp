#include "ir/passes/loops/pack_operands.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "ir/analysis/access.h"
#include "ir/analysis/matrix_update.h"
#include "ir/analysis/producer.h"
#include "ir/passes/loops/product_site.h"
#include "ir/transform/extremes.h"
#include "ir/walk.h"

namespace landspout::ir {
namespace {

/// With fewer rows and columns, the gathers take less time than a launch.
constexpr int64_t kLeastGpuSide = 512;
constexpr int64_t kLeastCpuSide = 128;
constexpr int64_t kMostColumns = 1 << 20;
constexpr int64_t kCacheLineBytes = 64;

class Packer {
 public:
  Packer(ForLoop rows, ForLoop columns, PassContext& context)
      : rows_(rows), columns_(columns), context_(context), speculation_(context.speculation) {}

  bool run() {
    // What a load sees before its own iteration stores anything, no other iteration may have written.
    std::vector<Node*> loads = columns_.body().nodes();
    loads.erase(std::ranges::find_if(loads, [](const Node* node) { return !effects_of(*node).writes.empty(); }),
                loads.end());
    std::erase_if(loads, [&](Node* node) { return !reads_column(*node); });
    if (loads.empty() || !any_within(columns_.body(), [&](const Node* node) { return writes_row(*node); }))
      return false;

    const std::optional<Extremes::Range> hull = longest_row();
    if (!hull) return false;
    Builder builder(rows_.node);
    const int64_t least = context_.device.has_work_groups ? kLeastGpuSide : kLeastCpuSide;
    const auto most_of = [&](Value* low, Value* high) {
      return magnitude(builder.trip_count(low, high, rows_.step()), least / 2, 2 * kMostColumns, rows_.node,
                       speculation_);
    };
    const int64_t width = most_of(hull->least, hull->greatest);
    if (width < least || width > kMostColumns || most_of(rows_.low(), rows_.high()) < least) return false;
    for (Node* load : loads) pack(load, *hull, static_cast<int32_t>(width));
    context_.applied(loads.front(), "all rows read this column, so it is copied to consecutive elements first");
    return true;
  }

 private:
  /// The columns of all rows together.
  std::optional<Extremes::Range> longest_row() const {
    if (!has_longest_row(rows_, columns_)) return std::nullopt;
    Builder builder(rows_.node);
    Values ends;
    for (const auto& [end, row] :
         {std::pair(columns_.low(), rows_.low()), {columns_.high(), builder.add(rows_.high(), -1)}}) {
      if (!speculation_.is_within(end, {-kMostColumns, kMostColumns}, nullptr)) return std::nullopt;
      const Polynomial bound = Polynomial::of(end);
      ends.push_back((bound.without(rows_.index()) + *bound.stride(rows_.index()) * Polynomial({row}, 1))
                         .build(builder, Type::I32));
    }
    // Without rows, the source reads nothing.
    return {{ends[0], builder.select(builder.lt(rows_.low(), rows_.high()), ends[1], ends[0])}};
  }

  std::optional<Polynomial> stride_of(const Node& access) const {
    return is_single_access(access) ? Polynomial::of(access.operand(1)).stride(columns_.index()) : std::nullopt;
  }

  bool writes_row(const Node& node) const { return node.op == Op::Store && stride_of(node) == Polynomial(1); }

  bool reads_column(const Node& node) const {
    const std::optional<Polynomial> stride = node.op == Op::Load ? stride_of(node) : std::nullopt;
    const auto varies = [&](const Value* value) {
      return value != columns_.index() && rows_.node->defines_inside(value);
    };
    if (!stride || varies(node.operand(0)) || Polynomial::of(node.operand(1)).has_factor(varies)) return false;
    Builder builder(rows_.node);
    return speculation_.is_at_least(stride->build(builder, Type::I32),
                                    kCacheLineBytes / size_of(node.operand(0)->buffer.element), nullptr);
  }

  void pack(Node* load, Extremes::Range hull, int32_t width) const {
    Builder start(load->function().body().first());
    Value* packed = start.alloc(load->operand(0)->buffer.element, Space::Global, start.i32(width));
    const Polynomial index = Polynomial::of(load->operand(1));
    Builder builder(rows_.node);
    for_all(builder, {{hull.least, hull.greatest}}, [&](const Values& column) {
      const Polynomial place = index.without(columns_.index()) + *stride_of(*load) * Polynomial(column, 1);
      builder.store(packed, builder.sub(column[0], hull.least),
                    builder.load(load->operand(0), place.build(builder, Type::I32)));
    });
    builder.move_before(load);
    load->replace_with({builder.load(packed, builder.sub(columns_.index(), hull.least))});
  }

  ForLoop rows_;
  ForLoop columns_;
  PassContext& context_;
  Speculation& speculation_;
};

}  // namespace

bool pack_operands(Function& function, PassContext& context) {
  bool changed = false;
  for (Node* root : host_parallel_loops(function)) {
    const std::vector<ForLoop> loops = perfect_nest(root, /*passes_loads=*/true);
    const auto is_plain = [](ForLoop loop) { return is_plain_loop(loop.node); };
    if (loops.size() != 2 || !std::ranges::all_of(loops, is_plain) || effects_of(*root).may_throw) continue;
    changed |= Packer(loops[0], loops[1], context).run();
    context.speculation.forget();
  }
  return changed;
}

}  // namespace landspout::ir
