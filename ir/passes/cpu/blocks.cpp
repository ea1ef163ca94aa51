#include "ir/passes/cpu/blocks.h"

#include "ir/passes/cpu/lanes.h"
#include "ir/walk.h"

namespace landspout::ir {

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
