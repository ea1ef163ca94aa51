#include "frontend/kernel/initialization.h"

#include <algorithm>

#include "frontend/kernel/exceptions.h"
#include "frontend/kernel/kernel_policy.h"
#include "ir/walk.h"

namespace landspout::frontend {
namespace {

using ir::Op;

bool has_started(Context& context, const Class& type) {
  return context.host.initialization_of(type) != Initialization::NotStarted;
}

/// Translates the initializer like a task, with its class's static fields in a virtual object. It is harmless if no
/// check or loop is left, and it has read nothing that could change.
bool passes_trial(const Context& outer, const Method& initializer) {
  Lessons lessons;
  Sketch sketch;
  sketch.module.add("trial");
  KernelPolicy policy(outer.host, outer.classes, outer.walker.plans(), lessons, sketch);
  Context& context = policy.context();
  context.on_trial = initializer.owner;
  std::vector<Slot> statics;
  for (const classfile::Field& field : initializer.file->fields) statics.push_back(context.zero(field.descriptor));
  context.walker.push(context.walker.add_object(*initializer.owner, std::move(statics)));
  try {
    context.walker.inline_call(initializer);
  } catch (const ir::Unsupported&) {
    return false;
  }
  const auto is_risky = [](const ir::Node* node) {
    return node->op == Op::Guard || node->op == Op::Loop || node->op == Op::Print;
  };
  return !ir::any_within(sketch.module.entry().body(), is_risky) && context.routines.empty() &&
         sketch.bindings.empty() && std::ranges::all_of(sketch.paths, &Field::is_final, &Path::field);
}

bool is_harmless(Context& context, const Class& type);

/// A class brings along those of its interfaces that have instance methods with code.
bool has_harmless_interfaces(Context& context, const Class& type) {
  const auto has_code = [](const classfile::Method& method) { return method.code && !method.is(classfile::kStatic); };
  return std::ranges::all_of(type.interfaces, [&](const Class* direct) {
    return is_library(*direct) ||
           (has_harmless_interfaces(context, *direct) &&
            (std::ranges::none_of(context.classes.file(*direct).methods, has_code) || is_harmless(context, *direct)));
  });
}

bool is_harmless(Context& context, const Class& type) {
  if (is_library(type) || has_started(context, type)) return true;
  // While it is on trial it counts as harmful, which ends a circle of initializers.
  const auto [verdict, is_new] = context.classes.harmless_initializers.emplace(&type, false);
  if (!is_new) return verdict->second;
  const classfile::ClassFile& file = context.classes.file(type);
  const classfile::Method* initializer = file.find_method("<clinit>", "()V");
  return verdict->second = (file.is(classfile::kInterface) ||
                            (is_harmless(context, *type.super) && has_harmless_interfaces(context, type))) &&
                           (initializer == nullptr || passes_trial(context, {&type, &file, initializer}));
}

bool has_done_nothing(const Context& context) {
  const ir::Region& entry = context.sketch.module.entry().body();
  return &context.builder.region() == &entry &&
         !ir::any_within(entry, [](const ir::Node* node) { return !ir::is_pure(node->op); });
}

void await(Context& context, const Class& type) {
  context.sketch.begins_by_awaiting = has_done_nothing(context);
  context.builder.guard(context.builder.boolean(false), ir::Reason::Limit, std::string(kAwaitedClass),
                        classfile::dotted_name(type.name));
  context.walker.stop();
}

}  // namespace

bool require_initialized(Context& context, const Class& type) {
  if (&type == context.on_trial || has_started(context, type)) return true;
  if (is_harmless(context, type)) {
    context.host.initialize(type);
    return true;
  }
  std::vector<const Class*>& awaited = context.sketch.awaited_classes;
  if (std::ranges::count(awaited, &type) == 0) awaited.push_back(&type);
  // What a `finally` writes on the way out is not seen, since the execution then ends with the exception.
  if (is_swallowed(context, context.find("java/lang/ExceptionInInitializerError"))) {
    context.refuse("class",
                   classfile::dotted_name(type.name) + " is not initialized yet, and the task would handle a failure",
                   "use the class once before execute()");
  }
  // In code that runs as plain Java anyway, what follows tells what it writes.
  if (context.lessons.is_gathering) context.walker.refuse("", "", "");
  await(context, type);
  return false;
}

Slot* static_on_trial(Context& context, const Field& field) {
  if (field.owner != context.on_trial) return nullptr;
  State& state = context.walker.state;
  if (state.frames.front().stack.empty()) context.refuse("recursion", "an initializer recurses", "");
  const classfile::ClassFile& file = context.classes.file(*field.owner);
  return &state.edit(state.frames.front().stack.front()).fields.at(file.find_field(field.name) - file.fields.data());
}

}  // namespace landspout::frontend
