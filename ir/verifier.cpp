#include "ir/verifier.h"

#include <algorithm>

#include "ir/error.h"
#include "ir/text.h"
#include "ir/walk.h"
#include "ir/warp_operations.h"

namespace landspout::ir {
namespace {

using Span = std::span<Value* const>;

bool all_of_type(Span values, Type type) {
  return std::ranges::all_of(values, [&](const Value* value) { return value->type == type; });
}

bool same_types(Span a, Span b) { return std::ranges::equal(a, b, {}, &Value::type, &Value::type); }

bool have_types(Span values, const std::vector<Type>& types) {
  return std::ranges::equal(values, types, {}, &Value::type);
}

bool is_number(Type type) { return is_integer(type) || is_float(type); }

bool accepts(Op op, Type type) {
  switch (op) {
    case Op::And:
    case Op::Or:
    case Op::Xor: return is_integer(type) || type == Type::Bool;
    case Op::Eq:
    case Op::Ne: return type <= Type::Ref;
    case Op::UDiv:
    case Op::URem:
    case Op::UMulHigh:
    case Op::Shl:
    case Op::Shr:
    case Op::UShr:
    case Op::PopCount:
    case Op::LeadingZeros:
    case Op::TrailingZeros:
    case Op::ULt: return is_integer(type);
    case Op::CopySign:
    case Op::Sqrt:
    case Op::Floor:
    case Op::Ceil:
    case Op::Rint:
    case Op::Fma: return is_float(type);
    default: return is_math(op) ? is_float(type) : is_number(type);
  }
}

bool is_well_typed_pure(const Node& node) {
  if (node.results().size() != 1) return false;
  const Span in = node.operands();
  const Type out = node.result()->type;
  const auto uniform = [&](size_t count) {
    return in.size() == count && all_of_type(in, in[0]->type) && accepts(node.op, in[0]->type);
  };
  const OpClass kind = class_of(node.op);
  if (kind == OpClass::Compare) return uniform(2) && out == Type::Bool;
  if (kind != OpClass::Pure)
    return uniform(kind == OpClass::Binary || kind == OpClass::Math2 ? 2 : 1) && out == in[0]->type;
  switch (node.op) {
    case Op::Fma: return uniform(3) && out == in[0]->type;
    case Op::Select: return have_types(in, {Type::Bool, out, out}) && out != Type::Buffer;
    case Op::Convert: return in.size() == 1 && in[0]->type <= Type::F64 && is_number(out);
    case Op::Bitcast: return in.size() == 1 && bit_width(in[0]->type) == bit_width(out) && out <= Type::Ref;
    case Op::HalfToFloat: return have_types(in, {Type::I32}) && out == Type::F32;
    case Op::FloatToHalf: return have_types(in, {Type::F32}) && out == Type::I32;
    case Op::GroupId:
    case Op::LocalId: return in.empty() && out == Type::I32 && static_cast<unsigned>(node.attributes.dimension) < 3;
    case Op::Header: return have_types(in, {Type::Ref}) && out == type_of(node.attributes.element);
    case Op::IsSubtype: return have_types(in, {Type::Ref, Type::Ref}) && out == Type::Bool;
    case Op::Compute: return out <= Type::Ref;
    default: return out == Type::State;
  }
}

bool is_well_typed_access(const Node& node) {
  const Span in = node.operands();
  if (in.size() < 2 || in[0]->type != Type::Buffer || in[1]->type != Type::I32) return false;
  const Span values = in.subspan(2);
  const size_t results = node.results().size();
  const Type type = type_of(in[0]->buffer.element);
  if (!all_of_type(values, type) || !all_of_type(node.results(), type)) return false;
  if (node.op == Op::Load) return values.empty() && std::has_single_bit(results);
  if (node.op == Op::Store) return results == 0 && std::has_single_bit(values.size());
  return results == 1 && values.size() == (node.op == Op::Atomic ? 1 : 2) && size_of(in[0]->buffer.element) >= 4;
}

bool is_well_typed_copy(const Node& node) {
  const Span in = node.operands();
  if (!have_types(in, {Type::Buffer, Type::I32, Type::Buffer, Type::I32, Type::I32, Type::Bool})) return false;
  const BufferInfo& from = in[0]->buffer;
  const int64_t bytes = in[4]->is_constant() ? in[4]->bits * size_of(from.element) : 0;
  return from.space == Space::Global && in[2]->buffer.space == Space::Local && from.element == in[2]->buffer.element &&
         (bytes == 4 || bytes == 8 || bytes == 16) && node.results().empty();
}

bool is_well_typed_panel_product(const Node& node) {
  constexpr Type kWord = Type::I32;
  const Span in = node.operands();
  const Span out = node.results();
  const auto is_awaited = [](const Value* sum) {
    return std::ranges::all_of(
        sum->uses, [](const Use& use) { return use.node->op == Op::AwaitPanels || multiplies_panel(use.node->op); });
  };
  return !out.empty() && out.size() % 4 == 0 && in.size() == kFirstPanelSum + out.size() &&
         have_types(in.first(kFirstPanelSum), {Type::Buffer, Type::I32, kWord, kWord, kWord, kWord}) &&
         in[0]->buffer.space == Space::Local && same_types(in.subspan(kFirstPanelSum), out) &&
         all_of_type(out, node.attributes.format == MatrixFormat::Int8 ? Type::I32 : Type::F32) &&
         (node.op == Op::MultiplyPanel || node.attributes.format == MatrixFormat::Half) &&
         std::ranges::all_of(out, is_awaited);
}

bool is_well_typed_structure(const Node& node) {
  const Span in = node.operands();
  if (node.regions().size() != (node.op == Op::If ? 2 : 1)) return false;
  const Span arguments = node.region().arguments();
  switch (node.op) {
    case Op::If: return have_types(in, {Type::Bool}) && arguments.empty() && node.region(1).arguments().empty();
    case Op::Block: return in.empty() && arguments.empty();
    case Op::Loop: return same_types(in, arguments);
    case Op::For:
      return in.size() >= 3 && is_integer(in[0]->type) && all_of_type(in.first(3), in[0]->type) &&
             same_types(in.subspan(2), arguments) && same_types(in.subspan(3), node.results()) &&
             (node.attributes.loop < LoopKind::Parallel || node.attributes.combiners.size() == node.results().size());
    default: return in.size() == 6 && all_of_type(in, Type::I32) && same_types(in, arguments) && node.results().empty();
  }
}

bool is_well_typed_terminator(const Node& node) {
  const Node* owner = node.owner();
  switch (node.op) {
    case Op::Yield:
      return owner != nullptr &&
             same_types(node.operands(), owner->op == Op::Loop ? owner->operands() : owner->results());
    case Op::Break:
      return node.target != nullptr && (node.target->op == Op::Block || node.target->op == Op::Loop) &&
             node.target->contains(&node) && enclosing(&node, Op::Grid) == enclosing(node.target, Op::Grid) &&
             same_types(node.operands(), node.target->results());
    case Op::Return:
      return enclosing(&node, Op::Grid) != nullptr ? node.operands().empty()
                                                   : have_types(node.operands(), node.function().result_types);
    default: return node.operands().empty();
  }
}

bool is_well_typed_call(const Node& node, const Module& module) {
  const Function* callee = module.find(node.attributes.symbol);
  if (callee == nullptr || callee->is_kernel != (node.op == Op::Launch)) return false;
  const size_t counts = callee->is_kernel ? 3 : 0;
  const Span in = node.operands();
  const auto element = [](const Value* value) { return value->buffer.element; };
  return in.size() >= counts && all_of_type(in.first(counts), Type::I32) &&
         same_types(in.subspan(counts), callee->parameters()) &&
         std::ranges::equal(in.subspan(counts), callee->parameters(), {}, element, element) &&
         have_types(node.results(), callee->result_types);
}

bool is_well_typed(const Node& node, const Module& module) {
  if (is_pure(node.op)) return is_well_typed_pure(node);
  if (is_access(node.op)) return is_well_typed_access(node);
  if (is_terminator(node.op)) return is_well_typed_terminator(node) && node.results().empty();
  if (class_of(node.op) == OpClass::Structure) return is_well_typed_structure(node);
  const Span in = node.operands();
  const Span out = node.results();
  switch (node.op) {
    case Op::Alloc: return have_types(in, {Type::I32}) && have_types(out, {Type::Buffer});
    case Op::UsesTensorCores: return in.empty() && have_types(out, {Type::Bool});
    case Op::MatrixMultiply: {
      constexpr Type kWord = Type::I32;
      const Type sum = node.attributes.format == MatrixFormat::Int8 ? Type::I32 : Type::F32;
      return have_types(out, {sum, sum, sum, sum}) &&
             have_types(in, {kWord, kWord, kWord, kWord, kWord, kWord, sum, sum, sum, sum});
    }
    case Op::LoadMatrices:
    case Op::LoadTransposedMatrices:
      return have_types(in, {Type::Buffer, Type::I32}) && in[0]->buffer.space == Space::Local &&
             have_types(out, {Type::I32, Type::I32, Type::I32, Type::I32});
    case Op::MultiplyPanel:
    case Op::MultiplyTransposedPanel: return is_well_typed_panel_product(node);
    case Op::AwaitPanels: return same_types(in, out);
    case Op::CopyAsync: return is_well_typed_copy(node);
    case Op::AwaitCopies: return have_types(in, {Type::I32}) && in[0]->is_constant() && out.empty();
    case Op::Shuffle: return out.size() == 1 && have_types(in, {out[0]->type, Type::I32});
    case Op::Sort: return have_types(in, {Type::Buffer, Type::I32, Type::I32}) && out.empty();
    case Op::Copy:
      return have_types(in, {Type::Buffer, Type::I32, Type::Buffer, Type::I32, Type::I32, Type::Bool}) &&
             in[0]->buffer.element == in[2]->buffer.element && out.empty();
    case Op::Guard: return !in.empty() && in[0]->type == Type::Bool && out.empty();
    case Op::Call:
    case Op::Launch: return is_well_typed_call(node, module);
    case Op::Barrier:
    case Op::Fence: return in.empty() && out.empty();
    case Op::Print: return out.empty();
    case Op::HeapLoad:
      return have_types(in, {Type::Ref, Type::I64}) && have_types(out, {type_of(node.attributes.element)});
    case Op::HeapStore: return have_types(in, {Type::Ref, Type::I64, type_of(node.attributes.element)}) && out.empty();
    case Op::HeapSwap: return out.size() == 1 && have_types(in, {Type::Ref, Type::I64, out[0]->type, out[0]->type});
    case Op::Checkpoint: return have_types(in, {Type::State}) && out.empty();
    default: return !in.empty() && in[0]->type == Type::Ref && out.size() <= 1;
  }
}

bool plays_role(const Node& node) {
  switch (node.attributes.role) {
    case Role::None: return true;
    case Role::Accumulating:
    case Role::Formed:
    case Role::OftenIdle:
    case Role::UnrankedChecks: return node.op == Op::For;
    case Role::Ranked: return node.op == Op::Guard && node.operands().back()->type == Type::I32;
    case Role::EndsInOneItem:
    case Role::LeavesTogether: return node.op == Op::Grid;
    case Role::Table: return node.op == Op::Alloc;
    case Role::Unshared: return node.op == Op::Atomic;
  }
  return false;
}

bool has_own_attributes(const Node& node) {
  const Attributes& attributes = node.attributes;
  const bool may_have_number = node.op == Op::Guard || node.op == Op::Fence || node.op >= Op::FrameState;
  return plays_role(node) && (attributes.number == 0 || may_have_number) &&
         (attributes.dimension == 0 || node.op == Op::GroupId || node.op == Op::LocalId);
}

class Verifier {
 public:
  Verifier(const Module& module, const Function& function)
      : module_(module), function_(function), visible_(function.value_count()) {}

