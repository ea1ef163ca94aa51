#include "ir/passes/lower/run_ahead.h"

#include <algorithm>

#include "ir/analysis/influence.h"
#include "ir/transform/rewrite.h"

namespace landspout::ir {
namespace {

/// One wait costs about as much as the launches of this many rounds that do nothing.
constexpr int kRoundsAhead = 8;

bool is_host_load(const Node* node) { return node->op == Op::Load && enclosing(node, Op::Grid) == nullptr; }

/// The arm of an If that leaves, if the other does nothing.
Region* leaving_arm(const Node& node) {
  for (size_t arm = 0; node.op == Op::If && arm < 2; ++arm) {
    if (node.region(arm).last()->op != Op::Yield && node.region(1 - arm).first()->op == Op::Yield)
      return &node.region(arm);
  }
  return nullptr;
}

Values device_values(const Node& loop) {
  Values loaded;
  for (const Node* load : collect_if(loop, is_host_load)) loaded.push_back(load->result());
  return loaded;
}

class Rounds {
 public:
  explicit Rounds(Node* loop)
      : loop_(loop),
        body_(loop->region()),
        before_(loop),
        carried_(*loop, loop->op == Op::Loop ? body_.arguments() : Values{}) {
    // A carried value comes from the device if its next one does, which may follow from another carried value.
    Values sources = device_values(*loop);
    for (size_t count = 0; count != sources.size();) {
      count = sources.size();
      const Influence device(*loop, sources);
      for (size_t i = 0; i < body_.last()->operands().size(); ++i) {
        if (!device.reaches(body_.last()->operand(i)) || device.reaches(argument(i))) continue;
        sources.push_back(argument(i));
        kept_.push_back(i);
      }
    }
    const Influence device(*loop, sources);
    waits_ = !kept_.empty();
    for (Node* node : body_.nodes()) {
      if (leaving_arm(*node) != nullptr) exits_.push_back(node);
      waits_ |= leaving_arm(*node) != nullptr && device.reaches(node->operand(0));
      is_possible_ &= node == body_.last() || can_skip(*node, device);
    }
  }

  bool pays() const { return waits_ && is_possible_; }

  void rewrite() {
    for (const size_t position : kept_) keep_on_device(position);
    if (exits_.empty()) return;
    taken_ = cell_for(Type::I32);
    before_.store(taken_, before_.i32(0), before_.i32(0));
    for (Node* node : body_.nodes()) skip_once_left(node);
    leave_late();
  }

 private:
  Value* argument(size_t position) const { return body_.argument(position + (loop_->op == Op::For ? 1 : 0)); }
  Value* cell_for(Type type) { return before_.alloc(cell_of(type), Space::Global, before_.i32(1)); }
  static Value* read(Builder& builder, Value* cell, Type type) {
    return from_cell(builder, builder.load(cell, builder.i32(0)), type);
  }
  static void write(Builder& builder, Value* cell, Value* value) {
    builder.store(cell, builder.i32(0), to_cell(builder, value));
  }
  Value* goes_on(Builder& builder) const { return builder.eq(read(builder, taken_, Type::I32), builder.i32(0)); }

  /// Whether the host can pass the node without waiting, and without harm after the loop has been left.
  bool can_skip(const Node& node, const Influence& device) const {
    const auto is_known = [&](const Node* each) {
      return std::ranges::none_of(each->operands(),
                                  [&](const Value* v) { return device.reaches(v) || carried_.reaches(v); });
    };
    const auto is_buffer = [&](const Value* value) {
      return value->type == Type::Buffer && loop_->defines_inside(value);
    };
    if (leaving_arm(node) != nullptr)
      return node.results().empty() && std::ranges::none_of(captures_of(node), is_buffer);
    // A launch that grows from round to round, as in a search, would not be cheap to skip.
    if (node.op == Op::Grid || node.op == Op::Alloc)
      return std::ranges::none_of(node.operands(),
                                  [&](const Value* size) { return device.reaches(size) || carried_.reaches(size); });
    if (node.op == Op::Load) return !loop_->defines_inside(node.operand(1));
    if (is_pure(node.op)) return true;
    if (escapes(node)) return false;
    if (!contains(node, Op::Grid)) return node.results().empty() || (loop_->op == Op::For && !escapes(*loop_));
    return !any_within(node, [&](const Node* inner) {
      const bool only_launches = is_pure(inner->op) || inner->op == Op::Yield || inner->op == Op::Grid ||
                                 inner->op == Op::For || inner->op == Op::If;
      return enclosing(inner, Op::Grid) == nullptr && (!only_launches || (!is_pure(inner->op) && !is_known(inner)));
    });
  }

