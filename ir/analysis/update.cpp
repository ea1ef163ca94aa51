#include "ir/analysis/update.h"

#include <algorithm>

#include "ir/analysis/reduction.h"
#include "ir/walk.h"

namespace landspout::ir {
namespace {

/// Keeps the search linear in huge loops.
constexpr int kMaxDistance = 512;

/// The load that last read the place, with only branches around the store and no write to the buffer in between.
Node* previous_load(const Node* store) {
  const Node* at = store;
  for (int distance = 0; distance < kMaxDistance; ++distance) {
    Node* before = at->previous();
    if (before == nullptr) {
      at = at->owner();
      if (at == nullptr || at->op != Op::If) return nullptr;
      continue;
    }
    if (before->op == Op::Load && is_same_place(before, store)) return before;
    if (!is_pure(before->op) && effects_of(*before).may_write(store->operand(0))) return nullptr;
    at = before;
  }
  return nullptr;
}

/// `if (a[k] < x) a[k] = x`, with nothing else in the branch or using the old value.
std::optional<Op> tested_extreme(const Node* load, const Node* store) {
  const Node* branch = store->owner();
  if (branch->op != Op::If || !branch->results().empty() || load->result()->uses.size() != 1) return std::nullopt;
  const Node* test = branch->operand(0)->node;
  if (test != load->result()->uses[0].node || (test->op != Op::Lt && test->op != Op::Le)) return std::nullopt;
  const bool stores_if_true = store->parent() == &branch->region(0);
  const bool is_alone = store->previous() == nullptr && store->next()->op == Op::Yield &&
                        branch->region(stores_if_true ? 1 : 0).first()->op == Op::Yield &&
                        test->result()->uses.size() == 1;
  const int old_side = load->result()->uses[0].operand;
  // A failed comparison of floats may mean NaN.
  if (!is_alone || test->operand(1 - old_side) != store->operand(2) ||
      (!stores_if_true && is_float(load->result()->type))) {
    return std::nullopt;
  }
  return (old_side == 0) == stores_if_true ? Op::Max : Op::Min;
}

/// One operation on an operand that is there before the load, and the store always follows.
std::optional<Op> single_operation(const Node* load, const Node* store) {
  const Node* operation = store->operand(2)->node;
  if (operation == nullptr || (!is_combiner(operation->op) && operation->op != Op::Sub)) return std::nullopt;
  const int old_side = operation->operand(0) == load->result() || operation->op == Op::Sub ? 0 : 1;
  if (operation->operand(old_side) != load->result() || load->parent() != store->parent()) return std::nullopt;
  for (const Node* node = load; node != store; node = node->next()) {
    if (operation->operand(1 - old_side)->node == node || escapes(*node)) return std::nullopt;
  }
  return operation->op == Op::Sub ? Op::Add : operation->op;
}

/// Whether `version` reaches the store through nothing but choices and, at most, that many operations.
bool passes_at_most(int operations, const Value* version, const Node* store) {
  return std::ranges::all_of(version->uses, [&](Use use) {
    const Node* user = use.node;
    if (user == store) return true;
    if (user->op == Op::Select) return passes_at_most(operations, user->result(), store);
    if (user->op == Op::Yield && user->owner()->op == Op::If)
      return passes_at_most(operations, user->owner()->result(use.operand), store);
    return class_of(user->op) == OpClass::Binary && operations > 0 && passes_at_most(0, user->result(), store);
  });
}

}  // namespace

bool is_same_place(const Node* access, const Node* other) {
  return access->operand(0) == other->operand(0) && access->operand(1) == other->operand(1);
}

std::optional<Update> match_update(Node* store) {
  Node* load = previous_load(store);
  if (load == nullptr) return std::nullopt;
  if (const auto combiner = find_combiner(load->result(), {store, 2}, true)) return Update{load, store, *combiner};
  if (const auto extreme = tested_extreme(load, store)) return Update{load, store, *extreme};
  if (const auto combiner = single_operation(load, store)) return Update{load, store, *combiner, true};
  return std::nullopt;
}

bool is_one_operation(const Update& update) {
  const bool rounds =
      is_float(update.load->result()->type) && (update.combiner == Op::Add || update.combiner == Op::Mul);
  return !rounds || update.is_observed || passes_at_most(1, update.load->result(), update.store);
}

}  // namespace landspout::ir
