#include "ir/passes/gpu/rebase_tiles.h"

#include "ir/analysis/affine.h"
#include "ir/transform/rewrite.h"

namespace landspout::ir {
namespace {

/// `min(near, far) + offset`, where `near` lies a fixed distance after the tile's start.
struct End {
  Value* near = nullptr;
  Value* far = nullptr;
  int64_t offset = 0;
};

class Rebaser {
 public:
  Rebaser(const Node& grid, Speculation& speculation) : grid_(grid), speculation_(speculation) {}

  bool rebase_loop(ForLoop loop) {
    for (const End& end : readings_of(loop.high())) {
      const Polynomial start = start_of(end);
      const Polynomial low = Polynomial::of(loop.low());
      if (start.is_zero() || (low - start).terms().size() >= low.terms().size()) continue;
      Builder builder(loop.node);
      Value* base = start.build(builder, Type::I32);
      Value* length =
          speculation_.is_exact(Op::Sub, loop.low(), base, loop.node) ? subtract(end, base, loop.node) : nullptr;
      if (length == nullptr || !speculation_.is_at_most(builder.add(builder.convert(length, Type::I64),
                                                                    builder.convert(loop.step(), Type::I64)),
                                                        INT32_MAX, loop.node))
        continue;
      loop.node->set_operand(0, (low - start).build(builder, Type::I32));
      loop.node->set_operand(1, length);
      const std::vector<Use> uses = loop.index()->uses;
      Value* index = Builder(loop.body().first()).add(base, loop.index());
      for (const Use& use : uses) {
        const bool is_distance =
            use.node->op == Op::Sub && use.operand == 0 && Polynomial::of(use.node->operand(1)) == start;
        if (is_distance) use.node->result()->replace_with(loop.index());
        use.node->set_operand(use.operand, index);
      }
      return true;
    }
    return false;
  }

  bool rebase_length(Node* difference) {
    for (const End& end : readings_of(difference->operand(0))) {
      const bool is_length = !start_of(end).is_zero() && start_of(end) == Polynomial::of(difference->operand(1));
      Value* length = is_length ? subtract(end, difference->operand(1), difference) : nullptr;
      if (length == nullptr) continue;
      difference->replace_with({length});
      return true;
    }
    return false;
  }

 private:
  static std::vector<End> readings_of(Value* value) {
    const Node* sum = value->defined_by(Op::Add);
    const bool has_offset = sum != nullptr && sum->operand(1)->is_constant();
    const Node* least = (has_offset ? sum->operand(0) : value)->defined_by(Op::Min);
    if (least == nullptr || value->type != Type::I32) return {};
    const int64_t offset = has_offset ? sum->operand(1)->bits : 0;
    return {{least->operand(0), least->operand(1), offset}, {least->operand(1), least->operand(0), offset}};
  }

  /// The terms that change within the kernel.
  Polynomial start_of(const End& end) const {
    const Polynomial near = Polynomial::of(end.near);
    return near - near.without([&](const Value* factor) { return grid_.defines_inside(factor); });
  }

  /// Null if something could overflow.
  Value* subtract(const End& end, Value* base, Node* at) {
    Builder builder(at);
    Value* offset = builder.constant(Type::I32, end.offset);
    if (!speculation_.is_exact(Op::Sub, end.near, base, at) || !speculation_.is_exact(Op::Sub, end.far, base, at) ||
        !speculation_.is_exact(Op::Add, builder.min(end.near, end.far), offset, at))
      return nullptr;
    Value* size = (Polynomial::of(end.near) - Polynomial::of(base)).build(builder, Type::I32);
    Value* least = builder.min(size, builder.sub(end.far, base));
    return speculation_.is_exact(Op::Add, least, offset, at) ? builder.add(least, offset) : nullptr;
  }

  const Node& grid_;
  Speculation& speculation_;
};

}  // namespace

bool rebase_tiles(Function& function, PassContext& context) {
  if (!context.device.has_work_groups) return false;
  bool changed = false;
  for (const Node* grid : collect(function.body(), Op::Grid)) {
    Rebaser rebaser(*grid, context.speculation);
    for (Node* node : collect_if(*grid, [](const Node* any) { return any->op == Op::For || any->op == Op::Sub; })) {
      if (!(node->op == Op::For ? rebaser.rebase_loop({node}) : rebaser.rebase_length(node))) continue;
      context.applied(node, "counts from the start of the tile");
      context.speculation.forget();
      changed = true;
    }
  }
  return changed;
}

}  // namespace landspout::ir
