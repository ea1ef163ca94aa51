#include "ir/passes/mapping/map_chunks.h"

#include "ir/passes/mapping/nest.h"
#include "ir/passes/mapping/rewrite.h"

namespace landspout::ir {
namespace {

constexpr int kChunksPerUnit = 8;

Values combine_chunks(Builder& builder, ForLoop loop, const Values& partials, Value* chunks) {
  const auto body = [&](Value* chunk, Values totals) {
    for (size_t i = 0; i < totals.size(); ++i) {
      Value* partial = from_cell(builder, builder.load(partials[i], chunk), totals[i]->type);
      totals[i] = builder.op(loop.node->attributes.combiners[i], {totals[i], partial});
    }
    return totals;
  };
  return builder.for_loop(builder.i32(0), chunks, builder.i32(1), loop.initials(), body).node->results();
}

void map_nest(const Nest& nest, PassContext& context) {
  const ForLoop outer = nest.loops.front();
  const Type type = outer.index()->type;
  const int most = kChunksPerUnit * context.device.compute_units;
  Builder builder(outer.node);
  Value* count = outer.high();
  Value* length = builder.divide_rounding_up(count, builder.constant(type, most));
  Value* chunks = builder.convert(builder.divide_rounding_up(count, length), Type::I32);
  Values partials;
  for (const Value* result : outer.node->results()) {
    partials.push_back(builder.alloc(cell_of(result->type), Space::Global, builder.i32(most)));
  }
  if (nest.reduces()) {
    Builder after(outer.node->next());
    const Values totals = combine_chunks(after, outer, partials, chunks);
    for (size_t i = 0; i < totals.size(); ++i) outer.node->result(i)->replace_with(totals[i]);
  }
  nest.loops.back().node->attributes.loop = LoopKind::Lanes;
  builder.grid({chunks}, {}, [&](const Values& group, const Values&) {
    Value* low = builder.mul(builder.convert(group[0], type), length);
    outer.node->set_operand(0, low);
    outer.node->set_operand(1, builder.add(low, builder.min(length, builder.sub(count, low))));
    builder.insert(outer.node);
    for (size_t i = 0; i < partials.size(); ++i)
      builder.store(partials[i], group[0], to_cell(builder, outer.node->result(i)));
  });
  context.applied(outer.node, "runs in chunks on the thread pool");
}

}  // namespace

bool map_chunks(Function& function, PassContext& context) {
  if (context.device.has_work_groups) return false;
  const std::vector<Nest> nests = host_nests(function);
  for (const Nest& nest : nests) map_nest(nest, context);
  return !nests.empty();
}

}  // namespace landspout::ir
