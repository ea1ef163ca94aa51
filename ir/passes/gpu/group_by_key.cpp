#include "ir/passes/gpu/group_by_key.h"

#include <algorithm>
#include <bit>
#include <ranges>

#include "ir/analysis/congruence.h"
#include "ir/analysis/keyed_updates.h"
#include "ir/clone.h"
#include "ir/passes/gpu/radix_sort.h"
#include "ir/passes/gpu/row_loop.h"
#include "ir/passes/loops/discover_parallelism.h"
#include "ir/passes/scalar/hoist_invariants.h"
#include "ir/transform/promote.h"
#include "ir/transform/rewrite.h"

namespace landspout::ir {
namespace {

using Nodes = std::vector<Node*>;
using Place = KeyedUpdates::Place;
using Family = KeyedUpdates::Family;

/// A CPU core is done with fewer iterations before a sort is, or with fewer still that have inner loops.
constexpr int64_t kFewestIterations = 1 << 16;
constexpr int64_t kFewestHeavyIterations = 1 << 12;
constexpr int64_t kMostIterations = kMostTableBytes / sizeof(int64_t);
constexpr int64_t kMostKeys = 1 << 24;
constexpr int64_t kMostElements = 1 << 28;
constexpr size_t kMostAttempts = 3;
/// Where a work-item walks its key's entries alone, so many of their loads are in flight together.
constexpr int kEntriesAtOnce = 16;

/// A copy of a loop, with the way from the original's nodes to its own.
class Copy {
 public:
  const ForLoop loop;

  Copy(Builder& builder, ForLoop original) : loop{Cloner().clone(builder, *original.node)} {
    const auto any = [](const Node*) { return true; };
    const Nodes copies = collect_if(*loop.node, any);
    for (size_t i = 0; const Node* node : collect_if(*original.node, any)) nodes_[node] = copies[i++];
  }

  Node* of(const Node* node) const { return nodes_.at(node); }
  Value* of(const Value* value) const { return of(value->node)->result(value->index); }
  Nodes of(Nodes nodes) const {
    for (Node*& node : nodes) node = of(node);
    return nodes;
  }

  /// What is loaded there must not matter.
  void drop(const Nodes& originals) const {
    for (Node* node : of(originals)) node->replace_with(zeros_like(Builder(node), node->results()));
  }

 private:
  std::unordered_map<const Node*, Node*> nodes_;
};

/// Each iteration gets an entry, with its key in the high bits and its number in the low ones. Two more keys follow
/// the real ones: for a key beyond them, and for an iteration that updates nothing.
class Grouping {
 public:
  Grouping(ForLoop loop, const KeyedUpdates& updates, Value* key, PassContext& context)
      : loop_(loop), updates_(updates), key_(key), context_(context), builder_(loop.node) {}

  /// What stands for the loop's results.
  const Values& results() const { return results_; }

  /// Leaves nothing if it fails.
  bool build_before_loop() {
    if (!count_keys()) return false;
    Node* block = builder_.node(Op::Block);
    bool holds = false;
    builder_.fill(block->add_region(), [&] { return holds = build(), Values(); });
    if (holds) {
      inline_region(block->region());
    } else {
      block->erase();
    }
    context_.speculation.forget();
    return holds;
  }

 private:
  /// Where the key's own range is not known, the arrays hold no more keys than this, unless an index overflows.
  bool count_keys() {
    Speculation& speculation = context_.speculation;
    const Node* last_check = updates_.home->last();
    const Family& first = updates_.families.front();
    const Node* access = first.places.front().accesses.front();
    is_certain_ = speculation.is_within(key_, {0, kMostKeys - 1}, last_check);
    keys_ = magnitude(is_certain_ ? key_ : access->operand(1), 1, kMostElements, is_certain_ ? last_check : access,
                      speculation);
    is_certain_ = is_certain_ && speculation.is_at_most(key_, keys_, last_check);
    if (Value* length = length_of(access->operand(0)); length != nullptr && !is_certain_)
      keys_ = std::min(keys_, magnitude(length, 1, kMostElements, loop_.node, speculation));
    int64_t widest = 1;
    for (const Family& family : updates_.families) {
      if (family.columns == nullptr) continue;
      const ForLoop columns{family.columns};
      const int64_t width = magnitude(builder_.trip_count(columns.low(), columns.high(), columns.step()), 2,
                                      kMostElements, loop_.node, speculation);
      if (&family == &first && !is_certain_) keys_ = std::max<int64_t>(keys_ / (width / 2), 1);
      widest = std::max(widest, width);
    }
    ++keys_;
    shift_ = keys_ + 1 <= INT16_MAX ? 48 : 32;
    return keys_ <= kMostKeys + 1 && keys_ * widest <= kMostElements;
  }