  void check(const Region& region) {
    if (region.last() == nullptr || !is_terminator(region.last()->op))
      fail(region.owner(), "a region has no terminator");
    show(region.arguments(), region.owner(), region.owner() == nullptr);
    for (const Node* node = region.first(); node != nullptr; node = node->next()) check(*node);
    for (const Value* argument : region.arguments()) visible_[argument->id] = nullptr;
    for (const Node* node = region.first(); node != nullptr; node = node->next()) {
      for (const Value* result : node->results()) visible_[result->id] = nullptr;
    }
  }

 private:
  void show(const Values& values, const Node* node, bool may_be_buffers) {
    for (const Value* value : values) {
      if (value->type == Type::Buffer && !may_be_buffers) fail(node, "a buffer is neither a parameter nor allocated");
      visible_[value->id] = value;
    }
  }

  void check(const Node& node) {
    if (is_terminator(node.op) && node.next() != nullptr) fail(&node, "code follows a terminator");
    for (const Value* operand : node.operands()) {
      const bool visible = operand->is_constant()
                               ? operand->type < Type::Buffer
                               : operand->id < function_.value_count() && visible_[operand->id] == operand;
      if (!visible) fail(&node, "an operand is not visible here");
    }
    if (!is_well_typed(node, module_)) fail(&node, "its operands, results or target do not fit");
    if (!has_own_attributes(node)) fail(&node, "it has an attribute of another operation");
    for (const Region* region : node.regions()) check(*region);
    show(node.results(), &node, node.op == Op::Alloc);
  }

  [[noreturn]] void fail(const Node* node, const std::string& rule) const {
    std::string place = "the body";
    if (node != nullptr) {
      const std::vector<Node*> alike = collect(function_.body(), node->op);
      place = std::string(name_of(node->op)) + " number " +
              std::to_string(std::ranges::find(alike, node) - alike.begin() + 1);
    }
    throw InternalError("bad IR at " + place + ": " + rule + "\n" + print(function_, {.with_source = false}));
  }

  const Module& module_;
  const Function& function_;
  std::vector<const Value*> visible_;
};

}  // namespace

void verify(const Module& module) {
  for (const auto& function : module.functions) Verifier(module, *function).check(function->body());
}

}  // namespace landspout::ir
