#include "frontend/kernel/recursion.h"

#include <fmt/format.h>

#include <algorithm>

#include "frontend/kernel/allocation.h"
#include "frontend/kernel/exceptions.h"
#include "ir/clone.h"
#include "ir/walk.h"

namespace landspout::frontend {
namespace {

using ir::Op;

/// How often a method that cannot become a function is inlined into itself, in the hope that constants end it.
constexpr int kMaxInlinedRecursion = 24;

ir::Values values_of(std::span<const Slot> arguments) {
  ir::Values values;
  for (const Slot& argument : arguments) {
    if (argument.value != nullptr) values.push_back(argument.value);
  }
  return values;
}

void build(Context& context, Routine& routine, const Method& method, std::vector<Slot> arguments) {
  Walker& walker = context.walker;
  routine.body = context.builder.function().create(Op::Block);
  ir::Region& body = routine.body->add_region();
  for (Slot& argument : arguments) {
    if (argument.value != nullptr) argument.value = body.add_argument(argument.value->type);
  }
  walker.detour(body, [&] {
    walker.frame().stack = std::move(arguments);
    walker.inline_call(method);
    if (walker.is_live()) context.builder.node(Op::Return, values_of(walker.frame().stack));
  });
}

const Routine& routine_for(Context& context, const Method& method, const std::vector<Slot>& arguments) {
  const auto [entry, is_new] = context.routines.try_emplace({method.info, signature_of(arguments)});
  Routine& routine = entry->second;
  if (!is_new) return routine;
  routine.name = fmt::format("recursive{}", context.routines.size());
  const std::string_view result = classfile::parse_method_descriptor(method.info->descriptor).result;
  if (result != "V") routine.result_types = {type_of(element_of(result))};
  try {
    build(context, routine, method, arguments);
  } catch (const ir::Unsupported& unsupported) {
    // Other routines may already call this one, so the sketch cannot go on without it.
    context.obstacles.insert(context.obstacles.end(), unsupported.obstacles.begin(), unsupported.obstacles.end());
    throw;
  }
  return routine;
}

/// Whether the arguments and the result are numbers, or objects that outlive the call.
bool can_pass(Context& context, const Method& method, std::span<const Slot> arguments) {
  bool can = classfile::basic_type(classfile::parse_method_descriptor(method.info->descriptor).result) !=
             classfile::BasicType::Reference;
  for (const Slot& argument : arguments) {
    can &= !argument.is(Slot::Kind::Virtual) && !argument.is(Slot::Kind::Choice);
    if (!argument.is(Slot::Kind::Virtual)) continue;
    const Class& type = context.class_of(argument);
    if (is_array(type) && type.component == nullptr) ask_for_buffer(context, argument);
  }
  return can;
}

struct Linked {
  const Routine* routine;
  std::vector<ir::Node*> calls;
  ir::Values captures;
};

std::vector<Linked> find_called(Context& context) {
  std::vector<Linked> called;
  const ir::Region* caller = &context.sketch.module.entry().body();
  for (size_t next = 0;; caller = &called[next++].routine->body->region()) {
    for (ir::Node* call : ir::collect(*caller, Op::Call)) {
      const auto is_callee = [&](const Routine& routine) { return routine.name == call->attributes.symbol; };
      auto known = std::ranges::find_if(called, [&](const Linked& linked) { return is_callee(*linked.routine); });
      if (known == called.end()) {
        const auto entry = std::ranges::find_if(context.routines, [&](const auto& pair) { return is_callee(pair.second); });
        known = called.insert(known, {&entry->second});
      }
      known->calls.push_back(call);
    }
    if (next == called.size()) return called;
  }
}

/// What a call passes is in turn used by the routine that holds it, so this repeats until nothing is added.
void pass_captures(std::vector<Linked>& called) {
  for (bool has_grown = true; has_grown;) {
    has_grown = false;
    for (Linked& linked : called) {
      for (ir::Value* capture : ir::captures_of(*linked.routine->body)) {
        if (std::ranges::count(linked.captures, capture) != 0) continue;
        linked.captures.push_back(capture);
        for (ir::Node* call : linked.calls) call->add_operand(capture);
        has_grown = true;
      }
    }
  }
}

void move_into(ir::Module& module, const Linked& linked) {
  const ir::Region& body = linked.routine->body->region();
  hoist_allocations(body);
  ir::Function& function = module.add(linked.routine->name);
  function.result_types = linked.routine->result_types;
  ir::Cloner cloner;
  cloner.clone_arguments(body, function.body());
  for (const ir::Value* capture : linked.captures) {
    ir::Value* parameter = function.body().add_argument(capture->type);
    parameter->buffer = capture->buffer;
    cloner.map(capture, parameter);
  }
  ir::Builder builder(function.body());
  cloner.clone_body(builder, body);
}

}  // namespace

uint64_t signature_of(std::span<const Slot> arguments) {
  uint64_t signature = 0;
  for (const Slot& argument : arguments) {
    if (argument.is(Slot::Kind::Dead) || argument.is(Slot::Kind::Value)) continue;
    signature = (signature + uint64_t{8} * argument.id + static_cast<uint64_t>(argument.kind)) * 0x9E3779B97F4A7C15;
  }
  return signature;
}

bool call_if_recursive(Context& context, const Method& method) {
  Walker& walker = context.walker;
  const std::vector<Frame>& frames = walker.state.frames;
  const auto depth = std::ranges::count(frames, method, &Frame::method);
  if (depth == 0 && context.routines.empty()) return false;
  const std::vector<Slot> arguments(walker.frame().stack.end() - argument_count(method), walker.frame().stack.end());
  const uint64_t signature = signature_of(arguments);
  const bool repeats = context.routines.contains({method.info, signature}) || std::ranges::any_of(frames, [&](const Frame& frame) {
                         return frame.method == method && frame.note == signature;
                       });
  if ((depth == 0 && !repeats) || !can_pass(context, method, arguments) || !repeats || has_handlers(context)) {
    if (depth < kMaxInlinedRecursion) return false;
    context.refuse("recursion",
                   fmt::format("{} calls itself with new objects, for an object, or inside a try",
                               short_name(*method.owner, method.info->name)),
                   "pass only numbers and arrays, or rewrite it as a loop");
  }
  const Routine& routine = routine_for(context, method, arguments);
  ir::Node* call = context.builder.node(Op::Call, values_of(arguments), routine.result_types);
  call->attributes.symbol = routine.name;
  walker.replace(arguments.size(), routine.result_types.empty() ? Slot() : Slot::of(call->result()));
  return true;
}

void finish_routines(Context& context) {
  std::vector<Linked> called = find_called(context);
  pass_captures(called);
  for (const Linked& linked : called) move_into(context.sketch.module, linked);
  for (const auto& [key, routine] : context.routines) routine.body->erase();
}

}  // namespace landspout::frontend