  void keep_on_device(size_t position) {
    Value* carried = argument(position);
    Value* cell = cell_for(carried->type);
    write(before_, cell, loop_->operand(position + (loop_->op == Op::For ? ForLoop::kFirstInitial : 0)));
    Builder builder(body_.first());
    carried->replace_with(read(builder, cell, carried->type));
    builder.move_before(body_.last());
    write(builder, cell, body_.last()->operand(position));
    body_.last()->set_operand(position, carried);
    builder.move_before(loop_->next());
    if (loop_->op == Op::For) loop_->result(position)->replace_with(read(builder, cell, carried->type));
  }

  void skip_once_left(Node* node) {
    std::vector<Node*> grids = node->op == Op::Grid ? std::vector{node} : collect(*node, Op::Grid);
    if (leaving_arm(*node) != nullptr) return;
    for (const Node* grid : grids) {
      Builder builder(grid->region().first());
      builder.if_then(builder.negate(goes_on(builder)), [&] { builder.node(Op::Return); });
    }
    if (!grids.empty() || !node->results().empty() || is_terminator(node->op)) return;
    Builder builder(node);
    builder.if_then(goes_on(builder), [&] { builder.insert(node); });
  }

  /// Has the exit record its number and what its arm needs, and runs the arm at `late` if that number is recorded.
  void postpone(Node* exit, int number, Builder& late) {
    Region& arm = *leaving_arm(*exit);
    Builder builder(exit);
    Value* condition = &arm == &exit->region(0) ? exit->operand(0) : builder.negate(exit->operand(0));
    Values needed = captures_of(*exit);
    std::erase_if(needed, [&](const Value* value) { return !loop_->defines_inside(value); });
    Values cells;
    for (const Value* value : needed) cells.push_back(cell_for(value->type));
    builder.if_then(builder.both(condition, goes_on(builder)), [&] {
      for (size_t i = 0; i < needed.size(); ++i) write(builder, cells[i], needed[i]);
      write(builder, taken_, builder.i32(number));
    });
    late.if_then(late.eq(read(late, taken_, Type::I32), late.i32(number)), [&] {
      for (size_t i = 0; i < needed.size(); ++i)
        replace_uses_if(needed[i], read(late, cells[i], needed[i]->type),
                        [&](const Node* user) { return user != exit && exit->contains(user); });
      for (Node* node : arm.nodes()) late.insert(node);
    });
    exit->erase();
  }

  /// block ^whole { block ^rounds { loop; no exit taken: break ^whole }; the exits' arms }
  void leave_late() {
    const Values results = loop_->results();
    Node* whole = before_.node(Op::Block);
    for (Value* result : results) result->replace_with(whole->add_result(result->type));
    for (Node* exit : collect_if(*loop_, [&](const Node* node) { return node->target == loop_; })) exit->target = whole;
    Builder late(whole->add_region());
    Node* rounds = late.node(Op::Block);
    for (size_t i = 0; i < exits_.size(); ++i) postpone(exits_[i], static_cast<int>(i) + 1, late);
    late.node(Op::Unreachable);
    // The cells were allocated between the Block and the loop.
    whole->move_before(loop_);

    Builder builder(rounds->add_region());
    builder.insert(loop_);
    if (loop_->op == Op::For) builder.if_then(goes_on(builder), [&] { builder.break_to(whole, results); });
    builder.yield();

    Value* round = body_.add_argument(Type::I32);
    loop_->add_operand(builder.i32(0));
    if (loop_->op == Op::For) loop_->add_result(Type::I32);
    builder.move_before(body_.last());
    Value* next = builder.both(builder.add(round, 1), builder.i32(kRoundsAhead - 1));
    builder.if_then(builder.eq(next, builder.i32(0)),
                    [&] { builder.if_then(builder.negate(goes_on(builder)), [&] { builder.break_to(rounds); }); });
    body_.last()->add_operand(next);
  }

  Node* loop_;
  Region& body_;
  Builder before_;
  Influence carried_;
  std::vector<size_t> kept_;  // The positions of the carried values that come from the device.
  std::vector<Node*> exits_;
  Value* taken_ = nullptr;  // The number of the exit, from 1.
  bool waits_ = false;
  bool is_possible_ = true;
};

}  // namespace

bool run_ahead(Function& function, PassContext& context) {
  bool changed = false;
  for (Node* loop :
       collect_if(function.body(), [](const Node* node) { return is_loop(node->op) && contains(*node, Op::Grid); })) {
    // A CPU gains nothing from rounds that do nothing. But an execution that never waits can be repeated as a whole.
    const bool may_leave = loop->op != Op::For || escapes(*loop);
    if (loop->region().last()->op != Op::Yield || (may_leave && !context.device.has_work_groups)) continue;
    Rounds rounds(loop);
    if (!rounds.pays()) continue;
    context.applied(loop, "the host launches the rounds of this loop without waiting for each");
    rounds.rewrite();
    changed = true;
  }
  return changed;
}

}  // namespace landspout::ir
