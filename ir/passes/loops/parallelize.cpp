#include "ir/passes/loops/parallelize.h"

#include <algorithm>
#include <utility>

#include "ir/clone.h"
#include "ir/passes/loops/phases.h"
#include "ir/passes/loops/protect_updates.h"
#include "ir/passes/loops/wavefront.h"
#include "ir/passes/scalar/simplify.h"
#include "ir/transform/overlap_test.h"
#include "ir/transform/rewrite.h"
#include "ir/transform/scan.h"

namespace landspout::ir {
namespace {

using Kind = Dependence::Kind;

constexpr int kMostNormalizations = 16;

bool is_annotated(const Node* node) { return node->attributes.loop == LoopKind::Annotated; }

bool has_parallelism(const Node* node) { return is_parallel_for(node) || node->attributes.role == Role::Accumulating; }

bool is_within_scan(const Node* node) {
  return node->owner() != nullptr &&
         (node->owner()->attributes.role == Role::Accumulating || is_within_scan(node->owner()));
}

/// The pairs of accesses that are not independent. Atomics order themselves, but not plain accesses.
struct Meetings {
  struct Pair {
    Node* store;
    Node* other;
    Dependence dependence;
  };
  std::vector<Pair> certain;
  std::vector<Pair> conditional;
  std::vector<Pair> unknown;
  std::unordered_set<const Node*> contended;  ///< Stores whose element another iteration may write.

  Meetings(LoopNest& nest, Value* except) {
    for (const std::vector<Node*>& accesses : nest.arrays()) {
      for (size_t i = 0; i < accesses.size(); ++i) {
        const bool is_store = accesses[i]->op == Op::Store;
        if (is_store) compare(nest, accesses[i], accesses[i], except);
        for (size_t j = 0; j < accesses.size() && accesses[i]->op != Op::Load; ++j) {
          const Node* other = accesses[j];
          if (is_store ? other->op != Op::Store || j > i : other->op == Op::Load && !other->attributes.ordered)
            compare(nest, accesses[i], accesses[j], except);
        }
      }
    }
  }

 private:
  void compare(LoopNest& nest, Node* store, Node* other, Value* except) {
    // With a subscript that is all data nothing can be decided, so only new stores among its partners are of interest.
    if (scattered_.contains(store) && (other->op != Op::Store || contended.contains(other))) return;
    const ForLoop loop{nest.root()};
    const Dependence dependence = nest.dependence(store, other, {loop, loop, except});
    if (dependence.kind == Kind::Independent) return;
    if (dependence.kind == Kind::Unknown && store == other && nest.is_all_data(store)) scattered_.insert(store);
    if (dependence.kind != Kind::Conditional && other->op != Op::Load) contended.insert({store, other});
    const bool store_alike =
        other->op == Op::Store && other->operand(2) == store->operand(2) && nest.is_invariant(store->operand(2));
    if (store_alike) return;
    (dependence.kind == Kind::Carried   ? certain
     : dependence.kind == Kind::Unknown ? unknown
                                        : conditional)
        .emplace_back(store, other, dependence);
  }

  std::unordered_set<const Node*> scattered_;
};

Objection object_to(const Meetings::Pair& pair) {
  const Node* store = pair.store;
  const std::string array = array_name(*store);
  if (pair.other->op != Op::Store)
    return {store, "an iteration uses an element of " + array +
                       " that another one writes; if you meant the old value, write to a second array"};
  const Node* operation = store->operand(2)->node;
  const bool sums = is_float(store->operand(2)->type) && operation != nullptr &&
                    (operation->op == Op::Add || operation->op == Op::Sub);
  return {store,
          "several iterations write one element of " + array + "; " +
              (sums ? "if they only add to it, @Reduce on that parameter allows any order" : "give each its own")};
}

class Decision {
 public:
  Decision(Node* loop, PassContext& context) : loop_{loop}, context_(context) {}

