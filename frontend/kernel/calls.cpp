#include "frontend/kernel/calls.h"

#include <fmt/format.h>

#include <algorithm>

#include "classfile/annotations.h"
#include "classfile/local_annotations.h"
#include "frontend/kernel/boxes.h"
#include "frontend/kernel/byte_buffers.h"
#include "frontend/kernel/exceptions.h"
#include "frontend/kernel/initialization.h"
#include "frontend/kernel/lambdas.h"
#include "frontend/kernel/other_compilers.h"
#include "frontend/kernel/records.h"
#include "frontend/kernel/recursion.h"
#include "frontend/kernel/streams/streams.h"
#include "frontend/kernel/strings.h"
#include "frontend/kernel/type_tests.h"
#include "frontend/kernel/work_items.h"
#include "ir/strict_math.h"

namespace landspout::frontend {
namespace {

using classfile::Opcode;

/// Parts of the JDK that would fail somewhere deep inside, or that keep state which no transfer brings back.
struct HostOnly {
  std::string_view prefix;
  const char* tag;
  const char* reason;
};
constexpr HostOnly kHostOnly[] = {
    {"java/io/", "io", "does input or output"},
    {"java/nio/", "io", "uses the host's buffers or files"},
    {"java/net/", "io", "does input or output"},
    {"java/lang/IO.", "io", "does input or output"},
    {"java/util/logging/", "io", "does input or output"},
    {"java/math/", "big-number", "allocates numbers of any size"},
    {"java/text/", "string", "makes strings"},
    {"java/util/regex/", "string", "works on strings"},
    {"java/util/stream/", "stream", "runs the JDK's own streams"},
    {"java/lang/Thread", "thread", "uses the host's threads"},
    {"java/util/concurrent/ThreadLocalRandom", "thread", "uses the host's threads"},
    {"java/lang/Math.random", "random", "draws from one generator on the host"},
    {"java/lang/StrictMath.random", "random", "draws from one generator on the host"},
    {"java/lang/reflect/", "reflection", "uses reflection"},
    {"java/lang/invoke/", "reflection", "uses method handles"},
    {"java/lang/foreign/", "memory-segment", "uses the host's memory"},
    {"jdk/internal/foreign/", "memory-segment", "uses the host's memory"},
};

void refuse_if_host_only(Context& context, const Class& owner, std::string_view name) {
  if (!is_library(owner) || extends(owner, kThrowable) || serves_heap_buffers(owner)) return;
  const std::string full_name = fmt::format("{}.{}", owner.name, name);
  for (const HostOnly& entry : kHostOnly) {
    if (!full_name.starts_with(entry.prefix)) continue;
    context.refuse(entry.tag, fmt::format("{} {}, which a kernel cannot do", short_name(owner, name), entry.reason),
                   "do it before or after execute(), and pass numbers in arrays");
  }
}

void call(Context& context, const Method& method) {
  if (run_intrinsic(context, method)) return;
  const std::string& name = method.info->name;
  refuse_if_host_only(context, *method.owner, name);
  if (!method.info->code) {
    context.refuse("native-call", fmt::format("{} has no bytecode", short_name(*method.owner, name)),
                   "call it before or after execute(), or write it in Java");
  }
  if (method.info->is(classfile::kSynchronized)) {
    require_private_monitor(
        context, method.info->is(classfile::kStatic) ? Slot() : context.walker.peek(argument_count(method) - 1));
  }
  if (!call_if_recursive(context, method)) context.walker.inline_call(method);
}

void invoke_dynamic(Context& context, const Step& step) {
  const classfile::ClassFile& file = *context.walker.frame().method.file;
  const classfile::DynamicRef site = file.pool.dynamic_ref(step.operand);
  const classfile::BootstrapMethod& bootstrap = file.bootstrap_methods.at(site.bootstrap_index);
  const classfile::MemberRef factory =
      file.pool.member_ref(file.pool.method_handle(bootstrap.method_handle).member_index);
  if (factory.class_name == "java/lang/invoke/LambdaMetafactory") return make_lambda(context, step.operand);
  if (factory.class_name == "java/lang/invoke/StringConcatFactory") return concatenate(context, site, bootstrap);
  if (factory.name == "staticArrayAccess") return access_groovy_array(context, site);
  if (factory.name == "typeSwitch" || factory.name == "enumSwitch") return switch_on_type(context, bootstrap);
  if (factory.class_name == "java/lang/runtime/ObjectMethods" && site.name != "toString") {
    return site.name == "equals" ? compare_records(context) : hash_record(context);
  }
  context.refuse("invokedynamic",
                 fmt::format("{} is linked at run time, by {}", site.name, classfile::dotted_name(factory.class_name)),
                 "write the method out");
}

void note_reductions(Context& context, const Frame& frame) {
  const classfile::Method& info = *frame.method.info;
  const auto annotations = classfile::parameter_annotation_types(frame.method.file->pool, info);
  const std::vector<std::string_view> parameters = classfile::parse_method_descriptor(info.descriptor).parameters;
  size_t local = info.is(classfile::kStatic) ? 0 : 1;
  for (size_t i = 0; i < parameters.size(); local += slot_count(classfile::basic_type(parameters[i++]))) {
    // Captured values come first, and the annotations do not count them.
    const size_t from_end = parameters.size() - i;
    if (from_end > annotations.size() ||
        std::ranges::count(annotations[annotations.size() - from_end], classfile::kReduce) == 0) {
      continue;
    }
    for (const Slot& array : frame.locals[local].alternatives()) {
      if (context.is(array, Referent::Kind::Host)) context.paths.mark_reduce(context.referent(array).path);
    }
  }
}

void note_names(Context& context, const Frame& frame) {
  for (const classfile::LocalVariable& variable : frame.method.info->code->local_variables) {
    if (variable.range.start_pc != 0 || variable.range.slot >= frame.locals.size()) continue;
    const Slot& slot = frame.locals[variable.range.slot];
    const std::string_view name = frame.method.file->pool.utf8(variable.name_index);
    if (context.is(slot, Referent::Kind::Host)) context.paths.suggest_name(context.referent(slot).path, name);
    const bool is_parameter = slot.is(Slot::Kind::Value) && slot.value->region == &context.builder.function().body();
    if (is_parameter && slot.value->name.empty()) slot.value->name = name;
  }
}

}  // namespace

void call_member(Context& context, const Class& referrer, const classfile::MemberRef& member, Dispatch dispatch) {
  const Class& named = context.classes.find(referrer, member.class_name);
  if (named.name.starts_with("java/util/stream/") &&
      run_stream_call(context, context.classes.resolve(named, member.name, member.descriptor))) {
    return;
  }
  if (!is_intrinsic(named, member.name)) refuse_if_host_only(context, named, member.name);
  const Method resolved = context.classes.resolve(named, member.name, member.descriptor);
  if (dispatch == Dispatch::Static) {
    if (mark_parallel_index(context, member)) return;
    if (require_initialized(context, *resolved.owner)) call(context, resolved);
    return;
  }
  with_object(context, argument_count(resolved) - 1, [&](const Slot& receiver) {
    if (dispatch == Dispatch::Exact) return call(context, resolved);
    const Method target = context.classes.select(context.class_of(receiver), resolved);
    if (target.info->is(classfile::kAbstract) && receiver.is(Slot::Kind::Virtual)) return call_lambda(context, target);
    call(context, target);
  });
}

void call_virtual(Context& context, std::string_view owner, std::string_view name, std::string_view descriptor) {
  call_member(context, *context.walker.frame().method.owner, {0, owner, name, descriptor}, Dispatch::Virtual);
}

void invoke(Context& context, const Step& step) {
  if (step.opcode == Opcode::Invokedynamic) return invoke_dynamic(context, step);
  const Dispatch dispatch = step.opcode == Opcode::Invokestatic    ? Dispatch::Static
                            : step.opcode == Opcode::Invokespecial ? Dispatch::Exact
                                                                   : Dispatch::Virtual;
  const classfile::MemberRef member = context.walker.pool().member_ref(step.operand);
  const auto run = [&] { call_member(context, *context.walker.frame().method.owner, member, dispatch); };
  if (context.throwing_depth == 0 || !member.descriptor.ends_with(")Ljava/lang/String;") || has_handlers(context))
    return run();
  // Text that cannot be made leaves a gap in the message, and the rest of the exception is kept.
  try {
    context.walker.attempt(run);
  } catch (const ir::Unsupported&) {
    if (context.walker.is_exhausted()) throw;
    const size_t count = classfile::parse_method_descriptor(member.descriptor).parameters.size();
    context.walker.replace(count + (dispatch == Dispatch::Static ? 0 : 1),
                           new_string(context, {.pattern = "...", .has_gaps = true}));
  }
}

void enter_method(Context& context, Frame& frame) {
  const Method& method = frame.method;
  const bool is_glue = method.info->is(classfile::kBridge) || method.owner->name.find("$$Lambda") != std::string::npos;
  const bool is_task = frame.caller == nullptr && !is_box(*method.owner);
  frame.is_hidden = is_glue || (is_library(*method.owner) && !is_task);
  // Libraries seldom recurse, so their frames get a signature only once they do.
  if (!frame.is_hidden || std::ranges::count(context.walker.state.frames, method, &Frame::method) > 1) {
    frame.note = signature_of(context, frame.locals);
  }
  if (frame.is_hidden && classfile::dotted_name(method.owner->name) == ir::kStrictMath) {
    frame.caller = std::make_shared<const ir::Position>(
        ir::Position{.class_name = std::string(ir::kStrictMath), .method = method.info->name, .caller = frame.caller});
  }
  if (frame.is_hidden) return;
  if (context.sketch.method == nullptr) {
    context.walker.move_to(*frame.step);
    context.sketch.method = context.builder.position;
  }
  note_reductions(context, frame);
  note_names(context, frame);
}

}  // namespace landspout::frontend
