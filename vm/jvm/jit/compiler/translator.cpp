#include "vm/jvm/jit/compiler/translator.h"

#include "classfile/stack_flow.h"
#include "vm/jvm/jit/compiler/local_types.h"

namespace landspout::jvm::jit {
namespace {

/// From this version on, code follows branches that have never been taken.
constexpr uint32_t kFirstCautiousVersion = 2;

/// The walker's first frame has no method.
constexpr size_t kRootDepth = 2;

constexpr frontend::Limits kLimits{.stack_bytes = size_t{8} << 20, .work = 2'000'000, .values = 25'000};

/// A method that is hot for its loops has been called too seldom to show its other paths.
bool is_well_profiled(const Method& method) {
  constexpr uint32_t kShortLoop = 16;
  return method.back_edges / kShortLoop <= method.calls;
}

std::vector<BasicType> parameter_types(const Method& method) {
  std::vector<BasicType> types;
  if (!method.is_static()) types.push_back(BasicType::Reference);
  for (const std::string_view parameter : classfile::parse_method_descriptor(method.descriptor).parameters) {
    types.push_back(classfile::basic_type(parameter));
    if (classfile::slot_count(types.back()) == 2) types.push_back(BasicType::Void);
  }
  return types;
}

Value* as_slot(ir::Builder& builder, Value* value) {
  if (ir::bit_width(value->type) == 64) return builder.bitcast(value, Type::I64);
  return builder.convert(builder.bitcast(value, Type::I32), Type::I64);
}

}  // namespace

Translator::Translator(Context& context, ir::Function& function)
    : context_(context),
      runtime_(context.runtime),
      thread_(function.body().add_argument(Type::Ref)),
      args_(function.body().add_argument(Type::Ref)),
      walker_(*this, context.plans, function.body(), kLimits),
      builder_(walker_.builder),
      graph_(context.runtime, context.code, builder_) {
  function.result_types = {Type::I64};
}

bool Translator::run() {
  Method& root = *context_.code.method;
  walker_.resume(walker_method(root), std::max(context_.code.loop_bci, 0), load_locals());
  if (walker_.is_live()) {
    builder_.node(Op::Return,
                  {root.result == BasicType::Void ? builder_.i64(0) : as_slot(builder_, value_of(walker_.pop()))});
  }
  walker_.finish();
  return !found_escapes_;
}

std::vector<Item> Translator::load_locals() {
  const Method& root = *context_.code.method;
  const int32_t bci = context_.code.loop_bci;
  if (bci != kWholeMethod && classfile::analyze_flow(root.owner->file.pool, *root.code())[bci].depth != 0) {
    walker_.refuse("operands", "the loop starts with operands on the stack", "");
  }
  std::vector<Item> locals;
  for (const BasicType type : bci == kWholeMethod
                                  ? parameter_types(root)
                                  : local_types(context_.plans.of(*root.code(), bci), root.code()->max_locals)) {
    const Place place{args_, builder_.i64(std::ssize(locals) * int64_t{sizeof(Slot)}),
                      type_for(type) == Type::I32 ? BasicType::Int : type, kVmMemory};
    locals.push_back(type == BasicType::Void ? Item() : Item::of(graph_.load(place)));
    const bool may_hold_object = type == BasicType::Reference || (type == BasicType::Void && bci != kWholeMethod);
    if (may_hold_object) graph_.store({args_, place.offset, BasicType::Reference, kVmMemory}, graph_.pointer(nullptr));
  }
  if (bci != kWholeMethod) return locals;
  size_t slot = 0;
  if (!root.is_static()) {
    graph_.note_not_null(locals[0].value);
    graph_.note_type(locals[slot++].value, root.owner);
  }
  for (const std::string_view parameter : classfile::parse_method_descriptor(root.descriptor).parameters) {
    graph_.note_type(locals[slot].value, parameter);
    slot += classfile::slot_count(classfile::basic_type(parameter));
  }
  return locals;
}

frontend::Method Translator::walker_method(Method& method) {
  methods_[method.source] = &method;
  return {&walker_class(*method.owner), &method.owner->file, method.source};
}

void Translator::enter(frontend::Frame& frame) {
  frame.is_hidden = true;  // We keep positions of our own.
  const Method& entered = method();
  // Method::entry holds the monitor of the outermost method.
  if (entered.is(classfile::kSynchronized) && walker_.state.frames.size() > kRootDepth) {
    Value* object = entered.is_static() ? graph_.pointer(entered.owner->mirror) : value_of(frame.locals[0]);
    enter_monitor(object);
    frame.monitors = {Item::of(object)};
  }
  if (entered.is_scoped) enter_scoped_access(frame);
}

void Translator::leave() {
  frontend::Frame& frame = walker_.frame();
  if (shown_accesses_.contains(frame.call)) fence(reinterpret_cast<int64_t>(position()->caller));
  if (!frame.monitors.empty()) builder_.node(Op::MonitorExit, {frame.monitors.front().value});
}

/// A thread that closes a shared arena waits for those that it sees in such an access. Other arenas need no such care.
void Translator::enter_scoped_access(const frontend::Frame& frame) {
  const Class* shared = runtime_.loaded_boot_class("jdk/internal/foreign/SharedSession");
  if (!shared || !may_guess(Topic::Arena)) {
    fence(shown_position());
    return;
  }
  // The sessions come first.
  size_t slot = 1;
  for (const std::string_view parameter : classfile::parse_method_descriptor(method().descriptor).parameters) {
    if (parameter != "Ljdk/internal/foreign/MemorySessionImpl;") break;
    Value* is_private = builder_.op(Op::Ne, {class_of(frame.locals[slot++]), graph_.pointer(shared)});
    guard(is_private, ir::Reason::Cast, guess_about(Topic::Arena));
  }
}

ir::Node* Translator::fence(int64_t position) {
  ir::Node* node = builder_.node(Op::Fence);
  node->attributes.number = position;
  return node;
}

void Translator::enter_loop() {
  if (!may_guess(Topic::Loop)) return;
  builder_.node(Op::Checkpoint, {frame_state()})->attributes.number = guess_about(Topic::Loop);
}

void Translator::follow_edge(const Step& target) {
  frontend::Frame& frame = walker_.frame();
  const Step& branch = *frame.step;
  if (!classfile::is_conditional_branch(branch.opcode) || context_.code.version >= kFirstCautiousVersion) return;
  if (!is_well_profiled(method()) && !frame.plan->blocks[target.block].only_throws) return;
  const BranchProfile profile = runtime_.branch_profile(method(), branch.bci);
  if (target.bci == branch.bci + branch.length ? profile.has_fallen_through : profile.has_jumped) return;
  // A loop that is still running will end.
  const std::optional<frontend::LoopPlan>& loop = frame.plan->blocks[branch.block].loop;
  if (loop && loop->exit == target.block) return;
  const Guess guess = guess_from(reinterpret_cast<uint64_t>(&method()), uint64_t{branch.bci} << 16 | target.bci);
  if (runtime_.was_wrong(guess)) return;
  frame.step = &target;
  const frontend::LocalSet& live = frame.plan->blocks[target.block].live;
  for (size_t i = 0; i < frame.locals.size(); ++i) {
    if (!live.has(i)) frame.locals[i] = {};
  }
  leave_for_interpreter(guess);
}

void Translator::check(const frontend::Check& check) { guard(check.condition, check.reason); }

void Translator::use_monitor(const Step& step) {
  if (!check_not_null(walker_.peek())) return;
  Value* object = value_of(walker_.peek());
  if (step.opcode == classfile::Opcode::Monitorenter) {
    enter_monitor(object);
  } else {
    builder_.node(Op::MonitorExit, {object, frame_state()});
  }
  walker_.replace(1);
}

void Translator::enter_monitor(Value* object) {
  builder_.node(Op::MonitorEnter, {object})->attributes.number = shown_position();
}

Guess Translator::guess_from(uint64_t place, uint64_t detail) {
  constexpr uint64_t kGoldenRatio = 0x9E3779B97F4A7C15;
  return static_cast<Guess>(((place * kGoldenRatio + detail) * kGoldenRatio) >> 33) | 1;
}

Guess Translator::guess_about(Topic topic) { return guess_from(walker_.site(), static_cast<uint64_t>(topic)); }

bool Translator::guard(Value* condition, ir::Reason reason, Guess guess) {
  if (!walker_.is_live() || condition->is_constant(1)) return walker_.is_live();
  const bool always_fails = condition->is_constant();
  builder_.node(Op::Guard, {condition, frame_state()})->attributes = {
      .number = guess, .reason = always_fails ? ir::Reason::Throw : reason};
  if (always_fails) walker_.stop();
  return walker_.is_live();
}

void Translator::leave_for_interpreter(Guess guess) { guard(builder_.boolean(false), ir::Reason::Throw, guess); }

}  // namespace landspout::jvm::jit
