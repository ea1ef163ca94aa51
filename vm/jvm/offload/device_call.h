// One method's way to the engine, through the API's OffloadedCall.
#pragma once

#include <optional>

#include "system/call_order.h"
#include "vm/jvm/classes/class.h"

namespace landspout::jvm {

class DeviceCall {
 public:
  explicit DeviceCall(Method& method);

  /// With the receiver.
  std::span<const BasicType> types() const { return types_; }
  /// The arguments as an Object[] that also keeps the method alive, and back.
  Object* boxed(const Slot* args) const;
  std::vector<Slot> unboxed(Object* arguments) const;

  /// Answers in the order. If a Run is Done, returns the call's result.
  Slot serve(system::CallOrder& order, const Slot* args, int32_t most_elements);
  /// For an order that has no call.
  static void serve(system::CallOrder& order);

 private:
  Object* capture(const Slot* args);
  Slot ask_engine(system::CallOrder& order, const Slot* args, int32_t most_elements);

  Method& method_;
  std::vector<BasicType> types_;
  // The first call sets these.
  std::atomic<Method*> serve_ = nullptr;
  std::atomic<Class*> captured_ = nullptr;
};

}  // namespace landspout::jvm
