// Unsafe, and the raw loads and stores of the API's native arrays.
#include "ir/analysis/heap.h"
#include "vm/jvm/jit/compiler/intrinsics.h"

namespace landspout::jvm::jit {
namespace {

constexpr std::string_view kBaseAndOffset = "(Ljava/lang/Object;J";

BasicType last_parameter_of(const Method& method) {
  return classfile::basic_type(classfile::parse_method_descriptor(method.descriptor).parameters.back());
}

}  // namespace

bool Intrinsics::unsafe() {
  if (name_.ends_with("Fence")) {
    translator_.fence(translator_.shown_position())->attributes.ordered = name_ == "fullFence";
    return give();
  }
  if (name_ == "allocateInstance") return unsafe_allocation();
  if (!call_.target->descriptor.starts_with(kBaseAndOffset)) return false;
  return name_.starts_with("compareAnd") ? unsafe_swap() : unsafe_access();
}

Place Intrinsics::unsafe_place(BasicType type) {
  Value* base = reference(1);
  return {base, call_.number(2), type, base->is_constant(0) ? kNativeMemory : ir::kAnyMemory};
}

/// The other variants are Java code that calls these.
bool Intrinsics::unsafe_access() {
  const bool is_get = name_.starts_with("get") && call_.arguments.size() == 3;
  const bool is_put = name_.starts_with("put") && call_.arguments.size() == 4;
  if ((!is_get && !is_put) || !(call_.target->is_builtin || name_.ends_with("Unaligned"))) return false;
  Place place = unsafe_place(is_get ? call_.target->result : last_parameter_of(*call_.target));
  place.is_ordered = name_.ends_with("Volatile") || name_.ends_with("Acquire");
  if (is_get) {
    Value* value = graph_.load(place);
    return give(place.type == BasicType::Boolean ? builder_.op(Op::Ne, {value, builder_.i32(0)}) : value);
  }
  if (name_.ends_with("Release")) translator_.fence(translator_.shown_position());
  graph_.store(place, reference(3));
  return give();
}

bool Intrinsics::unsafe_swap() {
  if (!call_.target->is(classfile::kNative)) return false;
  Value* expected = reference(3);
  Value* old =
      builder_.node(Op::HeapSwap, {reference(1), call_.number(2), expected, reference(4)}, {expected->type})->result();
  return give(call_.target->result == BasicType::Boolean ? builder_.eq(old, expected) : old);
}

/// This is how a lambda that captures values is made.
bool Intrinsics::unsafe_allocation() {
  Class* klass = mirrored_class(1);
  const bool is_plain = klass && klass->is_initialized() && !klass->is_array() && !klass->is_primitive() &&
                        !klass->file.is(classfile::kAbstract) && klass != klass->mirror->klass;
  return is_plain && give(translator_.new_instance(*klass));
}

Value* Intrinsics::read(Value* object, const Class& owner, std::string_view field) {
  return translator_.read_field(Item::of(object), field_named(owner, field)).value;
}

/// Guesses first that the arena is automatic, as those of the API's own arrays are, and then that it is not shared.
bool Intrinsics::guard_open_arena(Value* array) {
  using Topic = Translator::Topic;
  const auto jdk_class = [&](const std::string& name) {
    return translator_.runtime_.loaded_boot_class("jdk/internal/foreign/" + name);
  };
  const Class* automatic = jdk_class("ImplicitSession");
  const Topic topic = automatic && translator_.may_guess(Topic::AutomaticArena) ? Topic::AutomaticArena : Topic::Arena;
  if (!translator_.may_guess(topic)) return false;
  const auto expect = [&](Value* condition) {
    translator_.guard(condition, ir::Reason::Cast, translator_.guess_about(topic));
  };
  Value* segment = read(array, *call_.target->owner, "segment");
  if (!translator_.check_not_null(Item::of(segment))) return true;
  Value* scope = read(segment, *jdk_class("AbstractMemorySegmentImpl"), "scope");
  if (topic == Topic::AutomaticArena) {
    expect(builder_.eq(graph_.class_of(scope), graph_.pointer(automatic)));
    return true;
  }
  const Class& sessions = *jdk_class("MemorySessionImpl");
  expect(builder_.negate(graph_.is_null(scope)));
  expect(builder_.op(Op::Ne, {graph_.class_of(scope), graph_.pointer(jdk_class("SharedSession"))}));
  expect(builder_.le(builder_.i32(0), read(scope, sessions, "state")));
  Value* owner = read(scope, sessions, "owner");
  expect(builder_.either(graph_.is_null(owner), builder_.eq(owner, current_thread())));
  return true;
}

bool Intrinsics::native_array() {
  if (!call_.target->is_builtin) return false;
  const bool is_load = call_.target->result != BasicType::Void;
  const Class& arrays = *call_.target->owner;
  Value* array = reference(0);
  Value* index = call_.number(1);
  if (!guard_open_arena(array)) return false;
  translator_.guard(builder_.op(Op::ULt, {index, read(array, arrays, "size")}), ir::Reason::Bounds);

  const BasicType type = is_load ? call_.target->result : last_parameter_of(*call_.target);
  Value* start = builder_.bitcast(read(array, arrays, "address"), Type::Ref);
  const Place place{start, builder_.mul(builder_.convert(index, Type::I64), size_of(type)), type, kNativeMemory};
  Item result;
  if (is_load) {
    result = Item::of(graph_.load(place));
  } else {
    graph_.store(place, call_.number(2));
  }
  builder_.node(Op::KeepAlive, {array});
  return give(result);
}

}  // namespace landspout::jvm::jit
