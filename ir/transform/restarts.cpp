#include "ir/transform/restarts.h"

#include "ir/builder.h"
#include "ir/transform/shadow.h"

namespace landspout::ir {

Value* shadow_of(const Value* version, const Chain& chain, const Value* start, Value* at_start, Value* at_restart) {
  Shadow shadow(
      chain, [&](const Value*) { return at_restart; },
      [&](Shadow& same, Node* node) { return same.of(chain.versions.at(node->result()).front()); });
  shadow.start(start, at_start);
  return shadow.of(version);
}

size_t track_restarts(ForLoop loop, const Accumulation& accumulation) {
  const size_t position = accumulation.carried.back();
  Builder builder(loop.body().first());
  Value* flag = loop.body().add_argument(Type::I32);
  Node* end = loop.body().last();
  end->add_operand(shadow_of(end->operand(position), accumulation.chain, loop.carried(position), flag,
                             builder.either(flag, builder.i32(1))));
  loop.node->add_operand(builder.i32(0));
  return loop.node->add_result(Type::I32)->index;
}

}  // namespace landspout::ir
