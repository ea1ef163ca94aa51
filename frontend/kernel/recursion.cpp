#include "frontend/kernel/recursion.h"

#include <fmt/format.h>

#include <algorithm>

#include "frontend/kernel/allocation.h"
#include "frontend/kernel/bundle.h"
#include "frontend/kernel/exceptions.h"
#include "ir/clone.h"
#include "ir/walk.h"

namespace landspout::frontend {
namespace {

using ir::Op;

/// Constants often end a recursion over objects, and inlined it is faster. So it is inlined this often first.
constexpr int kMaxCopies = 16;
/// For recursion whose arguments never take the same form twice.
constexpr int kMaxInlinedDepth = 24;
constexpr int kMaxGuesses = 12;

[[noreturn]] void refuse_recursion(const Context& context, const Method& method) {
  context.refuse("recursion",
                 fmt::format("{} calls itself along linked objects, with arrays that it makes, or inside a try",
                             short_name(*method.owner, method.info->name)),
                 "keep the data in arrays that are made before the first call, or rewrite it as a loop");
}

/// Builds the body for the present guess at the outcome, and returns whether that was enough.
bool try_body(Context& context, Routine& routine, const Method& method, std::span<const Slot> arguments) {
  Walker& walker = context.walker;
  ir::Region& body = routine.body->region();
  size_t count = 0;
  const Bundle bundle = make_bundle(walker.state, arguments, [&](const ir::Value* value) {
    return count++ < body.arguments().size() ? body.argument(count - 1) : body.add_argument(value->type);
  });
  // The arguments stay outside this Block, so that one which comes back unchanged does not become a result.
  ir::Node* scope = ir::Builder(body).node(Op::Block);
  ir::Builder(body).node(Op::Unreachable);
  bool has_grown = false;
  walker.detour(scope->add_region(), [&] {
    walker.state = bundle.state;
    walker.inline_call(method);
    if (!walker.is_live()) return;
    Shape::Matching matching;
    has_grown = routine.outcome.widen(walker.state, scope, matching) || !routine.returns;
    routine.returns = true;
    routine.result_types.clear();
    const ir::Node* end =
        context.builder.node(Op::Return, routine.outcome.values_in(context.builder, walker.state, matching));
    for (const ir::Value* result : end->operands()) routine.result_types.push_back(result->type);
  });
  return !has_grown;
}

/// At first the routine is taken never to return. What its body then returns is the next guess.
Routine& build_routine(Context& context, const Method& method, std::span<const Slot> arguments, uint64_t signature) {
  const size_t index = context.routines.size();
  Routine& routine = context.routines.emplace_back(
      Routine{method, signature, fmt::format("recursive{}", index), context.builder.function().create(Op::Block)});
  ir::Region& body = routine.body->add_region();
  const auto keep_routines = [&](size_t count) {
    for (; context.routines.size() > count; context.routines.pop_back()) context.routines.back().body->erase();
  };
  try {
    for (int guess = 1; !try_body(context, routine, method, arguments); ++guess) {
      if (guess == kMaxGuesses) refuse_recursion(context, method);
      while (body.last() != nullptr) body.last()->erase();
      keep_routines(index + 1);
    }
  } catch (const ir::Unsupported&) {
    keep_routines(index);
    throw;
  }
  return routine;
}

void call_routine(Context& context, const Routine& routine, std::span<const Slot> arguments) {
  Walker& walker = context.walker;
  ir::Node* call = context.builder.node(Op::Call);
  call->attributes.symbol = routine.name;
  const Bundle bundle = make_bundle(walker.state, arguments, [&](ir::Value* value) {
    call->add_operand(value);
    return value;
  });
  if (!routine.returns) return walker.stop();
  const State outcome = routine.outcome.instantiate([&](ir::Type type) { return call->add_result(type); });
  walker.replace(arguments.size(), unbundle(walker.state, bundle, outcome, [&](ir::Value* value) {
                   return value->region == &routine.body->region() ? call->operand(value->index) : value;
                 }));
}

bool prefers_inlining(Context& context, const Method& method, std::span<const Slot> arguments) {
  const auto is_object = [](const Slot& slot) { return slot.is(Slot::Kind::Virtual) || slot.is(Slot::Kind::Choice); };
  if (std::ranges::none_of(arguments, is_object) || context.lessons.routines.contains(method.info)) return false;
  if (++context.recursive_copies[method.info] <= kMaxCopies) return true;
  context.lessons.routines.insert(method.info);
  context.must_restart = true;
  return false;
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
      const Routine* callee = &*std::ranges::find(context.routines, call->attributes.symbol, &Routine::name);
      auto known = std::ranges::find(called, callee, &Linked::routine);
      if (known == called.end()) known = called.insert(known, {callee});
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

void move_into_module(Context& context, const Linked& linked) {
  const ir::Region& body = linked.routine->body->region();
  hoist_allocations(context, body);
  ir::Function& function = context.sketch.module.add(linked.routine->name);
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

uint64_t signature_of(const Context& context, std::span<const Slot> arguments) {
  return make_bundle(context.walker.state, arguments, std::identity()).signature;
}

bool call_if_recursive(Context& context, const Method& method) {
  const std::vector<Frame>& frames = context.walker.state.frames;
  const auto depth = std::ranges::count(frames, method, &Frame::method);
  if (depth == 0 && std::ranges::count(context.routines, method, &Routine::method) == 0) return false;
  const std::vector<Slot> arguments(frames.back().stack.end() - argument_count(method), frames.back().stack.end());
  const uint64_t signature = signature_of(context, arguments);
  const auto known = std::ranges::find_if(context.routines, [&](const Routine& routine) {
    return routine.method == method && routine.signature == signature;
  });
  const bool repeats = std::ranges::any_of(
      frames, [&](const Frame& frame) { return frame.method == method && frame.note == signature; });
  if (has_handlers(context) ||
      (known == context.routines.end() && (!repeats || prefers_inlining(context, method, arguments)))) {
    if (depth >= kMaxInlinedDepth) refuse_recursion(context, method);
    return false;
  }
  call_routine(context, known != context.routines.end() ? *known : build_routine(context, method, arguments, signature),
               arguments);
  return true;
}

void finish_routines(Context& context) {
  std::vector<Linked> called = find_called(context);
  pass_captures(called);
  for (const Linked& linked : called) move_into_module(context, linked);
  for (const Routine& routine : context.routines) routine.body->erase();
}

}  // namespace landspout::frontend
