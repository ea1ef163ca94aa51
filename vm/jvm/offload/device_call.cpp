#include "vm/jvm/offload/device_call.h"

#include <utility>

#include "vm/jvm/classes/loader.h"
#include "vm/jvm/offload/call_result.h"
#include "vm/jvm/runtime/boxing.h"
#include "vm/jvm/runtime/calls.h"
#include "vm/jvm/runtime/exceptions.h"
#include "vm/jvm/runtime/reflected.h"

namespace landspout::jvm {
namespace {

using system::CallOrder;

constinit KnownMethod new_lookup{"java/lang/invoke/MethodHandles$Lookup", "<init>", "(Ljava/lang/Class;)V"};
constinit KnownMethod system_loader{"java/lang/ClassLoader", "getSystemClassLoader", "()Ljava/lang/ClassLoader;"};

constinit KnownClass exhaustion{"java/lang/VirtualMachineError"};

Class& offloaded_call_for(Loader& user) {
  Loader& loader = user.is_boot() ? Loader::of(system_loader.call<Object*>()) : user;
  return initialize(loader.load("uk/ac/manchester/tornado/api/internal/OffloadedCall"));
}

Method& serve_method_of(Class& api) { return *api.find_method("serve", "(JLjava/lang/Object;[JLjava/lang/Object;Z)V"); }

}  // namespace

DeviceCall::DeviceCall(Method& method) : method_(method) {
  if (!method.is_static()) types_.push_back(BasicType::Reference);
  for (const std::string_view parameter : classfile::parse_method_descriptor(method.descriptor).parameters) {
    types_.push_back(classfile::basic_type(parameter));
  }
}

Object* DeviceCall::boxed(const Slot* args) const {
  Object* arguments = new_array(*known::object_array, static_cast<int32_t>(types_.size() + 1));
  Object** next = elements<Object*>(arguments).data();
  for (const BasicType type : types_) *next++ = box(type, *std::exchange(args, args + classfile::slot_count(type)));
  *next = method_.owner->mirror;
  return arguments;
}

std::vector<Slot> DeviceCall::unboxed(Object* arguments) const {
  std::vector<Slot> slots;
  Object** next = elements<Object*>(arguments).data();
  for (const BasicType type : types_) {
    const std::optional<Primitive> primitive = type != BasicType::Reference ? unbox(*next) : std::nullopt;
    slots.insert(slots.end(), classfile::slot_count(type), primitive ? primitive->value : to_slot(*next));
    ++next;
  }
  return slots;
}

Object* DeviceCall::capture(const Slot* args) {
  if (!captured_) {
    // The JDK's classes cannot see the API, and their methods that we watch are public.
    Class& owner = *method_.owner;
    Class& api = offloaded_call_for(*owner.loader);
    serve_ = &serve_method_of(api);
    Method& capture = *api.find_method("capture",
                                       "(Ljava/lang/invoke/MethodHandles$Lookup;Ljava/lang/reflect/Method;[Ljava/lang/"
                                       "Object;)Ljava/lang/Object;");
    Object* lookup = new_lookup.construct((owner.loader->is_boot() ? api : owner).mirror);
    Class* klass = from_slot<Object*>(call(capture, lookup, reflect(method_), boxed(args)))->klass;
    Class* none = nullptr;
    captured_.compare_exchange_strong(none, owner.lifetime.keep(klass));
  }
  Object* object = new_instance(*captured_);
  for (const Field& field : object->klass->fields) {
    if (field.is_static()) continue;
    store_value(field.type, object, field.offset, *args);
    args += classfile::slot_count(field.type);
  }
  return object;
}

Slot DeviceCall::ask_engine(CallOrder& order, const Slot* args, int32_t most_elements) {
  Object* task = capture(args);
  Object* result = method_.result != BasicType::Void ? new_array(*known::long_array, kResultWords) : nullptr;
  Object* room = nullptr;
  if (returns_numbers(method_)) {
    const std::string_view type = classfile::parse_method_descriptor(method_.descriptor).result;
    room = new_array(Loader::boot().load_type(type), most_elements);
  }
  call(*serve_, reinterpret_cast<int64_t>(&order), task, result, room,
       method_.descriptor.ends_with(")Ljava/lang/Object;"));
  if (!result || order.request != CallOrder::Request::Run || order.outcome != CallOrder::Outcome::Done) return 0;
  return result_from(method_, elements<int64_t>(result), room);
}

Slot DeviceCall::serve(CallOrder& order, const Slot* args, int32_t most_elements) {
  Slot result = 0;
  Object* thrown = catch_java(known::throwable, [&] { result = ask_engine(order, args, most_elements); });
  if (!thrown) return result;
  if (order.has_had_effect) raise(thrown);
  // The host may well have enough memory or stack for the call itself.
  order.outcome = is_instance(thrown, *exhaustion) ? CallOrder::Outcome::Failed : CallOrder::Outcome::Untranslatable;
  order.reason = describe_throwable(thrown);
  return 0;
}

void DeviceCall::serve(CallOrder& order) {
  // The first real call meets the same trouble, and reports it.
  catch_java(known::throwable, [&] {
    call(serve_method_of(offloaded_call_for(Loader::boot())), reinterpret_cast<int64_t>(&order), nullptr, nullptr,
         nullptr, false);
  });
}

}  // namespace landspout::jvm
