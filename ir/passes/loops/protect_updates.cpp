#include "ir/passes/loops/protect_updates.h"

#include <algorithm>
#include <ranges>

#include "ir/edit.h"
#include "ir/transform/updates.h"

namespace landspout::ir {
namespace {

/// Mending copies code, so it stops at a loop of this size.
constexpr int kLargestMendedLoop = 4000;
/// Under a test, an update is taken to be crowded only with this many iterations for each element.
constexpr int64_t kIterationsOfACrowd = 64;

Values data_in(LoopNest& nest) {
  Values data;
  walk(*nest.root(), [&](const Node* node) {
    const bool gives_data = is_access(node->op) && node->op != Op::Store && !node->operand(0)->buffer.row_starts;
    if (gives_data && !nest.is_invariant(node->result())) data.push_back(node->result());
  });
  return data;
}

/// Whether `value` is the old value or one that is not computed from it, so that it seldom changes in a crowd.
bool only_chooses(const Value* value, const Value* old, const Influence& influence, int depth = 6) {
  if (value == old || !influence.reaches(value)) return true;
  const Node* node = value->node;
  if (node == nullptr || depth == 0) return false;
  const auto chooses = [&](const Value* arm) { return only_chooses(arm, old, influence, depth - 1); };
  if (node->op == Op::If)
    return std::ranges::all_of(exits_of(*node), [&](const Node* end) { return chooses(end->operand(value->index)); });
  const bool is_choice = node->op == Op::Select || node->op == Op::Min || node->op == Op::Max;
  return is_choice && std::ranges::all_of(std::span(node->operands()).last(2), chooses);
}

/// Whether two accesses, each in a loop of its own within the same iteration, go through the same elements.
bool sweep_alike(const Node& a, const Node& b) {
  const ForLoop first{a.owner()};
  const ForLoop second{b.owner()};
  if (first.node->op != Op::For || second.node->op != Op::For || first.node->parent() != second.node->parent() ||
      a.operand(0) != b.operand(0) || first.low() != second.low() || first.high() != second.high() ||
      first.step() != second.step())
    return false;
  return Polynomial::of(a.operand(1)) - Polynomial::of(first.index()) ==
         Polynomial::of(b.operand(1)) - Polynomial::of(second.index());
}

/// An iteration that also overwrites a row has it to itself, or else there is a race that no atomic would mend.
bool is_overwritten(const Update& update, const Updates& updates, const std::unordered_set<const Node*>& stores,
                    const Node& root) {
  return update.stores.size() == 1 && update.store()->owner() != &root &&
         std::ranges::any_of(stores, [&](const Node* store) {
           const auto owns = [&](const Update& other) { return std::ranges::count(other.stores, store) != 0; };
           return store->op == Op::Store && sweep_alike(*store, *update.store()) &&
                  std::ranges::none_of(updates.found, owns);
         });
}

Objection shared_element(const Node* store, const std::string& why) {
  return {store, "iterations may update the same element of " + array_name(*store) + ", " + why};
}

}  // namespace

std::string array_name(const Node& access) {
  const std::string& name = access.operand(0)->name;
  return name.empty() ? "an array" : "'" + name + "'";
}

UpdateProtection::UpdateProtection(LoopNest& nest, const std::unordered_set<const Node*>& contended,
                                   PassContext& context)
    : nest_(nest),
      contended_(contended),
      context_(context),
      updates_(find_updates(nest, contended)),
      data_(*nest.root(), contended.empty() ? Values{} : data_in(nest)) {}

bool UpdateProtection::normalize() {
  for (const auto& [load, store] : updates_.torn) {
    if (size_of(*nest_.root()) < kLargestMendedLoop && mend(load, store)) return true;
  }
  bool changed = false;
  for (const Update& update : updates_.found) changed |= !update.is_gathered() && gather(update);
  return changed;
}

/// Whether its index comes from data, and has no part that gives each iteration a row of its own.
bool UpdateProtection::is_scattered(const Node* store) const {
  return data_.reaches(store->operand(1)) && !nest_.steps_with_loop(store);
}

/// A butterfly, or a step of a sorting network, mixes several elements and is no update of one.
bool UpdateProtection::is_exchange(const Update& update) const {
  Values others;
  for (const Node* node : nest_.arrays() | std::views::join) {
    if (node != update.load && node->op == Op::Load && may_alias(node->operand(0), update.load->operand(0)))
      others.push_back(node->result());
  }
  const Influence mixed(*nest_.root(), others);
  return std::ranges::any_of(update.stores, [&](const Node* store) { return mixed.affects(store); });
}

/// Whether what one update writes is computed from the other's element.
bool UpdateProtection::takes_from(const Update& taker, const Update& giver) const {
  Values given;
  for (const Node* node : nest_.arrays() | std::views::join) {
    if (node->op == Op::Load && node->operand(0) == giver.load->operand(0) &&
        Polynomial::of(node->operand(1)) == Polynomial::of(giver.load->operand(1)))
      given.push_back(node->result());
  }
  return Influence(*nest_.root(), given).reaches(taker.store()->operand(2));
}

/// Two elements at a fixed distance take from each other. Iterations that shared one would share both, which no atomic
/// could mend.
bool UpdateProtection::is_butterfly(const Update& update) const {
  const auto varies = [&](const Value* factor) { return !nest_.is_invariant(factor); };
  const auto is_partner = [&](const Update& other) {
    const Polynomial gap = Polynomial::of(other.load->operand(1)) - Polynomial::of(update.load->operand(1));
    return other.load->operand(0) == update.load->operand(0) && gap.as_constant() != 0 && !gap.has_factor(varies) &&
           takes_from(update, other) && takes_from(other, update);
  };
  return !data_.reaches(update.load->operand(1)) && std::ranges::any_of(updates_.found, is_partner);
}

/// `if (!seen[k]) { seen[k] = true; changed[0] = 1; }` gives the same however many iterations pass the test.
bool UpdateProtection::only_marks(const Update& update, const Influence& old) const {
  const auto tells = [&](const Node* node) {
    if (node == nest_.root()->region().last() || node->op == Op::Print) return old.affects(node);
    if (class_of(node->op) != OpClass::Write || !old.affects(node)) return false;
    return node->op != Op::Store || !nest_.is_invariant(node->operand(2));
  };
  const Node* store = update.store();
  const auto rivals = [&](const Node* other) {
    return may_alias(other->operand(0), store->operand(0)) && other->operand(2) != store->operand(2);
  };
  return nest_.is_invariant(store->operand(2)) && std::ranges::none_of(contended_, rivals) &&
         !any_within(nest_.root()->region(), tells);
}

/// A store that has to come from the same iteration as the update's, as `at[k] = i` does beside `best[k] = x`.
const Node* UpdateProtection::companion_of(const Update& update, const Influence& old) const {
  if (nest_.is_invariant(update.store()->operand(2))) return nullptr;
  for (const Node* node : nest_.arrays() | std::views::join) {
    if (node == update.store() || !contended_.contains(node) || old.reaches(node->operand(1))) continue;
    if (old.controls(node) && !nest_.is_invariant(node->operand(2)) && !protects(node)) return node;
  }
  return nullptr;
}

/// Whether more iterations make the update than it has elements to choose from, so that they are bound to meet. Under
/// a test, only one in `if_conditional` is taken to make it; none if that is 0.
bool UpdateProtection::is_crowded(const Update& update, int64_t if_conditional) const {
  Node* loop = nest_.root();
  Builder builder(loop);
  Value* iterations = builder.i64(1);
  int64_t share = 1;
  for (const Node* inside = update.store(); inside != loop; inside = inside->owner()) {
    const ForLoop around{inside->owner()};
    if (around.node->op != Op::For ||
        std::ranges::any_of(std::span(around.node->operands()).first(ForLoop::kFirstInitial),
                            [&](const Value* bound) { return loop->defines_inside(bound); })) {
      share = if_conditional;
      continue;
    }
    Value* trips = builder.trip_count(around.low(), around.high(), around.step());
    const bool counts = around.node == loop || around.kind() == LoopKind::Annotated;
    iterations = builder.mul(iterations, builder.min(trips, builder.i64(counts ? INT32_MAX : 1)));
    iterations = builder.min(iterations, builder.i64(INT32_MAX));
  }
  if (share == 0) return false;
  Value* last_with_room =
      builder.convert(builder.add(builder.op(Op::Div, {iterations, builder.i64(share)}), -1), Type::I32);
  return context_.speculation.compares(Op::Lt, update.store()->operand(1), last_with_room, update.store());
}

void UpdateProtection::adopt(const Plan& plan) {
  plans_.emplace(plan.update->load, plan);
  plans_.emplace(plan.update->store(), plan);
}

std::optional<Objection> UpdateProtection::plan_retry(const Update& update, const Influence& old) {
  const Node* store = update.store();
  if (const Node* companion = companion_of(update, old))
    return shared_element(store, "and " + array_name(*companion) + " has to change with it");
  const bool is_tested = old.affects(store) && only_chooses(store->operand(2), update.load->result(), old);
  // All but one of a crowd would have to try again, each time.
  if (!is_tested && is_crowded(update, kIterationsOfACrowd))
    return shared_element(store, "and are too many to take turns; +=, min, max and the bitwise operators need none");
  adopt({&update, Method::Retry});
  return std::nullopt;
}

std::optional<Objection> UpdateProtection::plan(const Update& update) {
  const Influence old(*nest_.root(), update.load->results());
  if (only_marks(update, old) && update.stores.size() == 1) return std::nullopt;
  if (can_retry(update)) return plan_retry(update, old);
  const auto depends = [&](const Node* store) { return old.affects(store); };
  if (std::ranges::none_of(update.stores, depends)) return std::nullopt;
  if (update.is_apart() && size_of(update.load->operand(0)->buffer.element) < 4)
    return shared_element(update.store(), "which is too narrow for atomics; make it an array of ints");
  if (!update.is_apart() && !is_scattered(update.store()) && is_exchange(update)) return std::nullopt;
  return shared_element(update.store(),
                        "while they touch others; finish the update of one element before reading the next");
}

/// A search for a free place in a table has to see what other iterations have put there.
std::optional<Objection> UpdateProtection::check_probing() const {
  for (const std::vector<Node*>& accesses : nest_.arrays()) {
    Values probes;
    for (const Node* load : accesses) {
      if (load->op == Op::Load && !protects(load) && data_.reaches(load->operand(1))) probes.push_back(load->result());
    }
    const Influence found(*nest_.root(), probes);
    for (const Node* store : accesses) {
      if (contended_.contains(store) && !protects(store) && found.reaches(store->operand(1)) && is_scattered(store))
        return Objection{store,
                         "where an iteration writes in " + array_name(*store) + " depends on what others write there"};
    }
  }
  return std::nullopt;
}

std::optional<Objection> UpdateProtection::plan() {
  for (const auto& [load, store] : updates_.torn) {
    if (is_scattered(store)) return shared_element(store, "and read it far from where they write it");
  }
  std::vector<const Update*> others;
  for (const Update& update : updates_.found) {
    if (is_overwritten(update, updates_, contended_, *nest_.root()) || is_butterfly(update)) continue;
    const std::optional<AtomicForm> form = atomic_form(update);
    if (form && (!form->rounds_differently || context_.options.fast_math ||
                 (form->combiner == Op::Add && is_crowded(update, 0)))) {
      adopt({&update, Method::Atomic, form});
    } else if (form && form->combiner == Op::Add) {
      adopt({&update, Method::SwapOrAdd, form});
    } else {
      others.push_back(&update);
    }
  }
  for (const Update* update : others) {
    if (std::optional<Objection> objection = plan(*update)) return objection;
  }
  return contended_.empty() ? std::nullopt : check_probing();
}

bool UpdateProtection::commute(const Node* a, const Node* b) const {
  if (!protects(a) || !protects(b)) return false;
  const std::optional<AtomicForm>& first = plans_.at(a).form;
  const std::optional<AtomicForm>& second = plans_.at(b).form;
  if (!first || !second || first->combiner != second->combiner || first->is_observed || second->is_observed)
    return false;
  const BufferInfo& buffer = a->operand(0)->buffer;
  const bool rounds = is_float(type_of(buffer.element)) && (first->combiner == Op::Add || first->combiner == Op::Mul);
  return !rounds || buffer.reduce || context_.options.fast_math;
}

void UpdateProtection::apply() {
  std::vector<Plan> chosen;
  std::vector<const Update*> retried;
  for (const Update& update : updates_.found) {
    if (!protects(update.load)) continue;
    context_.applied(update.store(), "the update is atomic, since iterations may share its element");
    if (chosen.emplace_back(plans_.at(update.load)).method == Method::Retry) retried.push_back(&update);
  }
  // A rehearsal leaves out other stores, but could not do without an atomic's result.
  retry_until_whole(*nest_.root(), retried);
  for (const Plan& plan : chosen) {
    if (plan.method == Method::Atomic) make_atomic(*plan.update, *plan.form);
    if (plan.method == Method::SwapOrAdd) swap_or_add(*plan.update);
  }
}

}  // namespace landspout::ir
