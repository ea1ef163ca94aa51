#include "ir/transform/distribute.h"

#include <algorithm>
#include <ranges>
#include <unordered_set>

#include "ir/clone.h"
#include "ir/program.h"
#include "ir/transform/rewrite.h"

namespace landspout::ir {
namespace {

/// The nodes before `end` in its region that cannot simply run again after the cut.
std::vector<Node*> nodes_that_run_once(const Node* end, const Effects& effects) {
  std::vector<Node*> once;
  std::unordered_set<const Node*> members;
  for (Node* node = end->parent()->first(); node != end; node = node->next()) {
    const auto is_passed_on = [&](const Value* operand) { return members.contains(operand->node); };
    if (is_repeatable(*node, effects) && std::ranges::none_of(node->operands(), is_passed_on)) continue;
    once.push_back(node);
    members.insert(node);
  }
  return once;
}

}  // namespace

Scratch::Scratch(Node* root, std::vector<Range> ranges) : root_(root), ranges_(std::move(ranges)) {
  Builder builder(root);
  size_ = builder.i64(1);
  for (const auto [low, high] : ranges_) {
    widths_.push_back(builder.sub(high, low));
    size_ = builder.min(builder.mul(size_, builder.trip_count(low, high, builder.i32(1))), builder.i64(INT32_MAX));
  }
}

bool Scratch::has_room(const Values& values, Speculation& speculation) const {
  int bytes = 0;
  for (const Value* value : values) bytes += size_of(cell_of(value->type));
  return bytes == 0 || speculation.is_within(size_, {1, kMostTableBytes / bytes}, nullptr);
}

Value* Scratch::allocate(Type type) const {
  Builder builder(root_);
  Value* array = builder.alloc(cell_of(type), Space::Global, builder.convert(size_, Type::I32));
  array->node->attributes.role = Role::Table;
  return array;
}

Value* Scratch::place(Builder& builder, const Values& indices) const {
  Value* place = builder.i32(0);
  for (size_t d = 0; d < ranges_.size(); ++d)
    place = builder.add(builder.mul(place, widths_[d]), builder.sub(indices[d], ranges_[d].low));
  return place;
}

Node* distribute_before(Node* node, const std::vector<ForLoop>& loops, Speculation& speculation) {
  Node* root = loops.front().node;
  const std::vector<Node*> once = nodes_that_run_once(node, effects_of(*root));
  const Values passed = values_leaving(once);
  if (std::ranges::count(passed, Type::Buffer, &Value::type) != 0) return nullptr;
  std::vector<Scratch::Range> ranges;
  for (const ForLoop loop : loops) ranges.emplace_back(loop.low(), loop.high());
  const Scratch scratch(root, ranges);
  if (!scratch.has_room(passed, speculation)) return nullptr;

  Values arrays;
  for (const Value* value : passed) arrays.push_back(scratch.allocate(value->type));
  Builder at_cut(node);
  Value* place = scratch.place(at_cut, Nest{loops}.indices());
  const std::vector<Node*> all = node->parent()->nodes();

  Builder builder(root);
  Cloner cloner;
  Node* first = cloner.clone(builder, *root);
  Region& first_body = *cloner.lookup(builder, loops.back().index())->region;
  erase_after(first_body.nodes()[std::ranges::find(all, node) - all.begin() - 1]);
  builder.move_to_end(first_body);
  for (size_t i = 0; i < passed.size(); ++i) {
    builder.store(arrays[i], cloner.lookup(builder, place), to_cell(builder, cloner.lookup(builder, passed[i])));
    passed[i]->replace_with(from_cell(at_cut, at_cut.load(arrays[i], place), passed[i]->type));
  }
  builder.yield();
  for (Node* done : std::views::reverse(once)) done->erase();
  speculation.forget();
  return first;
}

}  // namespace landspout::ir