  /// Returns why it stays in order, if it does.
  std::optional<Objection> make() {
    Node* node = loop_.node;
    if (node->op == Op::Loop)
      return Objection{node,
                       "its index does not step evenly towards a bound that stays fixed; count with an int that only "
                       "the loop's head changes"};
    if (escapes(*node) || loop_.body().last()->op != Op::Yield)
      return Objection{node, "a break or return leaves it early; set a flag instead, and test it after the loop"};
    for (int round = 0;; ++round) {
      const Accumulations accumulations = find_accumulations(loop_, context_.options.fast_math);
      const std::optional<std::vector<Op>> combiners = accumulations.combiners();
      if (accumulations.obstacle) return carries(*accumulations.obstacle);
      LoopNest nest(loop_, context_.speculation);
      Meetings meetings(nest, nullptr);
      UpdateProtection updates(nest, meetings.contended, context_);
      if (round < kMostNormalizations && updates.normalize()) {
        simplify(node->function());
        context_.speculation.forget();
        if (node->parent() == nullptr) return std::nullopt;
        continue;
      }
      if (std::optional<Objection> objection = examine(nest, meetings, updates)) return objection;
      updates.apply();
      if (!combiners && (pivot_ != nullptr || !can_scan(loop_, accumulations))) {
        if (ordered_copy_ != nullptr) std::exchange(ordered_copy_, nullptr)->erase();
        return carries(0);
      }
      commit(combiners);
      return std::nullopt;
    }
  }

  /// The copy for when the test before the loop fails, or null.
  Node* ordered_copy() const { return ordered_copy_; }

 private:
  Objection carries(size_t position) const {
    const Value* next = loop_.body().last()->operand(position);
    const bool needs_permission = find_accumulations(loop_, true).combiners().has_value();
    const std::string& name = loop_.carried(position)->name;
    const std::string variable = name.empty() ? "a variable" : "'" + name + "'";
    return {next->node != nullptr && next->node->position ? next->node : loop_.node,
            needs_permission ? "the order of a float sum or product changes its rounding; @Reduce on " +
                                   (name.empty() ? "the result" : variable) + " allows that"
                             : "each iteration needs what the previous one left in " + variable +
                                   "; work it out from the index, or move @Parallel to a loop around this one"};
  }

  static const Meetings::Pair* first_conflict(const Meetings& meetings, const UpdateProtection& updates) {
    const auto conflicts = [&](const Meetings::Pair& pair) {
      // An index such as a hash of `i` is as good as one from data.
      const bool is_scattered =
          !pair.dependence.is_linear && updates.protects(pair.store) && updates.protects(pair.other);
      return !is_scattered && !updates.commute(pair.store, pair.other);
    };
    const auto found = std::ranges::find_if(meetings.certain, conflicts);
    return found != meetings.certain.end() ? &*found : nullptr;
  }

  std::optional<Objection> examine(LoopNest& nest, Meetings& meetings, UpdateProtection& updates) {
    if (std::optional<Objection> objection = updates.plan()) return objection;
    if (const Meetings::Pair* conflict = first_conflict(meetings, updates)) {
      pivot_ = find_pivot(nest, conflict->store, conflict->other);
      if (pivot_ == nullptr) return object_to(*conflict);
      Meetings others(nest, pivot_);
      if (first_conflict(others, updates) != nullptr || !others.conditional.empty()) return object_to(*conflict);
      meetings.conditional.clear();
    }
    std::erase_if(meetings.conditional,
                  [&](const Meetings::Pair& pair) { return updates.commute(pair.store, pair.other); });
    if (std::optional<Objection> objection = prepare_test(nest, meetings)) return objection;
    for (const Meetings::Pair& pair : meetings.unknown) {
      if (!updates.protects(pair.store))
        context_.declined(pair.store, "iterations are trusted not to meet in " + array_name(*pair.store) +
                                          ": its indices do not show it");
    }
    if (is_apart_ != nullptr) {
      Builder builder(loop_.node);
      ordered_copy_ = Cloner().clone(builder, *loop_.node);
      ordered_copy_->attributes.loop = LoopKind::Sequential;
    }
    return std::nullopt;
  }

  std::optional<Objection> prepare_test(LoopNest& nest, Meetings& meetings) {
    if (meetings.conditional.empty()) return std::nullopt;
    AccessPairs untested;
    for (const Meetings::Pair& pair : meetings.conditional) untested.emplace_back(pair.store, pair.other);
    // Within a kernel there is nothing to choose between.
    if (!runs_on_device(loop_.node)) is_apart_ = test_for_overlap(nest, untested);
    for (const Meetings::Pair& pair : meetings.conditional) {
      if (std::ranges::count(untested, std::pair(pair.store, pair.other)) == 0) continue;
      if (!pair.dependence.is_likely_independent || runs_on_device(loop_.node)) return object_to(pair);
      meetings.unknown.push_back(pair);
    }
    if (is_apart_->is_constant(1)) is_apart_ = nullptr;
    return std::nullopt;
  }

