#include "backends/opencl/miscompiles.h"

#include <algorithm>

#include "backends/nvidia.h"

namespace landspout::backends::opencl {
namespace {

using ir::Node;
using ir::Op;
using ir::Type;
using ir::Value;

constexpr int kSearchDepth = 4;

double number_of(const Value& constant) {
  return constant.type == Type::F32 ? ir::as_f32(constant.bits) : ir::as_f64(constant.bits);
}

/// Whether a compiler cannot find the integer to be a negation, even after it has unrolled loops.
bool is_never_negation(const Value* value, int depth = kSearchDepth) {
  const auto holds_for = [&](const Value* input) { return depth > 0 && is_never_negation(input, depth - 1); };
  if (const Node* owner = value->region != nullptr ? value->region->owner() : nullptr) {
    if (owner->op != Op::For || value->index == 0) return owner->op == Op::For && holds_for(owner->operand(0));
    const Node* end = value->region->last();
    return end->op == Op::Yield && holds_for(owner->operand(ir::ForLoop::kFirstInitial + value->index - 1)) &&
           holds_for(end->operand(value->index - 1));
  }
  if (value->node == nullptr) return true;
  switch (value->node->op) {
    case Op::Load: return value->node->operand(0)->buffer.space != ir::Space::Private;
    case Op::Add: return std::ranges::all_of(value->node->operands(), holds_for);
    case Op::Min:
    case Op::Max:
    case Op::GroupId:
    case Op::LocalId: return true;
    default: return false;
  }
}

/// Whether the float, or a choice that it takes part in, may be compared with a constant that is not positive.
bool may_have_sign_tested(const Value* value, int depth = kSearchDepth) {
  return std::ranges::any_of(value->uses, [&](ir::Use use) {
    const Node* user = use.node;
    if (user->op == Op::Lt || user->op == Op::Le) {
      const Value* other = user->operand(1 - use.operand);
      return other->is_constant() ? number_of(*other) <= 0 : other->defined_by(Op::Select) != nullptr;
    }
    if (user->op == Op::Yield && user->owner()->op == Op::If)
      return depth == 0 || may_have_sign_tested(user->owner()->result(use.operand), depth - 1);
    const bool passes_on =
        user->op == Op::Select || user->op == Op::Abs || user->op == Op::Neg || user->op == Op::Convert;
    return passes_on && ir::is_float(user->result()->type) &&
           (depth == 0 || may_have_sign_tested(user->result(), depth - 1));
  });
}

bool is_choice_of_constants(const Value* value) {
  const Node* choice = value->defined_by(Op::Select);
  return choice != nullptr && choice->operand(1)->is_constant() && choice->operand(2)->is_constant();
}

class SafeForm {
 public:
  SafeForm(Writer& writer, const Node& node, const std::string& plain)
      : writer_(writer), node_(node), type_(node.result()->type), plain_(plain) {}

  std::string spell() {
    switch (node_.op) {
      case Op::Min:
      case Op::Max: return extreme(node_.operand(0), node_.operand(1));
      case Op::Select: return choice();
      case Op::Abs: return ir::is_float(type_) ? float_magnitude() : integer_magnitude();
      case Op::Sub: return difference();
      case Op::Convert: return conversion();
      default: return plain_;
    }
  }

 private:
  std::string operand(size_t i) const { return writer_.name(node_.operand(i)); }

  std::string hidden(const std::string& word) {
    const std::string hide = writer_.helper("hide", Type::I32, R"(int {name}(int x) {{
  int r;
  __asm__("prmt.b32 %0, %1, 0, 0x3210;" : "=r"(r) : "r"(x));
  return r;
}})");
    return fmt::format("{}({})", hide, word);
  }

  std::string extreme(const Value* left, const Value* right) {
    const bool may_merge = type_ == Type::I32 && writer_.dialect.nvidia_architecture >= kFirstWithTripleExtremes;
    return may_merge && !(is_never_negation(left) && is_never_negation(right)) ? hidden(plain_) : plain_;
  }

  std::string choice() {
    const Node* test = node_.operand(0)->node;
    const auto is_compared = [&](const Value* arm) {
      if (!arm->is_constant()) return std::ranges::count(test->operands(), arm) > 0;
      return !ir::is_float(type_) || number_of(*arm) == 0;
    };
    const bool orders = test != nullptr && (test->op == Op::Lt || test->op == Op::Le);
    const auto compared_arms =
        orders ? std::count_if(node_.operands().begin() + 1, node_.operands().end(), is_compared) : 0;
    if (!ir::is_float(type_)) return compared_arms == 2 ? extreme(node_.operand(1), node_.operand(2)) : plain_;
    // One arm is enough, since the optimizer may find that the other equals what is compared.
    if (compared_arms == 0 && !is_choice_of_constants(node_.result())) return plain_;
    const bool is_wide = type_ == Type::F64;
    const std::string choose = writer_.helper("choose", type_,
                                              fmt::format(R"({{T}} {{name}}(int c, {{T}} a, {{T}} b) {{{{
  {{T}} r;
  __asm__("slct.{0}.s32 %0, %1, %2, %3;" : "={1}"(r) : "{1}"(a), "{1}"(b), "r"(c - 1));
  return r;
}}}})",
                                                          is_wide ? "f64" : "f32", is_wide ? 'd' : 'f'));
    return fmt::format("{}({}, {}, {})", choose, operand(0), operand(1), operand(2));
  }

  std::string conversion() {
    const Value* from = node_.operand(0);
    const bool is_flag = is_choice_of_constants(from) ||
                         (from->defined_by(Op::Convert) != nullptr && from->node->operand(0)->type == Type::Bool);
    if (!ir::is_float(type_) || from->type != Type::I32 || !is_flag) return plain_;
    return fmt::format("({}){}", type_name(type_), hidden(operand(0)));
  }

  std::string float_magnitude() {
    if (type_ != Type::F32 || !may_have_sign_tested(node_.result())) return plain_;
    return fmt::format("as_float({})", hidden(fmt::format("as_int({})", plain_)));
  }

  std::string integer_magnitude() {
    const std::string sign = writer_.helper("sign", Type::I32, R"(int {name}(int x) {{
  int r;
  __asm__("or.b32 %0, %1, 1;" : "=r"(r) : "r"(x));
  return r;
}})");
    return fmt::format("({0})(({1}){2} * ({1})({0}){3}((int)({2} >> {4})))", type_name(type_), unsigned_name(type_),
                       operand(0), sign, ir::bit_width(type_) - 1);
  }

  std::string difference() {
    const Node* left = node_.operand(0)->node;
    const bool may_be_high_product = left != nullptr && (left->op == Op::Convert || left->op == Op::Shr ||
                                                         left->op == Op::UShr || left->op == Op::And);
    if (type_ != Type::I64 || !may_be_high_product) return plain_;
    return fmt::format("(long)((ulong)upsample((int)({0} >> 32), (uint){1}) - (ulong){2})", operand(0),
                       hidden(fmt::format("(int){}", operand(0))), operand(1));
  }

  Writer& writer_;
  const Node& node_;
  Type type_;
  const std::string& plain_;
};

}  // namespace

std::string safe_on_nvidia(Writer& writer, const ir::Node& node, const std::string& plain) {
  return SafeForm(writer, node, plain).spell();
}

}  // namespace landspout::backends::opencl
