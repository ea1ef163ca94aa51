#include "vm/jvm/offload/offload.h"

#include <fmt/core.h>

#include <algorithm>

#include "vm/jvm/boot/options.h"
#include "vm/jvm/classes/loader.h"
#include "vm/jvm/offload/placement.h"
#include "vm/jvm/runtime/boxing.h"
#include "vm/jvm/runtime/calls.h"
#include "vm/jvm/runtime/exceptions.h"
#include "vm/jvm/runtime/reflected.h"
#include "vm/jvm/runtime/strings.h"

namespace landspout::jvm {
namespace {

constexpr size_t kMostTaskParameters = 20;
constexpr std::string_view kApiPackage = "uk/ac/manchester/tornado/api/";

constinit KnownMethod new_lookup{"java/lang/invoke/MethodHandles$Lookup", "<init>", "(Ljava/lang/Class;)V"};

class WatchedMethod {
 public:
  explicit WatchedMethod(Method& method) : method_(method) {
    if (!method.is_static()) types_.push_back(BasicType::Reference);
    for (const std::string_view parameter : classfile::parse_method_descriptor(method.descriptor).parameters) {
      types_.push_back(classfile::basic_type(parameter));
    }
  }

  size_t parameter_count() const { return types_.size(); }

  void call(Slot* args) {
    const CallSize size = measure_call(types_, args);
    const bool is_offloaded = !is_refused_ && is_selected(args) && placement_.prefers_device(size);
    const int64_t start = monotonic_nanos();
    if (is_offloaded && try_on_device(args)) return placement_.note_device_time(size, monotonic_nanos() - start);
    method_.body.load(std::memory_order_acquire)(Thread::current(), args, method_);
    if (!is_offloaded) placement_.note_host_time(size, monotonic_nanos() - start);
  }

 private:
  /// A task calls virtually, which for `super.method()` would reach the override.
  bool is_selected(const Slot* args) const {
    return method_.is_static() || &select_method(*from_slot<Object*>(args[0])->klass, method_) == &method_;
  }

  /// The API's OffloadedCall for this method.
  Object* runner() {
    if (Object* known = runner_) return known;
    Class& klass = method_.owner->loader->load(std::string(kApiPackage) + "internal/OffloadedCall");
    Object* created = instantiate(klass);
    jvm::call(*klass.find_method("<init>", "(Ljava/lang/invoke/MethodHandles$Lookup;Ljava/lang/reflect/Method;)V"),
              created, new_lookup.construct(method_.owner->mirror), reflect(method_));
    return runner_ = keep_forever(created);
  }

  bool try_on_device(const Slot* args) {
    Object* arguments = new_array_from(*known::object_array, types_, [&](BasicType type) {
      return box(type, *std::exchange(args, args + classfile::slot_count(type)));
    });
    Method& run = *runner()->klass->find_method("run", "([Ljava/lang/Object;)Ljava/lang/String;");
    auto* obstacle = from_slot<Object*>(jvm::call(run, runner(), arguments));
    if (obstacle && !is_refused_.exchange(true)) {
      fmt::print(stderr, "warning: calls of {}.{} stay on the host: {}\n", method_.owner->java_name(), method_.name,
                 to_utf8(obstacle));
    }
    return !obstacle;
  }

  Method& method_;
  std::vector<BasicType> types_;  // With the receiver.
  Placement placement_;
  std::atomic<Object*> runner_ = nullptr;
  std::atomic<bool> is_refused_ = false;
};

Slot call_watched(Thread&, Slot* args, Method& method) {
  leave_pending([&] { static_cast<WatchedMethod*>(method.native_code.load())->call(args); });
  return 0;
}

bool can_be_task(const Method& method) {
  if (!method.code() || method.result != BasicType::Void || method.name[0] == '<' ||
      method.is(classfile::kSynchronized))
    return false;
  const std::vector<classfile::LocalAnnotation>& annotations = method.code()->local_annotations;
  return std::any_of(annotations.begin(), annotations.end(), [](const classfile::LocalAnnotation& annotation) {
    return annotation.type == "Luk/ac/manchester/tornado/api/annotations/Parallel;";
  });
}

bool is_enabled() {
  const auto found = vm_options().properties.find("tornado.offloadCalls");
  return found != vm_options().properties.end() && found->second == "true";
}

}  // namespace

void watch_parallel_methods(Class& klass) {
  static const bool enabled = is_enabled();
  if (!enabled || klass.is_hidden || klass.name.starts_with(kApiPackage)) return;
  for (Method& method : klass.methods) {
    if (!can_be_task(method)) continue;
    auto watched = std::make_unique<WatchedMethod>(method);
    if (watched->parameter_count() > kMostTaskParameters) continue;
    method.native_code = watched.release();
    method.is_dont_inline = true;
    method.entry = call_watched;
  }
}

}  // namespace landspout::jvm
