#include "frontend/kernel/exceptions.h"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <set>

#include "frontend/kernel/fields.h"
#include "frontend/kernel/strings.h"

namespace landspout::frontend {
namespace {

struct Catcher {
  size_t frame;
  int block;
};

std::span<const BasicBlock::Handler> handlers_of(const Frame& frame) {
  if (frame.plan == nullptr) return {};
  return frame.plan->blocks[frame.step->block].handlers;
}

bool takes(Context& context, const Method& method, const BasicBlock::Handler& handler, const Class& thrown) {
  return handler.catch_type == 0 ||
         is_subtype(thrown, context.classes.find(*method.owner, method.file->pool.class_name(handler.catch_type)));
}

std::optional<Catcher> find_catcher(Context& context, const Class& thrown) {
  const std::vector<Frame>& frames = context.walker.state.frames;
  for (size_t i = frames.size(); i-- > 0;) {
    for (const BasicBlock::Handler& handler : handlers_of(frames[i])) {
      if (takes(context, frames[i].method, handler, thrown)) return Catcher{i, handler.block};
    }
  }
  return std::nullopt;
}

/// Whether every way through the handler ends in throwing what it caught, as a `finally` does.
bool only_rethrows(const MethodPlan& plan, int handler) {
  using enum classfile::Opcode;
  const Step& keeping = plan.steps[plan.blocks[handler].first_step];
  if (keeping.opcode != Astore) return false;
  const auto uses_kept = [&](int step, classfile::Opcode opcode) {
    return plan.steps[step].opcode == opcode && plan.steps[step].operand == keeping.operand;
  };
  std::set<int> seen;
  for (std::vector pending = {handler}; !pending.empty();) {
    const BasicBlock& block = plan.blocks[pending.back()];
    pending.pop_back();
    for (int step = block.first_step; step <= block.last_step; ++step) {
      if (&plan.steps[step] != &keeping && uses_kept(step, Astore)) return false;
    }
    const int last = block.last_step;
    if (block.successors.empty() && (plan.steps[last].opcode != Athrow || !uses_kept(last - 1, Aload))) return false;
    std::ranges::copy_if(block.successors, std::back_inserter(pending),
                         [&](int next) { return seen.insert(next).second; });
  }
  return true;
}

const DeclaredField& message_field(Context& context) {
  return context.classes.field(context.find(kThrowable), "detailMessage");
}

void add_guard(Context& context, const Check& check) {
  context.builder.guard(check.condition, check.reason, classfile::dotted_name(check.exception), check.message,
                        check.details);
  if (check.condition->is_constant(0)) context.walker.stop();
}

void add_message(Context& context, const Slot& message, Check& check) {
  if (!message.is(Slot::Kind::Virtual)) return;
  const VirtualObject& string = context.object(message);
  check.message += context.texts[string.tag].pattern;
  for (const Slot& detail : string.fields) check.details.push_back(detail.value);
}

/// A kernel can report few values, so those of the message serve for the fields too.
void add_own_fields(Context& context, const Slot& exception, Check& check) {
  for (size_t i = 0; const Field& field : context.classes.layout(context.class_of(exception))) {
    const Slot& slot = context.object(exception).fields[i++];
    if (is_library(*field.owner) || !slot.is(Slot::Kind::Value) || slot.value->is_constant(0)) continue;
    const size_t detail = std::ranges::find(check.details, slot.value) - check.details.begin();
    if (detail == check.details.size()) check.details.push_back(slot.value);
    check.message += fmt::format("{{field {} {}.{}.{}}}", detail, field.owner->name, field.name, field.descriptor);
  }
}

/// Fails with `check`, after adding to it the virtual exception on the stack and its causes, in the form that
/// vm/taskgraph/failure.cpp reads.
void fail_with(Context& context, const Check& check, const ir::PositionRef& position, int causes = 0) {
  constexpr int kMostCauses = 4;
  Walker& walker = context.walker;
  const Slot exception = walker.peek();
  walker.push(read_field(context, exception, message_field(context)));
  walker.push(read_field(context, exception, context.classes.field(context.find(kThrowable), "cause")));
  split_arguments(walker, 2, [&] {
    Check longer = check;
    add_message(context, walker.peek(1), longer);
    add_own_fields(context, exception, longer);
    if (walker.peek().is(Slot::Kind::Virtual) && causes < kMostCauses) {
      longer.message += fmt::format("{{cause {}}}", context.class_of(walker.peek()).name);
      return fail_with(context, longer, position, causes + 1);
    }
    context.builder.position = position;
    add_guard(context, longer);
  });
}

void throw_object(Context& context, const Slot& exception) {
  Walker& walker = context.walker;
  const Class& type = context.class_of(exception);
  if (const auto catcher = find_catcher(context, type)) return walker.unwind(catcher->frame, catcher->block, exception);
  Check check{context.builder.boolean(false), ir::Reason::Throw, type.name};
  if (!exception.is(Slot::Kind::Virtual)) return add_guard(context, check);
  const Origin origin = context.origins[context.object(exception).tag];
  check.reason = origin.reason;
  fail_with(context, check, origin.position);
}

const Class* first_exception_in(Context& context, const BasicBlock& block) {
  const MethodPlan& plan = *context.walker.frame().plan;
  for (int i = block.first_step; i <= block.last_step; ++i) {
    if (plan.steps[i].opcode != classfile::Opcode::New) continue;
    const Class& type = context.find(context.walker.pool().class_name(plan.steps[i].operand));
    if (extends(type, kThrowable)) return &type;
  }
  return nullptr;
}

/// The class of the first exception that is made, if it is the same on every way from `start`.
const Class* made_exception(Context& context, const BasicBlock& start) {
  std::set<const Class*> types;
  std::set<int> seen;
  for (std::vector pending = {&start}; !pending.empty();) {
    const BasicBlock& block = *pending.back();
    pending.pop_back();
    if (const Class* type = first_exception_in(context, block); type != nullptr || block.successors.empty()) {
      types.insert(type);
      continue;
    }
    for (const int next : block.successors) {
      if (seen.insert(next).second) pending.push_back(&context.walker.frame().plan->blocks[next]);
    }
  }
  return types.size() == 1 ? *types.begin() : nullptr;
}

}  // namespace

bool has_handlers(const Context& context) {
  return std::ranges::any_of(context.walker.state.frames,
                             [](const Frame& frame) { return !handlers_of(frame).empty(); });
}

bool is_swallowed(Context& context, const Class& thrown) {
  return std::ranges::any_of(context.walker.state.frames, [&](const Frame& frame) {
    return std::ranges::any_of(handlers_of(frame), [&](const BasicBlock::Handler& handler) {
      return takes(context, frame.method, handler, thrown) && !only_rethrows(*frame.plan, handler.block);
    });
  });
}

bool is_about_to_throw(const Context& context) {
  if (context.throwing_depth > 0) return true;
  const Frame& frame = context.walker.state.frames.back();
  return frame.plan != nullptr &&
         frame.plan->steps[frame.plan->blocks[frame.step->block].last_step].opcode == classfile::Opcode::Athrow;
}

Slot new_exception(Context& context, const Class& type, ir::Reason reason) {
  return context.new_object(type,
                            context.origins.add({context.walker.site(), reason}, {context.builder.position, reason}));
}

bool raise(Context& context, const Check& check) {
  Walker& walker = context.walker;
  if (!walker.is_live() || check.condition->is_constant(1)) return walker.is_live();
  const auto catcher = has_handlers(context) ? find_catcher(context, context.find(check.exception)) : std::nullopt;
  if (!catcher) {
    add_guard(context, check);
    return walker.is_live();
  }
  walker.branch(context.builder.negate(check.condition), [&] {
    const Slot exception = new_exception(context, context.find(check.exception), check.reason);
    if (!check.message.empty()) {
      const Text text{check.message, std::string(check.details.size(), 'I')};
      write_field(context, exception, message_field(context), new_string(context, text, check.details));
    }
    walker.unwind(catcher->frame, catcher->block, exception);
  });
  return walker.is_live();
}

void with_object(Context& context, size_t depth, const std::function<void(const Slot&)>& action) {
  context.walker.split(depth, [&] {
    const Slot object = context.walker.peek(depth);
    if (!object.is(Slot::Kind::Null)) return action(object);
    raise(context, {context.builder.boolean(false), ir::Reason::Null, "java/lang/NullPointerException"});
  });
}

void throw_exception(Context& context) {
  with_object(context, 0, [&](const Slot& exception) { throw_object(context, exception); });
}

void walk_throwing(Context& context, const BasicBlock& block, const std::function<void()>& walk) {
  context.walker.move_to(context.walker.frame().plan->steps[block.first_step]);
  const Class* type = made_exception(context, block);
  if (type != nullptr && find_catcher(context, *type)) type = nullptr;
  const int outer_depth = context.throwing_depth++;
  try {
    context.walker.attempt(walk);
  } catch (const ir::Unsupported&) {
    context.throwing_depth = outer_depth;
    if (type == nullptr || context.walker.is_exhausted()) throw;
    add_guard(context, {context.builder.boolean(false), ir::Reason::Throw, type->name});
  }
  context.throwing_depth = outer_depth;
}

}  // namespace landspout::frontend