  Value* key_number(int64_t beyond = 0) const { return builder_.i32(static_cast<int32_t>(keys_ + beyond)); }

  Value* table(Element element, Value* count) {
    Value* buffer = builder_.alloc(element, Space::Global, count);
    buffer->node->attributes.role = Role::Table;
    return buffer;
  }

  static ForLoop parallel(ForLoop loop) {
    loop.node->attributes.loop = LoopKind::Parallel;
    return loop;
  }

  bool is_disjoint(ForLoop loop) {
    context_.speculation.forget();
    return has_disjoint_iterations(loop, context_.speculation);
  }

  bool build() {
    count_ = builder_.sub(loop_.high(), loop_.low());
    entries_ = table(Element::I64, count_);
    if (!list_entries()) return false;
    builder_.node(Op::Sort, {entries_, builder_.i32(0), count_})->attributes.sorted_bits = shift_;
    find_starts();
    bool holds = false;
    const auto by_key = [&] {
      holds = std::ranges::all_of(updates_.families, [&](const Family& family) { return fold(family); });
      return Values();
    };
    if (is_certain_) return by_key(), holds;
    builder_.if_else(builder_.eq(builder_.load(starts_, key_number()), builder_.load(starts_, key_number(1))), by_key,
                     [&] { return copy_for(updates_.accesses), Values(); });
    return holds;
  }

  /// The checks and all else that the loop does go here too.
  bool list_entries() {
    const Copy copy(builder_, loop_);
    Builder top(copy.loop.body().first());
    Value* number = top.sub(copy.loop.index(), loop_.low());
    const auto enter = [&](Builder at, Value* key) {
      Value* high = at.op(Op::Shl, {at.convert(key, Type::I64), at.i64(shift_)});
      at.store(entries_, number, at.either(high, at.convert(number, Type::I64)));
    };
    if (updates_.home != &loop_.body()) enter(top, key_number(1));
    Builder home(copy.of(updates_.home->last()));
    Value* key = copy.of(key_);
    enter(home, is_certain_ ? key : home.select(home.op(Op::ULt, {key, key_number()}), key, key_number()));
    copy.drop(updates_.accesses);
    copy.loop.node->attributes = {};
    const std::optional<std::vector<Op>> combiners = free_combiners(copy.loop);
    if (!combiners || !is_disjoint(copy.loop)) return false;
    parallel(copy.loop).node->attributes.combiners = *combiners;
    results_ = copy.loop.node->results();
    return true;
  }

  void find_starts() {
    starts_ = table(Element::I32, key_number(2));
    parallel(builder_.for_each(builder_.i32(0), key_number(2), [&](Value* key) {
      Value* least = builder_.op(Op::Shl, {builder_.convert(key, Type::I64), builder_.i64(shift_)});
      const auto halve = [&](Value* round, const Values& smaller) {
        Value* more = builder_.add(smaller[0], builder_.op(Op::UShr, {builder_.i32(kMostIterations), round}));
        Value* entry = builder_.load(entries_, builder_.add(builder_.min(more, count_), -1));
        return Values{
            builder_.select(builder_.both(builder_.le(more, count_), builder_.lt(entry, least)), more, smaller[0])};
      };
      Value* rounds = builder_.i32(std::bit_width<uint64_t>(kMostIterations));
      builder_.store(
          starts_, key,
          builder_.for_loop(builder_.i32(0), rounds, builder_.i32(1), {builder_.i32(0)}, halve).node->result());
    }));
  }

