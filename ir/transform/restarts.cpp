#include "ir/transform/restarts.h"

#include <algorithm>

#include "ir/builder.h"
#include "ir/walk.h"

namespace landspout::ir {
namespace {

/// Builds, beside each version of a chain, a value that takes the same way.
class Shadow {
 public:
  Shadow(const Chain& chain, const Value* start, Value* flag, Value* raised)
      : chain_(chain), raised_(raised), flags_{{start, flag}} {}

  Value* of(const Value* version) {
    if (!chain_.versions.contains(version)) return raised_;
    if (const auto known = flags_.find(version); known != flags_.end()) return known->second;
    Node* node = version->node != nullptr ? version->node : version->region->owner();
    if (node->op == Op::For || version->region != nullptr) {
      carry_through(node, version->index - (node->op == Op::For && version->region != nullptr ? 1 : 0));
    } else if (!node->regions().empty()) {
      flags_[version] = node->add_result(raised_->type);
      for (Node* exit : exits_of(*node)) exit->add_operand(raised_);
      const int position = flags_[version]->index;
      for (Node* exit : exits_of(*node)) exit->set_operand(position, of(exit->operand(version->index)));
    } else if (node->op == Op::Select) {
      Value* yes = of(node->operand(1));
      Value* no = of(node->operand(2));
      flags_[version] = Builder(node->next()).select(node->operand(0), yes, no);
    } else {
      Value* flag = of(chain_.versions.at(version).front());
      flags_[version] = flag;
    }
    return flags_.at(version);
  }

 private:
  void carry_through(Node* loop, int position) {
    const bool is_for = loop->op == Op::For;
    Region& body = loop->region();
    Value* before = of(loop->operand(position + (is_for ? ForLoop::kFirstInitial : 0)));
    loop->add_operand(before);
    flags_[body.argument(position + (is_for ? 1 : 0))] = body.add_argument(raised_->type);
    if (is_for) flags_[loop->result(position)] = loop->add_result(raised_->type);
    if (body.last()->op == Op::Yield) body.last()->add_operand(of(body.last()->operand(position)));
  }

  const Chain& chain_;
  Value* raised_;
  std::unordered_map<const Value*, Value*> flags_;
};

}  // namespace

Value* shadow_of(const Value* version, const Chain& chain, const Value* start, Value* at_start, Value* at_restart) {
  return Shadow(chain, start, at_start, at_restart).of(version);
}

size_t track_restarts(ForLoop loop, const Accumulation& accumulation) {
  const size_t position = accumulation.carried.back();
  Builder builder(loop.body().first());
  Value* flag = loop.body().add_argument(Type::I32);
  Shadow shadow(accumulation.chain, loop.carried(position), flag, builder.either(flag, builder.i32(1)));
  loop.body().last()->add_operand(shadow.of(loop.body().last()->operand(position)));
  loop.node->add_operand(builder.i32(0));
  return loop.node->add_result(Type::I32)->index;
}

}  // namespace landspout::ir
