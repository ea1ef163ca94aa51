// Takes the calls of one method that could run on a device, and carries out what their Placement chooses.
#pragma once

#include <map>

#include "vm/jvm/offload/call_size.h"
#include "vm/jvm/offload/device_call.h"
#include "vm/jvm/offload/placement.h"
#include "vm/jvm/offload/watch.h"

namespace landspout::jvm {

/// It is never destroyed, since arrays on a device point to its placements.
class WatchedMethod : public Watch {
 public:
  struct Options {
    bool is_forced;
    bool explains;
  };

  /// `operation` is set for a stream's method. With an `obstacle`, the calls are only counted.
  WatchedMethod(Method& method, Method* operation, std::string obstacle, Options options);

  /// As an Entry.
  Slot call(Thread& thread, Slot* args);
  /// A line for each size of call.
  std::string explain();

  static void open_device_meanwhile();

 private:
  /// The calls of one size.
  struct Group {
    Group(CallSize its_size, int host_threads, bool is_forced) : size(its_size), placement(host_threads, is_forced) {}
    CallSize size;
    Placement placement;
    std::string caller;
    std::atomic<int32_t> longest_result = -1;  // If that is an array.
  };
  using Request = system::CallOrder::Request;

  std::optional<CallSize> measure(const Slot* args) const;
  Group& group_of(CallSize size, const Thread& thread);
  std::optional<int32_t> room_for(const Group& group, const Slot* args) const;
  Slot place(Thread& thread, Slot* args, Group& group);
  Slot run_body(Thread& thread, Slot* args);
  Slot run_on_host(Thread& thread, Slot* args, Group& group);
  void note_result(Group& group, Slot result) const;
  void estimate(Group& group, const Slot* args, int32_t room);
  void prepare(Group& group, Place place, const Slot* args, int32_t room);
  void prepare_later(Group& group, Place place, const Slot* args, int32_t room);
  system::CallOrder order_for(Request request, Group& group, Place place) const;
  void note_refusal(Group& group, Place place, const system::CallOrder& order);

  Method& method_;
  Entry locking_entry_;
  std::string name_;
  bool is_jdks_;
  bool returns_numbers_;
  std::string obstacle_;
  Options options_;
  DeviceCall device_;
  std::atomic<Group*> last_group_ = nullptr;
  std::mutex mutex_;
  std::map<CallSize, Group> groups_;
  std::map<uint64_t, std::string> untranslatable_;  // By CallSize::kind.
};

}  // namespace landspout::jvm