  /// A copy of the loop that has no checks, and of the accesses to arrays that it writes only these.
  Copy copy_for(const Nodes& kept) {
    Copy copy(builder_, loop_);
    copy.drop(collect_if(*loop_.node, [&](const Node* node) {
      const bool acts =
          node->op == Op::Guard || node->op == Op::Store || std::ranges::count(updates_.accesses, node) != 0;
      return acts && std::ranges::count(kept, node) == 0;
    }));
    for (size_t i = loop_.carried_count(); i-- > 0;) {
      copy.loop.carried(i)->replace_with(loop_.initial(i));
      remove_result(copy.loop.node, i);
    }
    return copy;
  }

  /// Builds the loops over the keys and columns, and returns whether they are parallel.
  bool fold(const Family& family) {
    std::vector<ForLoop> loops;
    bool is_shared = false;
    loops.push_back(builder_.for_each(builder_.i32(0), key_number(), [&](Value* key) {
      const ForLoop columns{family.columns};
      if (columns.node == nullptr) {
        is_shared = fold_row(family, {key_}, {key});
        return;
      }
      loops.push_back(builder_.for_each(columns.low(), columns.high(), [&](Value* column) {
        is_shared = fold_row(family, {key_, columns.index()}, {key, column});
      }));
    }));
    if (!is_shared || !std::ranges::all_of(loops, [&](ForLoop loop) { return is_disjoint(loop); })) return false;
    std::ranges::for_each(loops, parallel);
    return true;
  }

  /// `indices` are the key and the column that stand for the `originals`. Returns whether a group can share the row,
  /// since one key may have all the iterations.
  bool fold_row(const Family& family, const Values& originals, const Values& indices) {
    Value* first = builder_.load(starts_, indices[0]);
    Value* end = builder_.load(starts_, builder_.add(indices[0], 1));
    Value* has_entries = builder_.lt(first, end);
    const auto index_of = [&](const Place& place) {
      Value* index = (place.certain != nullptr ? place.certain : place.accesses.front())->operand(1);
      Cloner cloner;
      cloner.map(originals, indices);
      const Nodes derivation = *derivation_of(index, originals, *loop_.node, true);
      for (const Node* node : derivation) cloner.clone(builder_, *node);
      return cloner.lookup(builder_, index);
    };
    Nodes accesses;
    Values contents;
    for (const Place& place : family.places) {
      std::ranges::copy(place.accesses, std::back_inserter(accesses));
      Value* buffer = place.accesses.front()->operand(0);
      const auto nothing = [&] { return Values{builder_.constant(type_of(buffer->buffer.element), 0)}; };
      const auto load = [&] { return Values{builder_.load(buffer, index_of(place))}; };
      contents.push_back((place.certain != nullptr ? builder_.if_else(has_entries, load, nothing) : nothing())[0]);
    }
    const Copy copy = copy_for(accesses);
    walk_entries(copy, family, indices, first, end);
    for (size_t i = 0; const Place& place : family.places) {
      const Nodes own = copy.of(place.accesses);
      Value* is_written = place.certain != nullptr ? has_entries : has_stored({copy.loop.node}, own);
      Value* last = keep_in_values({copy.loop.node}, own, contents[i++]);
      builder_.if_then(is_written, [&] { builder_.store(place.accesses.front()->operand(0), index_of(place), last); });
    }
    context_.speculation.forget();
    return as_row_loop(copy.loop.node, Variance(*copy.loop.node, {}), indices.back(), context_).has_value();
  }

  void walk_entries(const Copy& copy, const Family& family, const Values& indices, Value* first, Value* end) {
    copy.loop.node->set_operands({first, end, builder_.i32(1)});
    copy.loop.node->attributes = {.unroll = kEntriesAtOnce};
    Builder top(copy.loop.body().first());
    Value* entry = top.load(entries_, copy.loop.index());
    replace_uses_if(copy.loop.index(), top.add(top.convert(entry, Type::I32), loop_.low()),
                    [&](const Node* user) { return user != entry->node; });
    copy.of(key_)->replace_with(indices[0]);
    if (family.columns == nullptr) return;
    const ForLoop columns{copy.of(family.columns)};
    columns.index()->replace_with(indices[1]);
    inline_region(columns.body());
  }

