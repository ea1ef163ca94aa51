#include "ir/passes/loops/carry_keys.h"

#include <algorithm>
#include <unordered_set>

#include "ir/analysis/accumulation.h"
#include "ir/clone.h"
#include "ir/transform/rehearsal.h"
#include "ir/transform/restarts.h"
#include "ir/transform/rewrite.h"

namespace landspout::ir {
namespace {

constexpr int kMostMatchedPairs = 256;

bool is_visible(const Value* value, const Node* user) {
  while (user != nullptr && user->parent() != value->scope()) user = user->owner();
  while (user != nullptr && user != value->node) user = user->previous();
  return user != nullptr;
}

/// A carried position that only ever gives way to one other value.
class Holder {
 public:
  Holder(ForLoop loop, size_t position, Chain choices)
      : loop_(loop),
        position_(position),
        choices_(std::move(choices)),
        influence_(*loop.node, {loop.carried(position)}),
        effects_(effects_of(*loop.node)) {}

  bool carry_key(Speculation& speculation) {
    if (effects_.opaque || effects_.synchronizes) return false;
    for (Node* test :
         collect_if(*loop_.node, [](const Node* node) { return node->op == Op::Lt || node->op == Op::Le; })) {
      const int side = influence_.reaches(test->operand(0)) ? 0 : 1;
      Value* key = test->operand(side);
      if (!is_key(key, test->operand(1 - side)) || influence_.controls(key->node)) continue;
      carry(key, test->operand(1 - side), speculation);
      return true;
    }
    return false;
  }

 private:
  Value* at() const { return loop_.carried(position_); }

  /// It neither faults nor changes, given its checks and the same operands.
  bool is_repeatable(const Node& node) const {
    if (node.op == Op::Load) return !node.attributes.ordered && !effects_.may_write(node.operand(0));
    return is_pure(node.op) && (is_float(node.result()->type) || node.op < Op::Div || node.op > Op::URem);
  }

  /// Whether `theirs` is what `ours` would be with the successor in the holder's place.
  bool corresponds(const Value* ours, const Value* theirs) {
    if (ours == at()) return theirs == choices_.restarts.front();
    if (!influence_.reaches(ours)) return ours == theirs && !loop_.node->defines_inside(ours);
    const Node* a = ours->node;
    const Node* b = theirs->node;
    if (--pairs_left_ < 0 || a == nullptr || b == nullptr || a->op != b->op || ours->type != theirs->type ||
        !is_repeatable(*a) || a->attributes.symbol != b->attributes.symbol ||
        a->attributes.relaxed != b->attributes.relaxed)
      return false;
    const auto agree = [&](const Values& others) {
      return std::ranges::equal(a->operands(), others, [&](Value* x, Value* y) { return corresponds(x, y); });
    };
    return agree(b->operands()) ||
           (a->op == Op::Add && is_integer(ours->type) && agree({b->operand(1), b->operand(0)}));
  }

  bool is_key(const Value* key, const Value* newcomer) {
    pairs_left_ = kMostMatchedPairs;
    const auto sees_newcomer = [&](Use use) { return is_visible(newcomer, use.node); };
    return key != at() && influence_.reaches(key) && !influence_.reaches(newcomer) && corresponds(key, newcomer) &&
           std::ranges::all_of(choices_.terms, sees_newcomer);
  }

  /// What leads up to the key and depends on the holder alone: the checks, and the makings of those and of the key.
  std::vector<Node*> computation_of(Value* key) const {
    std::vector<Node*> earlier = {key->node};
    for (const Node* inner = key->node; inner != loop_.node; inner = inner->owner()) {
      for (Node* node = inner->previous(); node != nullptr; node = node->previous()) {
        if (influence_.affects(node)) earlier.push_back(node);
      }
    }
    std::ranges::reverse(earlier);
    std::unordered_set<const Value*> known = {at()};
    const auto is_known = [&](const Value* value) {
      return known.contains(value) || !loop_.node->defines_inside(value);
    };
    std::vector<Node*> own;
    for (Node* node : earlier) {
      if ((node->op != Op::Guard && !is_repeatable(*node)) || !std::ranges::all_of(node->operands(), is_known))
        continue;
      known.insert(node->results().begin(), node->results().end());
      own.push_back(node);
    }
    return slice(own, {key}, [](const Node* node) { return node->op == Op::Guard; });
  }

  /// If a check fails, the loop's own check will before the key is looked at.
  Value* first_key(Value* key, Speculation& speculation) const {
    Builder builder(loop_.node);
    Node* block = builder.node(Op::Block, {}, {key->type});
    builder.fill(block->add_region(), [&] {
      Cloner cloner;
      cloner.map(at(), loop_.initial(position_));
      for (const Node* node : computation_of(key)) cloner.clone(builder, *node)->attributes.no_wrap = false;
      return Values{cloner.lookup(builder, key)};
    });
    speculation.forget();
    for (Node* guard : collect(*block, Op::Guard)) {
      if (speculation.is_true(guard->operand(0), guard)) {
        guard->erase();
      } else {
        break_unless(guard, block, {builder.constant(key->type, 0)});
      }
      speculation.forget();
    }
    return block->result();
  }

  void carry(Value* key, Value* newcomer, Speculation& speculation) {
    loop_.node->add_operand(first_key(key, speculation));
    loop_.node->add_result(key->type);
    Value* carried = loop_.body().add_argument(key->type);
    Node* end = loop_.body().last();
    end->add_operand(shadow_of(end->operand(position_), choices_, at(), carried, newcomer));
    key->replace_with(carried);
  }

  ForLoop loop_;
  size_t position_;
  Chain choices_;
  Influence influence_;
  Effects effects_;
  int pairs_left_ = 0;
};

}  // namespace

bool carry_keys(Function& function, PassContext& context) {
  bool changed = false;
  for (Node* node : collect(function.body(), Op::For)) {
    const ForLoop loop{node};
    if (loop.kind() >= LoopKind::Parallel || loop.body().last()->op != Op::Yield) continue;
    for (size_t i = 0, count = loop.carried_count(); i < count; ++i) {
      if (!is_integer(loop.carried(i)->type)) continue;
      Chain choices = trace_choices(loop.carried(i), {loop.body().last(), static_cast<int>(i)});
      if (choices.versions.size() == 1 || !choices.has_one_restart()) continue;
      changed |= Holder(loop, i, std::move(choices)).carry_key(context.speculation);
    }
  }
  return changed;
}

}  // namespace landspout::ir