  void choose_by_test() {
    context_.applied(loop_.node, "a test before the loop shows whether its iterations meet; if so, it runs in order");
    const Values results = loop_.node->results();
    Builder builder(loop_.node);
    if (results.empty() && !has_loop(loop_.body()) && context_.device.has_work_groups) {
      // Each work-item looks at the outcome, so that the host does not have to wait for it.
      builder.if_then(builder.negate(is_apart_), [&] { builder.insert(ordered_copy_); });
      const std::vector<Node*> body = loop_.body().nodes();
      builder.move_before(body.front());
      return builder.if_then(is_apart_, [&] {
        for (Node* node : std::span(body).first(body.size() - 1)) builder.insert(node);
      });
    }
    const Values chosen = builder.if_else(
        is_apart_, [&] { return builder.insert(loop_.node), results; },
        [&] { return builder.insert(ordered_copy_), ordered_copy_->results(); });
    for (Value* result : results)
      replace_uses_if(result, chosen[result->index], [&](const Node* user) { return user != loop_.node->next(); });
  }

  void commit(const std::optional<std::vector<Op>>& combiners) {
    Attributes& attributes = loop_.node->attributes;
    if (combiners) {
      context_.applied(loop_.node, combiners->empty() ? "the loop is parallel" : "the loop is a parallel reduction");
      attributes.loop = LoopKind::Parallel;
      attributes.combiners = *combiners;
    } else {
      attributes.role = Role::Accumulating;
    }
    if (is_apart_ != nullptr) choose_by_test();
    if (pivot_ != nullptr) {
      context_.applied(loop_.node, "the others depend on one iteration, so it runs between those before and after it");
      run_in_phases(loop_, pivot_, context_.speculation);
    }
    context_.speculation.forget();
  }

  ForLoop loop_;
  PassContext& context_;
  Value* pivot_ = nullptr;
  Value* is_apart_ = nullptr;
  Node* ordered_copy_ = nullptr;
};

class Decisions {
 public:
  explicit Decisions(PassContext& context) : context_(context) {}

  void make_within(const std::vector<Node*>& loops) {
    for (Node* loop : loops) {
      if (loop->parent() == nullptr || !is_annotated(loop)) continue;
      const bool is_in_parallel = runs_on_device(loop) || is_within_scan(loop);
      Decision decision(loop, context_);
      const std::optional<Objection> objection = enclosing(loop, Op::Grid) == nullptr ? decision.make() : std::nullopt;
      if (loop->parent() == nullptr) continue;
      if (is_annotated(loop)) loop->attributes.loop = LoopKind::Sequential;
      const size_t mark = objections_.size();
      if (objection)
        objections_.push_back({Remark::Kind::Declined, std::string(context_.pass),
                               "a @Parallel loop runs in order: " + objection->reason, objection->at->position});
      // Normalizing may have copied the loops within.
      make_within(collect_if(*loop, is_annotated));
      if (Node* copy = decision.ordered_copy()) make_within(collect_if(*copy, is_annotated));
      if (objection && !is_in_parallel && loop->parent() != nullptr) warn_if_serial(loop, mark);
    }
  }

  void report() { std::ranges::move(objections_, std::back_inserter(context_.program.remarks)); }

 private:
  /// The outermost loop that repeats speaks for the nest.
  void warn_if_serial(Node* loop, size_t objection) {
    Builder builder(loop);
    const bool runs_once =
        loop->op == Op::For && context_.speculation.is_at_most(
                                   builder.trip_count(loop->operand(0), loop->operand(1), loop->operand(2)), 1, loop);
    if (runs_once || any_within(*loop, has_parallelism)) return;
    if (loop->op == Op::For && run_as_wavefront({loop}, context_)) return objections_.resize(objection);
    for (size_t i = objection; i < objections_.size(); ++i)
      objections_[i].kind = i == objection ? Remark::Kind::Warning : Remark::Kind::Declined;
  }

  PassContext& context_;
  std::vector<Remark> objections_;
};

}  // namespace

bool parallelize(Function& function, PassContext& context) {
  const std::vector<Node*> loops = collect_if(function.body(), is_annotated);
  Decisions decisions(context);
  decisions.make_within(loops);
  decisions.report();
  return !loops.empty();
}

}  // namespace landspout::ir