  ForLoop loop_;
  const KeyedUpdates& updates_;
  Value* key_;
  PassContext& context_;
  Builder builder_;
  int64_t keys_ = 0;
  bool is_certain_ = false;  // That no key lies beyond them.
  int shift_ = 0;            // Of the key in an entry.
  Value* count_ = nullptr;
  Value* entries_ = nullptr;
  Value* starts_ = nullptr;  // Of each key's entries, once they are sorted.
  Values results_;
};

bool is_candidate(ForLoop loop, Speculation& speculation) {
  if (loop.node->parent() == nullptr || loop.kind() != LoopKind::Sequential ||
      loop.node->attributes.role != Role::None || runs_on_device(loop.node) || loop.index()->type != Type::I32 ||
      !loop.step()->is_constant(1) || !contains(*loop.node, Op::Store))
    return false;
  const Interval trips{has_loop(loop.body()) ? kFewestHeavyIterations : kFewestIterations, kMostIterations};
  return speculation.is_within(Builder(loop.node).trip_count(loop.low(), loop.high(), loop.step()), trips, loop.node);
}

/// parallelize() has said that the loop runs in order.
void withdraw_warnings(const Node& loop, std::vector<Remark>& remarks) {
  std::erase_if(remarks, [&](const Remark& remark) {
    return remark.kind == Remark::Kind::Warning && remark.pass == "parallelize" &&
           any_within(loop, [&](const Node* node) { return node->position == remark.position; });
  });
}

/// A copy that computes each key once, and outside its inner loops. Host code keeps its loads where they are.
ForLoop draft_of(ForLoop loop, Speculation& speculation) {
  Builder builder(loop.node);
  const ForLoop draft{Cloner().clone(builder, *loop.node)};
  for (Node* inner : collect(*draft.node, Op::For)) hoist_from(inner, speculation);
  const Effects effects = effects_of(*draft.node);
  Congruence congruence(*draft.node, effects);
  std::map<std::pair<const Region*, int64_t>, Value*> firsts;
  for (Node* node : collect_if(
           *draft.node, [&](const Node* any) { return any->regions().empty() && is_repeatable(*any, effects); })) {
    const int64_t number = congruence.number_of(node->result());
    for (const Node* at = node; at != draft.node; at = at->owner()) {
      if (const auto first = firsts.find({at->parent(), number}); first != firsts.end()) {
        node->replace_with({first->second});
        break;
      }
    }
    if (node->parent() != nullptr) firsts[{node->parent(), number}] = node->result();
  }
  speculation.forget();
  return draft;
}

/// What stands for the loop's results, if its replacement has been built before it.
std::optional<Values> group(ForLoop loop, PassContext& context) {
  LoopNest nest(loop, context.speculation);
  const std::optional<KeyedUpdates> updates = find_keyed_updates(nest);
  // Atomics are faster, and discover_parallelism() gives them to loops that hold no parallel ones.
  if (!updates || (!any_within(*loop.node, is_parallel_for) && find_commuting_updates(nest, context)))
    return std::nullopt;
  for (Value* key : updates->keys | std::views::take(kMostAttempts)) {
    Grouping grouping(loop, *updates, key, context);
    if (grouping.build_before_loop()) return grouping.results();
  }
  return std::nullopt;
}

}  // namespace

bool group_by_key(Function& function, PassContext& context) {
  if (!context.device.has_work_groups || context.device.emulates_groups || !context.options.may_tabulate ||
      !can_sort_by_radix(context.device, Element::I64))
    return false;
  bool changed = false;
  for (Node* node : collect(function.body(), Op::For)) {
    if (!is_candidate({node}, context.speculation)) continue;
    const ForLoop draft = draft_of({node}, context.speculation);
    const std::optional<Values> results = group(draft, context);
    draft.node->erase();
    if (results) {
      context.applied(node, "the iterations are sorted by what they update, and each element takes its own in order");
      withdraw_warnings(*node, context.program.remarks);
      node->replace_with(*results);
    }
    context.speculation.forget();
    changed |= results.has_value();
  }
  return changed;
}

}  // namespace landspout::ir
