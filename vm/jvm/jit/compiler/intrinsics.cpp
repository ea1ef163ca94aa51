#include "vm/jvm/jit/compiler/intrinsics.h"

#include <map>

#include "vm/jvm/classes/known.h"

namespace landspout::jvm::jit {
namespace {

template <typename T>
const T* find_in(const std::map<std::string_view, T>& table, std::string_view key) {
  const auto found = table.find(key);
  return found == table.end() ? nullptr : &found->second;
}

}  // namespace

bool Intrinsics::translate() {
  static const std::map<std::string_view, bool (Intrinsics::*)()> kByClass = {
      {"java/lang/Math", &Intrinsics::math},
      {"java/lang/Integer", &Intrinsics::bit_counts},
      {"java/lang/Long", &Intrinsics::bit_counts},
      {"java/lang/Float", &Intrinsics::float_bits},
      {"java/lang/Double", &Intrinsics::float_bits},
      {"java/lang/Object", &Intrinsics::object},
      {"java/lang/Class", &Intrinsics::mirror},
      {"java/lang/Thread", &Intrinsics::thread},
      {"java/lang/StringUTF16", &Intrinsics::utf16},
      {"java/lang/invoke/MethodHandleImpl", &Intrinsics::method_handle},
      {"java/lang/ref/Reference", &Intrinsics::reference_object},
      {"jdk/internal/misc/Unsafe", &Intrinsics::unsafe},
      {"jdk/internal/util/Preconditions", &Intrinsics::check_index},
      {"uk/ac/manchester/tornado/api/types/arrays/TornadoNativeArray", &Intrinsics::native_array},
  };
  const auto* handler = find_in(kByClass, call_.target->owner->name);
  return handler && (this->**handler)();
}

bool Intrinsics::give(Value* result) {
  translator_.walker_.replace(call_.operand_count, result);
  return true;
}

bool Intrinsics::give(const Item& result) {
  translator_.walker_.replace(call_.operand_count, result);
  return true;
}

Class* Intrinsics::mirrored_class(size_t argument) const {
  const Item& item = call_.arguments[argument];
  Object* mirror = item.is(Item::Kind::Value) ? pointer_in<Object>(item.value) : nullptr;
  return mirror ? field_at<Class*>(mirror, field_named(*mirror->klass, kVmField).offset) : nullptr;
}

bool Intrinsics::math() {
  static const std::map<std::string_view, Op> kExact = {
      {"abs", Op::Abs},           {"min", Op::Min},
      {"max", Op::Max},           {"sqrt", Op::Sqrt},
      {"floor", Op::Floor},       {"ceil", Op::Ceil},
      {"rint", Op::Rint},         {"fma", Op::Fma},
      {"copySign", Op::CopySign}, {"unsignedMultiplyHigh", Op::UMulHigh}};
  ir::Values operands;
  for (const Item& argument : call_.arguments) operands.push_back(argument.value);
  if (const Op* op = find_in(kExact, name_)) return give(builder_.op(*op, operands));
  if (name_ == "pow" && operands[1] == builder_.f64(2)) return give(builder_.mul(operands[0], operands[0]));
  // The interpreter's own function, so that compiling changes no result.
  const auto function = reinterpret_cast<int64_t>(call_.target->native_code.load());
  return call_.target->is_builtin && function != 0 && give(graph_.pure(Op::Compute, Type::F64, operands, function));
}

bool Intrinsics::bit_counts() {
  static const std::map<std::string_view, Op> kCounts = {{"bitCount", Op::PopCount},
                                                         {"numberOfLeadingZeros", Op::LeadingZeros},
                                                         {"numberOfTrailingZeros", Op::TrailingZeros}};
  const Op* op = find_in(kCounts, name_);
  return op && give(builder_.convert(builder_.op(*op, {call_.number(0)}), Type::I32));
}

bool Intrinsics::float_bits() {
  if (name_ == "float16ToFloat") return give(builder_.op(Op::HalfToFloat, {call_.number(0)}));
  if (name_ == "floatToFloat16") return give(builder_.op(Op::FloatToHalf, {call_.number(0)}));
  return call_.target->is(classfile::kNative) && name_.find("Bits") != std::string_view::npos &&
         give(builder_.bitcast(call_.number(0), type_for(call_.target->result)));
}

bool Intrinsics::object() {
  if (name_ != "getClass") return false;
  if (const Class* known = translator_.exact_class(call_.arguments[0])) return give(graph_.pointer(known->mirror));
  Value* mirror = graph_.load_pointer(translator_.class_of(call_.arguments[0]), offsetof(Class, mirror));
  graph_.note_not_null(mirror);
  return give(mirror);
}

bool Intrinsics::mirror() {
  const auto type_of = [&](size_t argument) {
    const Class* known = mirrored_class(argument);
    return known ? graph_.pointer(known)
                 : graph_.load_pointer(reference(argument), field_named(*call_.target->owner, kVmField).offset);
  };
  if (name_ == "isInstance") return give(graph_.is_subtype(translator_.class_of(call_.arguments[1]), type_of(0)));
  if (name_ != "isAssignableFrom") return false;
  return !translator_.check_not_null(call_.arguments[1]) || give(graph_.is_subtype(type_of(1), type_of(0)));
}

bool Intrinsics::thread() {
  if (name_ == "currentThread") return give(current_thread());
  if (name_ != "currentCarrierThread") return false;
  Value* carrier = graph_.load_pointer(translator_.thread_, offsetof(Thread, carrier));
  return give(graph_.load_pointer(carrier, offsetof(Thread, platform_object)));
}

bool Intrinsics::check_index() {
  if (name_ != "checkIndex") return false;
  Value* index = call_.number(0);
  Value* length = call_.number(1);
  translator_.guard(builder_.le(builder_.constant(length->type, 0), length), ir::Reason::Bounds);
  translator_.guard(builder_.op(Op::ULt, {index, length}), ir::Reason::Bounds);
  return give(index);
}

bool Intrinsics::method_handle() {
  if (name_ == "profileBoolean") return give(call_.number(0));
  if (name_ != "isCompileConstant") return false;
  return give(builder_.boolean(call_.arguments[0].is(Item::Kind::Value) && call_.number(0)->is_constant()));
}

bool Intrinsics::reference_object() {
  if (name_ == "refersTo0") {
    Value* referent = graph_.load(graph_.place_of(reference(0), field_named(*call_.target->owner, "referent")));
    return give(builder_.eq(referent, reference(1)));
  }
  if (name_ != "reachabilityFence") return false;
  // Nothing can be waiting for a virtual object to die.
  if (!call_.arguments[0].is(Item::Kind::Virtual)) builder_.node(Op::KeepAlive, {reference(0)});
  return give();
}

bool Intrinsics::utf16() {
  if (name_ != "getChar" && name_ != "putChar") return false;
  if (!translator_.check_not_null(call_.arguments[0])) return true;
  Value* length = builder_.op(Op::UShr, {graph_.length_of(reference(0)), builder_.i32(1)});
  if (!translator_.guard(builder_.op(Op::ULt, {call_.number(1), length}), ir::Reason::Bounds)) return true;
  Place place = graph_.element_at(reference(0), call_.number(1), BasicType::Char);
  place.alias_class = alias_class_of(BasicType::Byte);
  if (name_ == "getChar") return give(graph_.load(place));
  graph_.store(place, call_.number(2));
  return give();
}

}  // namespace landspout::jvm::jit
