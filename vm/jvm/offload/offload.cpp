#include "vm/jvm/offload/offload.h"

#include <fmt/core.h>

#include <algorithm>

#include "classfile/local_annotations.h"
#include "system/switches.h"
#include "vm/jvm/boot/options.h"
#include "vm/jvm/offload/call_result.h"
#include "vm/jvm/offload/preparer.h"
#include "vm/jvm/offload/stream_calls.h"
#include "vm/jvm/offload/watched_method.h"

namespace landspout::jvm {
namespace {

using system::Switch;

Switch switch_named(const char* property, std::string_view more) {
  const auto found = vm_options().properties.find(property);
  if (found == vm_options().properties.end()) return Switch::Off;
  const std::optional<Switch> level = system::parse_switch(found->second, more);
  if (!level) throw OptionError(fmt::format("{} must be true, false or {}, not \"{}\"", property, more, found->second));
  return *level;
}

struct Registry {
  Switch level = switch_named("tornado.offloadCalls", "always");
  bool explains = level != Switch::Off && switch_named("tornado.explain", "full") != Switch::Off;
  std::mutex mutex;
  std::vector<WatchedMethod*> methods;
};

Registry& registry() {
  static Registry all;
  return all;
}

Slot call_watched(Thread& thread, Slot* args, Method& method) {
  return static_cast<WatchedMethod*>(static_cast<Watch*>(method.native_code.load()))->call(thread, args);
}

bool has_parallel_loop(const Method& method) {
  if (!method.code() || method.name[0] == '<') return false;
  const std::vector<classfile::LocalAnnotation>& annotations = method.code()->local_annotations;
  return std::any_of(annotations.begin(), annotations.end(), [](const classfile::LocalAnnotation& annotation) {
    return annotation.type == classfile::kParallel;
  });
}

bool is_parallel_on_numbers(const Method& method) {
  return method.owner->name == "java/util/Arrays" &&
         (method.name == "parallelSort" || method.name == "parallelPrefix") && !method.descriptor.starts_with("([L");
}

std::string obstacle_in(const Method& method) {
  if (method.is(classfile::kSynchronized)) return "the method is synchronized";
  return device_can_return(method) ? "" : "the result is an object";
}

}  // namespace

void watch_parallel_methods(Class& klass) {
  Registry& all = registry();
  if (all.level == Switch::Off || klass.is_hidden || klass.name.starts_with("uk/ac/manchester/tornado/api/")) return;
  for (Method& method : klass.methods) {
    Method* operation = stream_operation_of(method);
    if (!operation && !has_parallel_loop(method) && !is_parallel_on_numbers(method)) continue;
    std::string obstacle = obstacle_in(method);
    if (!obstacle.empty() && !all.explains) continue;
    auto* watched = new WatchedMethod(method, operation, std::move(obstacle),
                                      {.is_forced = all.level == Switch::More, .explains = all.explains});
    method.native_code = static_cast<Watch*>(watched);
    method.entry = call_watched;
    const std::lock_guard lock(all.mutex);
    all.methods.push_back(watched);
  }
}

void check_offloading_options() { registry(); }

void start_offloading() {
  if (registry().level != Switch::Off) WatchedMethod::open_device_meanwhile();
}

void stop_offloading() {
  Registry& all = registry();
  if (all.level == Switch::Off) return;
  stop_preparing();
  if (!all.explains) return;
  const std::lock_guard lock(all.mutex);
  for (WatchedMethod* method : all.methods) fmt::print(stderr, "{}", method->explain());
}

}  // namespace landspout::jvm
