// JNI's functions that call methods and access fields.
#include <cstdarg>

#include "vm/jvm/jni/adapter.h"
#include "vm/jvm/runtime/calls.h"

namespace landspout::jvm {
namespace {

enum class CallStyle { Dispatch, Exact, Construct };

Slot next_argument(BasicType type, const jvalue*& values) {
  const jvalue& value = *values++;
  if (type == BasicType::Reference) return to_slot(object_of(value.l));
  return load_value(type, nullptr, reinterpret_cast<int64_t>(&value));
}

using VaList = std::decay_t<va_list>;

Slot next_argument(BasicType type, VaList list) {
  return with_storage_type(type, [&]<typename T>(T) {
    if constexpr (std::is_pointer_v<T>) {
      return to_slot(object_of(va_arg(list, jobject)));
    } else {
      using Promoted = std::conditional_t<std::is_floating_point_v<T>, double, decltype(+T())>;
      return to_slot(static_cast<T>(va_arg(list, Promoted)));
    }
  });
}

/// `target` is the receiver, or the class to construct. A static method ignores it.
template <typename Source>
Slot call_method(CallStyle style, jobject target, jmethodID id, Source source) {
  constexpr size_t kMaxSlots = 256;
  Method& method = from_jni(id);
  Object* receiver =
      style == CallStyle::Construct ? instantiate(from_jni(static_cast<jclass>(target))) : object_of(target);
  std::array<Slot, kMaxSlots> slots;
  size_t next = 0;
  if (!method.is_static()) slots[next++] = to_slot(non_null(receiver));
  for (const std::string_view parameter : classfile::parse_method_descriptor(method.descriptor).parameters) {
    const BasicType type = classfile::basic_type(parameter);
    slots[next] = next_argument(type, source);
    next += classfile::slot_count(type);
  }
  const Slot result =
      style == CallStyle::Dispatch ? invoke_with_slots(method, slots.data()) : call_with_slots(method, slots.data());
  return style == CallStyle::Construct ? to_slot(receiver) : result;
}

template <typename T>
using Stored = std::conditional_t<kIsHandle<T>, Object*, T>;

/// The three forms of a call. Only the nonvirtual ones have an `Unused` class.
template <CallStyle kStyle, typename Result, typename Target, typename... Unused>
struct Caller {
  template <typename Source>
  static Result call(JNIEnv*, Target target, Unused..., jmethodID id, Source source) {
    return run_for_jni<Result>([&] {
      [[maybe_unused]] const Slot result = call_method(kStyle, target, id, source);
      if constexpr (!std::is_void_v<Result>) return from_slot<Stored<Result>>(result);
    });
  }

  static Result call_variadic(JNIEnv* env, Target target, Unused... unused, jmethodID id, ...) {
    struct List {
      va_list arguments;
      ~List() { va_end(arguments); }
    } list;
    va_start(list.arguments, id);
    return call<VaList>(env, target, unused..., id, list.arguments);
  }

  static void define(auto& variadic, auto& with_list, auto& with_array) {
    variadic = call_variadic;
    with_list = call<VaList>;
    with_array = call<const jvalue*>;
  }
};

template <typename T>
void define_field_functions(auto& get, auto& set, auto& get_static, auto& set_static) {
  using Value = Stored<T>;
  static constexpr auto kPlace = [](Object* object, Field& field) -> Value& {
    return field_at<Value>(non_null(object), field.offset);
  };
  define(get, [](Object* object, Field& field) { return atomic_load(kPlace(object, field)); });
  define(set, [](Object* object, Field& field, Value value) { atomic_store(kPlace(object, field), value); });
  define(get_static, [](Class&, Field& field) { return atomic_load(kPlace(field.owner->mirror, field)); });
  define(set_static,
         [](Class&, Field& field, Value value) { atomic_store(kPlace(field.owner->mirror, field), value); });
}

}  // namespace

#define FORMS(name) table.name, table.name##V, table.name##A
#define DEFINE_CALLS(Name, type)                                                      \
  Caller<CallStyle::Dispatch, type, jobject>::define(FORMS(Call##Name##Method));      \
  Caller<CallStyle::Dispatch, type, jclass>::define(FORMS(CallStatic##Name##Method)); \
  Caller<CallStyle::Exact, type, jobject, jclass>::define(FORMS(CallNonvirtual##Name##Method));
#define DEFINE_MEMBERS(Name, type)                                                                           \
  DEFINE_CALLS(Name, type)                                                                                   \
  define_field_functions<type>(table.Get##Name##Field, table.Set##Name##Field, table.GetStatic##Name##Field, \
                               table.SetStatic##Name##Field);

void add_member_functions(JniTable& table) {
  FOR_JNI_PRIMITIVES(DEFINE_MEMBERS)
  DEFINE_MEMBERS(Object, jobject)
  DEFINE_CALLS(Void, void)
  Caller<CallStyle::Construct, jobject, jclass>::define(FORMS(NewObject));
}

}  // namespace landspout::jvm
