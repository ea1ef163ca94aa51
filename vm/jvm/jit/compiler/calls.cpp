// Calls: finds the target from constants, types and the interpreter's profile, and inlines it if that pays.
#include <algorithm>

#include "vm/jvm/classes/known.h"
#include "vm/jvm/jit/compiler/intrinsics.h"

namespace landspout::jvm::jit {
namespace {

/// How far inlining goes for each kind of method.
struct Allowance {
  size_t bytecodes;
  size_t depth;
  int values;  // In the whole function.
};
constexpr Allowance kForced{.bytecodes = 2000, .depth = 80, .values = 12'000};
constexpr Allowance kRare{.bytecodes = 12, .depth = 40, .values = 6000};
constexpr Allowance kUsual{.bytecodes = 40, .depth = 24, .values = 3000};
constexpr Allowance kFrequent{.bytecodes = 330, .depth = 16, .values = 1200};

/// In calls for each run of the compiled code.
constexpr double kUsualFrequency = 0.02;
constexpr double kHighFrequency = 0.25;
constexpr uint32_t kFrequentCount = 64;

template <typename T>
T* read_pointer(Object* object, std::string_view field) {
  return field_at<T*>(object, field_named(*object->klass, field).offset);
}

bool is_inlinable(const Method& method, frontend::MethodPlans& plans) {
  if (!method.code() || method.is_builtin || method.is_dont_inline) return false;
  // The interpreter skips empty methods. Of any other that it has not run, nothing is resolved.
  if (!method.translation && method.code()->bytecode.size() > 1) return false;
  try {
    plans.of(*method.code());
    return true;
  } catch (const frontend::UnstructuredCode&) {
    return false;
  }
}

}  // namespace

void Translator::invoke(const Step& step) {
  const CallSite* site = runtime_.call_site(method(), step.bci);
  const CallKind kind = site ? site->kind.load() : CallKind::Unlinked;
  if (kind == CallKind::Unlinked || (kind == CallKind::Static && !site->target->owner->is_initialized())) {
    return leave_unresolved();
  }
  Call call{.target = site->target, .site = site};
  call.operand_count = classfile::parse_method_descriptor(call.target->descriptor).parameters.size() +
                       (call.target->is_static() ? 0 : 1) - (site->appendix ? 1 : 0);
  const std::vector<Item>& stack = walker_.frame().stack;
  call.arguments.assign(stack.end() - static_cast<ptrdiff_t>(call.operand_count), stack.end());
  if (site->appendix) call.arguments.push_back(Item::of(graph_.constant(site->appendix)));
  if (kind != CallKind::Static && kind != CallKind::Dynamic && !check_not_null(call.arguments[0])) return;
  if (kind == CallKind::Virtual || kind == CallKind::Interface) return call_virtually(call);
  call_directly(std::move(call));
}

void Translator::call_directly(Call call) {
  graph_.depend_on(*call.target->owner);
  if (call.target->linker != Linker::None) return call_through_handle(std::move(call));
  if (Intrinsics(*this, call).translate()) return;
  if (Value* is_allowed = should_inline(call) ? stays_on_host(call) : nullptr) {
    if (guard(is_allowed, ir::Reason::Cast, guess_about(Topic::Branch))) inline_call(call);
  } else if (walker_.is_live()) {
    emit_call(call, graph_.pointer(call.target));
  }
}

/// What a linker would call, if a few loads can tell, and otherwise the linker itself.
Value* Translator::linked_method(const Call& call) {
  const LinkerOffsets& offsets = runtime_.linker_offsets();
  const auto follow = [&](Value* object, uint32_t offset) {
    return graph_.load({object, builder_.i64(offset), BasicType::Reference, kVmMemory, /*is_ordered=*/true});
  };
  switch (call.target->linker) {
    case Linker::InvokeBasic:
      return follow(follow(follow(value_of(call.arguments.front()), offsets.form), offsets.entry), offsets.member);
    case Linker::ToStatic:
    case Linker::ToSpecial: return follow(value_of(call.arguments.back()), offsets.member);
    default: return graph_.pointer(call.target);
  }
}

void Translator::call_through_handle(Call call) {
  const Linker linker = call.target->linker;
  const Item& chooser = linker == Linker::InvokeBasic ? call.arguments.front() : call.arguments.back();
  Object* member = chooser.is(Item::Kind::Value) ? pointer_in<Object>(chooser.value) : nullptr;
  if (linker != Linker::ToStatic && linker != Linker::ToNative && !check_not_null(call.arguments[0])) return;
  if (!member || linker == Linker::ToNative) return emit_call(call, linked_method(call));
  if (linker == Linker::InvokeBasic) {
    member = read_pointer<Object>(read_pointer<Object>(member, "form"), "vmentry");
    if (!member) return emit_call(call, graph_.pointer(call.target));
  } else {
    call.arguments.pop_back();
  }
  call.target = static_cast<Method*>(read_pointer<Member>(member, kVmField));
  if (linker == Linker::ToVirtual || linker == Linker::ToInterface) return call_virtually(call);
  call_directly(std::move(call));
}

void Translator::call_virtually(const Call& call) {
  Class* known = exact_class(call.arguments[0]);
  if (known && runtime_.is_subtype(*known, *call.target->owner) && runtime_.select(*known, *call.target)) {
    return call_as(call, *known);
  }
  if (known || !call_by_profile(call)) call_by_table(call);
}

void Translator::call_as(const Call& call, Class& receiver) {
  if (call.arguments[0].is(Item::Kind::Value)) graph_.note_class(call.arguments[0].value, receiver);
  Call direct = call;
  direct.target = runtime_.select(receiver, *call.target);
  call_directly(std::move(direct));
}

bool Translator::call_by_profile(const Call& call) {
  if (call.site->has_more_receivers) return false;
  std::vector<Class*> receivers;
  for (Class* klass : call.site->receivers) {
    if (!klass) continue;
    if (!runtime_.select(*klass, *call.target)) return false;
    // Code that stays for good must not be what keeps a class loaded.
    if (klass->lifetime.is_limited() && !context_.code.method->owner->lifetime.is_limited()) return false;
    graph_.depend_on(*klass);
    receivers.push_back(klass);
  }
  if (receivers.empty()) return false;
  Value* actual = class_of(call.arguments[0]);
  const auto has_class = [&](size_t i) { return builder_.eq(actual, graph_.pointer(receivers[i])); };
  // The interpreter notes a class that fails the guard, so the next version knows better.
  walker_.fork(receivers.size(), has_class, [&](size_t i) {
    const bool is_last = i + 1 == receivers.size();
    if (!is_last || guard(has_class(i), ir::Reason::Cast, guess_about(Topic::Receiver))) call_as(call, *receivers[i]);
  });
  return true;
}

void Translator::call_by_table(const Call& call) {
  Value* klass = class_of(call.arguments[0]);
  const int32_t index = call.target->vtable_index;
  Value* callee =
      index == Method::kNotInVtable
          ? graph_.pure(Op::Compute, Type::Ref, {klass, graph_.pointer(call.target)},
                        reinterpret_cast<int64_t>(runtime_.select))
          : graph_.load_pointer(graph_.load_pointer(klass, offsetof(Class, vtable)), index * sizeof(Method*));
  // Many classes often share one method.
  Call direct = call;
  direct.target = call.site->has_more_targets ? nullptr : call.site->first_target.load();
  if (direct.target && should_inline(direct)) {
    Value* is_same = builder_.eq(callee, graph_.pointer(direct.target));
    if (guard(is_same, ir::Reason::Cast, guess_about(Topic::Receiver))) call_directly(std::move(direct));
  } else if (index != Method::kNotInVtable || guard(builder_.negate(graph_.is_null(callee)), ir::Reason::Cast)) {
    emit_call(call, callee);
  }
}

double Translator::frequency_of(const CallSite& site) {
  const auto outer = frequencies_.find(walker_.frame().call);
  return (outer == frequencies_.end() ? 1 : outer->second) * site.count / std::max(method().calls.load(), 1U);
}

bool Translator::should_inline(const Call& call) {
  const Method& callee = *call.target;
  if (!callee.code()) return false;
  const double frequency = frequency_of(*call.site);
  // A call would make a virtual argument escape, and so be allocated however often its site runs.
  const bool saves_allocation = std::ranges::count(call.arguments, Item::Kind::Virtual, &Item::kind) > 0;
  const bool is_frequent = frequency >= kHighFrequency && (call.site->count >= kFrequentCount || saves_allocation);
  const std::vector<frontend::Frame>& frames = walker_.state.frames;
  const auto allows = [&](const Allowance& allowance) {
    return callee.code()->bytecode.size() <= allowance.bytecodes && frames.size() <= allowance.depth &&
           builder_.function().value_count() <= allowance.values;
  };
  const auto recursions =
      std::ranges::count(frames, callee.source, [](const auto& frame) { return frame.method.info; });
  const bool pays =
      allows(kRare) || (frequency >= kUsualFrequency && allows(kUsual)) || (is_frequent && allows(kFrequent));
  return ((callee.is_force_inline && allows(kForced)) || (pays && recursions <= 1)) &&
         is_inlinable(callee, context_.plans);
}

void Translator::inline_call(const Call& call) {
  position();
  // The counts in a method handle's code are those of all handles, and it runs straight through.
  const auto outer = frequencies_.find(walker_.frame().call);
  frequencies_[walker_.site()] =
      method().is_hidden && outer != frequencies_.end() ? outer->second : frequency_of(*call.site);
  walker_.replace(call.operand_count);
  for (const Item& argument : call.arguments) walker_.push(argument);
  walker_.inline_call(walker_method(*call.target));
  if (!walker_.is_live()) return;
  if (call.target->result == BasicType::Reference && walker_.peek().is(Item::Kind::Value)) {
    graph_.note_type(walker_.peek().value, classfile::parse_method_descriptor(call.target->descriptor).result);
  }
}

void Translator::emit_call(const Call& call, Value* callee) {
  ir::Values operands = {callee};
  for (const Item& argument : call.arguments) operands.push_back(value_of(argument));
  walker_.replace(call.operand_count);
  Value* state = state_for_call();
  if (state) operands.push_back(state);
  ir::Node* node = builder_.node(Op::Invoke, operands);
  node->attributes.number = shown_position();
  Value* result = call.target->result == BasicType::Void ? nullptr : node->add_result(type_for(call.target->result));
  catch_after_call(state);
  if (!result) return;
  graph_.note_type(result, classfile::parse_method_descriptor(call.target->descriptor).result);
  walker_.replace(0, result);
}

}  // namespace landspout::jvm::jit
