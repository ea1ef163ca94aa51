#include "ir/passes/cpu/blocks.h"

#include <algorithm>

#include "ir/passes/cpu/lanes.h"
#include "ir/walk.h"

namespace landspout::ir {
namespace {

std::vector<Node*> accesses_of(const Nest& nest) {
  return collect_if(nest.body(), [](const Node* node) { return is_access(node->op); });
}

/// The access's index with `inner` running on through all of `outer`, if that is the same sequence of elements.
std::optional<Polynomial> run_on(const Node& access, const Nest& nest, size_t inner, size_t outer,
                                 Speculation& speculation) {
  const Variance variance(*nest.root(), {nest.index(inner), nest.index(outer)});
  const std::optional<Polynomial> step = variance.stride(access.operand(1), nest.index(inner));
  const std::optional<Polynomial> jump = variance.stride(access.operand(1), nest.index(outer));
  if (!step || !jump) return std::nullopt;
  const Polynomial gap = *jump - *step * Polynomial::of(nest.count(inner));
  Builder host(nest.root());
  if (gap.has_factor([&](const Value* factor) { return nest.root()->defines_inside(factor); }) ||
      !speculation.is_within(gap.build(host, Type::I32), Interval::point(0), nest.root()))
    return std::nullopt;
  return Polynomial::of(access.operand(1)).without(nest.index(outer));
}

void join(const Nest& nest, size_t inner, size_t outer, Speculation& speculation) {
  std::vector<std::pair<Node*, Polynomial>> regular;
  for (Node* access : accesses_of(nest)) {
    if (std::optional<Polynomial> index = run_on(*access, nest, inner, outer, speculation))
      regular.emplace_back(access, *index);
  }
  Value* flat = nest.index(inner);
  const std::vector<Use> uses = flat->uses;
  Builder builder(nest.body().first());
  Value* rest = builder.op(Op::URem, {flat, nest.count(inner)});
  for (const auto [user, operand] : uses) user->set_operand(operand, rest);
  nest.index(outer)->replace_with(builder.op(Op::UDiv, {flat, nest.count(inner)}));
  for (const auto& [access, index] : regular) {
    builder.move_before(access);
    access->set_operand(1, index.build(builder, Type::I32));
  }
  Builder host(nest.root());
  nest.loops[inner].node->set_operand(1, host.mul(nest.count(inner), nest.count(outer)));
  nest.loops[outer].node->set_operand(1, host.i32(1));
}

}  // namespace

bool join_dimensions(const Nest& nest, const std::vector<size_t>& dimensions, int least, int wanted,
                     Speculation& speculation) {
  if (dimensions.size() == 1) return false;
  const size_t inner = dimensions[0];
  Builder host(nest.root());
  Value* all = host.i32(1);
  for (const size_t dimension : dimensions) {
    if (!speculation.is_exact(Op::Mul, all, nest.count(dimension), nest.root())) return false;
    all = host.mul(all, nest.count(dimension));
  }
  if (!speculation.is_within(all, {least, Nest::kMaxNarrowCount}, nest.root())) return false;
  for (const size_t outer : std::span(dimensions).subspan(1)) {
    const auto stays_regular = [&](const Node* access) {
      return run_on(*access, nest, inner, outer, speculation).has_value();
    };
    if (!std::ranges::all_of(accesses_of(nest), stays_regular) &&
        speculation.is_at_least(nest.count(inner), std::max(least, wanted), nest.root()))
      continue;
    join(nest, inner, outer, speculation);
    speculation.forget();
  }
  return true;
}

std::vector<Nest> blockable_nests(const Function& function, const DeviceTraits& device) {
  if (device.has_work_groups) return {};
  std::vector<Nest> nests = host_nests(function);
  std::erase_if(nests, [](const Nest& nest) {
    // Of several failures the first is reported, which takes the order of the source.
    const auto fixes_order = [](const Node* node) { return node->op == Op::Guard || is_lanes_loop(node); };
    return nest.depth() < 2 || nest.reduces() || !nest.is_narrow() || nest.body().last()->op != Op::Yield ||
           !collect_if(nest.body(), fixes_order).empty();
  });
  return nests;
}

void cut_into_blocks(const Nest& nest, Cut rows, Cut columns,
                     const std::function<void(Builder&, const Region&, Span, Span)>& fill) {
  const std::vector<Node*> old_nodes = nest.body().nodes();
  Builder builder(old_nodes.front());
  Node* old_body = builder.node(Op::Block);
  old_body->add_region();
  for (Node* node : old_nodes) node->move_to_end(old_body->region());
  builder.move_to_end(nest.body());

  Builder before(nest.root());
  const auto cut = [&](Cut part) {
    Value* count = nest.count(part.dimension);
    nest.loops[part.dimension].node->set_operand(1, before.divide_rounding_up(count, part.length));
    Value* index = old_body->region().add_argument(Type::I32);
    nest.index(part.dimension)->replace_with(index);
    Value* first = builder.mul(nest.index(part.dimension), part.length);
    return Span{first, builder.min(part.length, builder.sub(count, first)), index};
  };
  const Span row_span = cut(rows);
  fill(builder, old_body->region(), row_span, cut(columns));
  builder.yield();
  old_body->erase();
}

}  // namespace landspout::ir
