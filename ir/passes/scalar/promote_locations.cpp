#include "ir/passes/scalar/promote_locations.h"

#include <algorithm>

#include "ir/analysis/affine.h"
#include "ir/transform/promote.h"
#include "ir/walk.h"

namespace landspout::ir {
namespace {

constexpr size_t kMaxLocations = 32;

void promote(Node* loop, const std::vector<Node*>& accesses, Value* stores) {
  Value* buffer = accesses[0]->operand(0);
  Value* index = accesses[0]->operand(1);
  Builder after(loop->next());
  after.position = loop->position;
  Value* last = keep_in_values({loop}, accesses, Builder(loop).load(buffer, index));
  loop->region().arguments().back()->name = buffer->name;
  after.if_then(stores, [&] { after.store(buffer, index, last); });
}

/// The accesses to `buffer`, by index; empty unless they are all at fixed indices a known distance apart.
std::map<int64_t, std::vector<Node*>> fixed_locations(const Node& loop, const Value* buffer) {
  std::map<int64_t, std::vector<Node*>> locations;
  std::optional<Polynomial> first;
  for (Node* access :
       collect_if(loop, [&](const Node* node) { return is_access(node->op) && may_alias(node->operand(0), buffer); })) {
    const bool is_plain = access->op == Op::Load || access->op == Op::Store;
    if (!is_plain || access->operand(0) != buffer || loop.defines_inside(access->operand(1))) return {};
    const Polynomial index = Polynomial::of(access->operand(1));
    if (!first) first = index;
    const std::optional<int64_t> distance = (index - *first).as_constant();
    if (!distance) return {};
    locations[static_cast<int32_t>(*distance)].push_back(access);
  }
  if (locations.size() > kMaxLocations) return {};
  return locations;
}

bool fixed_guards_hold(Node* loop, Speculation& speculation) {
  return std::ranges::all_of(collect(*loop, Op::Guard), [&](const Node* guard) {
    const bool protects_access = guard->attributes.reason == Reason::Bounds || guard->attributes.reason == Reason::Null;
    return !protects_access || loop->defines_inside(guard->operand(0)) || speculation.is_true(guard->operand(0), loop);
  });
}

/// Whether each iteration of the `@Parallel` loops around the access seems to have its elements of the buffer to
/// itself. Storing to them more often then adds no dependence; were it to, parallelize() would find it.
bool is_own_element(const Node& loop, const Node& access) {
  const Polynomial index = Polynomial::of(access.operand(1));
  const Node* outermost = nullptr;
  int64_t shortest = INT64_MAX;
  for (const Node* around = loop.owner(); around != nullptr; around = around->owner()) {
    if (around->op != Op::Grid && around->attributes.loop == LoopKind::Sequential) continue;
    if (around->op != Op::For || around->attributes.loop != LoopKind::Annotated) return false;
    const std::optional<Polynomial> stride = index.stride(around->region().argument(0));
    if (!stride || stride->has_factor([&](const Value* factor) { return runs_on_device(factor->scope()->last()); }))
      return false;
    shortest = std::min(shortest, std::abs(stride->as_constant().value_or(INT32_MAX)));
    outermost = around;
  }
  const auto is_data = [&](const Value* factor) {
    const bool is_index = factor->region != nullptr && factor->index == 0 && outermost->defines_inside(factor) &&
                          factor->region->owner()->op == Op::For;
    return !is_index && outermost->defines_inside(factor);
  };
  if (outermost == nullptr || index.has_factor(is_data)) return false;
  return !any_within(*outermost, [&](const Node* other) {
    if (!is_access(other->op) || !may_alias(other->operand(0), access.operand(0))) return false;
    const std::optional<int64_t> distance = (Polynomial::of(other->operand(1)) - index).as_constant();
    return !distance || std::abs(*distance) >= shortest;
  });
}

/// When to store after the loop, or null if that cannot be told. Another thread may own the location unless this one
/// is sure to have written it; serial code has no others.
Value* when_to_store(Node* loop, const std::vector<Node*>& accesses, bool has_guards, Speculation& speculation) {
  if (std::ranges::count(accesses, Op::Store, &Node::op) == 0) return nullptr;
  Builder builder(loop);
  const bool is_alone = !runs_on_device(loop) || accesses[0]->operand(0)->buffer.space == Space::Private;
  if (has_guards && (is_alone || is_own_element(*loop, *accesses[0]))) return builder.boolean(true);
  const auto always_stores = [&](const Node* access) { return access->op == Op::Store && access->owner() == loop; };
  if (std::ranges::none_of(accesses, always_stores)) return nullptr;
  if (speculation.compares(Op::Lt, loop->operand(0), loop->operand(1), loop)) return builder.boolean(true);
  return has_guards ? builder.lt(loop->operand(0), loop->operand(1)) : nullptr;
}

/// Two iterations that store the same value do not depend on each other.
bool only_stores_one_value(const Node& loop, const std::vector<Node*>& accesses) {
  return std::ranges::all_of(accesses, [&](const Node* access) {
    return access->op == Op::Store && access->operand(2) == accesses[0]->operand(2) &&
           !loop.defines_inside(access->operand(2));
  });
}

bool promote_in(Node* loop, bool has_guards, Speculation& speculation) {
  const Effects effects = effects_of(*loop);
  if (effects.synchronizes || escapes(*loop) || contains(*loop, Op::Call) || contains(*loop, Op::Sort)) return false;
  const bool holds_parallel =
      !collect_if(*loop, [](const Node* node) { return node->attributes.loop != LoopKind::Sequential; }).empty();
  bool changed = false;
  for (Value* buffer : effects.writes) {
    if (loop->defines_inside(buffer)) continue;
    for (const auto& [distance, accesses] : fixed_locations(*loop, buffer)) {
      if ((holds_parallel || loop->attributes.loop != LoopKind::Sequential) && only_stores_one_value(*loop, accesses))
        continue;
      Value* stores = when_to_store(loop, accesses, has_guards, speculation);
      if (stores == nullptr) continue;
      if (!fixed_guards_hold(loop, speculation)) return changed;
      promote(loop, accesses, stores);
      speculation.forget();
      changed = true;
    }
  }
  return changed;
}

bool is_decided(const Node* node) { return node->op == Op::Grid || node->attributes.loop >= LoopKind::Parallel; }

bool promote_all(const Function& function, bool has_guards, Speculation& speculation) {
  bool changed = false;
  for (Node* loop : collect(function.body(), Op::For)) {
    if (!is_decided(loop) && collect_if(*loop, is_decided).empty())
      changed |= promote_in(loop, has_guards, speculation);
  }
  return changed;
}

}  // namespace

bool promote_locations(Function& function, PassContext& context) {
  return promote_all(function, true, context.speculation);
}

bool promote_certain_locations(Function& function, PassContext& context) {
  return promote_all(function, false, context.speculation);
}

}  // namespace landspout::ir
