#include "ir/passes/gpu/trim_private_arrays.h"

#include <fmt/format.h>

#include <algorithm>

#include "ir/clone.h"
#include "ir/transform/rewrite.h"

namespace landspout::ir {
namespace {

constexpr int kMostKept = 8;
/// Of the elements, at most one in so many is kept.
constexpr int kLeastSaving = 4;

bool touches(const Node* node, const Value* array) { return is_access(node->op) && node->operand(0) == array; }

/// Whether each step of the loop touches only its own element of the array, and does nothing else but check indices.
bool is_sweep(const Node& node, const Value* array) {
  if (node.op != Op::For || !node.results().empty() || !node.operand(2)->is_constant(1)) return false;
  const std::vector<Node*> nodes = node.region().nodes();
  const auto is_plain = [&](const Node* inner) {
    if (touches(inner, array))
      return inner->operand(1) == node.region().argument(0) && (inner->op == Op::Load || inner->op == Op::Store);
    return is_pure(inner->op) || inner->op == Op::Guard || inner->op == Op::Yield ||
           (inner->op == Op::Load && !inner->attributes.ordered);
  };
  const std::vector<Node*> checks = slice(nodes, {}, [](const Node* inner) { return inner->op == Op::Guard; });
  return std::ranges::all_of(nodes, is_plain) &&
         std::ranges::none_of(checks, [&](const Node* inner) { return touches(inner, array); });
}

struct Uses {
  std::vector<Node*> sweeps;
  std::vector<Node*> reads;  // The others, each of which takes an element `first + k * step`.
  Value* first = nullptr;
  Value* step = nullptr;
};

/// The loop around the access whose index is its subscript, or null.
Node* loop_of(const Node& access) {
  const Value* index = access.operand(1);
  Node* loop = index->region != nullptr && index->index == 0 ? index->region->owner() : nullptr;
  return loop != nullptr && loop->op == Op::For ? loop : nullptr;
}

std::optional<Uses> find_uses(const Value* array, Grid grid) {
  Uses uses;
  for (const Use& use : array->uses) {
    Node* loop = touches(use.node, array) ? loop_of(*use.node) : nullptr;
    if (loop == nullptr) return std::nullopt;
    if (is_sweep(*loop, array)) {
      if (std::ranges::count(uses.sweeps, loop) == 0) uses.sweeps.push_back(loop);
      continue;
    }
    const ForLoop reader{loop};
    const bool is_like_the_others = uses.reads.empty() || (reader.low() == uses.first && reader.step() == uses.step);
    if (use.node->op != Op::Load || !is_like_the_others || reader.low()->region != &grid.body() ||
        !reader.step()->is_constant() || reader.step()->bits > INT32_MAX / (2 * kMostKept))
      return std::nullopt;
    uses.reads.push_back(use.node);
    uses.first = reader.low();
    uses.step = reader.step();
  }
  return uses.reads.empty() ? std::nullopt : std::optional(uses);
}

/// The loop keeps its checks, and the steps for the kept elements follow it.
void trim_sweep(ForLoop loop, const Value* array, const Values& kept) {
  Builder builder(loop.node->next());
  for (int32_t slot = 0; slot < std::ssize(kept); ++slot) {
    builder.if_then(builder.both(builder.le(loop.low(), kept[slot]), builder.lt(kept[slot], loop.high())), [&] {
      Cloner cloner;
      cloner.map(loop.index(), kept[slot]);
      for (const Node* node : loop.body().nodes()) {
        if (node->op == Op::Guard || node->op == Op::Yield) continue;
        Node* copy = cloner.clone(builder, *node);
        if (touches(copy, array)) copy->set_operand(1, builder.i32(slot));
      }
    });
  }
  for (Node* node : loop.body().nodes()) {
    if (touches(node, array)) node->replace_with(zeros_like(builder, node->results()));
  }
}

void trim_read(Node* read, const Values& kept) {
  Builder builder(read);
  Value* element = builder.load(read->operand(0), builder.i32(0));
  for (int32_t slot = 1; slot < std::ssize(kept); ++slot) {
    Value* other = builder.load(read->operand(0), builder.i32(slot));
    element = builder.select(builder.eq(read->operand(1), kept[slot]), other, element);
  }
  read->replace_with({element});
}

bool trim(Node* alloc, Grid grid, PassContext& context) {
  const std::optional<Uses> uses = find_uses(alloc->result(), grid);
  if (!uses) return false;
  Speculation& speculation = context.speculation;
  Value* length = alloc->operand(0);
  const int64_t step = uses->step->bits;
  const int64_t count = (speculation.peek(length, alloc).high + step - 1) / step;
  if (step < kLeastSaving || count < 1 || count > kMostKept || !speculation.is_at_most(length, count * step, alloc) ||
      !speculation.is_within(uses->first, {0, INT32_MAX / 2}, alloc))
    return false;
  Builder builder(alloc);
  Values kept;
  for (int64_t slot = 0; slot < count; ++slot) kept.push_back(builder.add(uses->first, slot * step));
  for (Node* sweep : uses->sweeps) trim_sweep({sweep}, alloc->result(), kept);
  for (Node* read : uses->reads) trim_read(read, kept);
  alloc->set_operand(0, builder.i32(static_cast<int32_t>(count)));
  context.applied(alloc,
                  fmt::format("each work-item computes only what it uses of this array: {} of its elements", count));
  speculation.forget();
  return true;
}

}  // namespace

bool trim_private_arrays(Function& function, PassContext& context) {
  if (!context.device.has_work_groups) return false;
  bool changed = false;
  for (Node* grid : collect(function.body(), Op::Grid)) {
    for (Node* alloc : collect(*grid, Op::Alloc))
      changed |= alloc->result()->buffer.space == Space::Private && trim(alloc, {grid}, context);
  }
  return changed;
}

}  // namespace landspout::ir
