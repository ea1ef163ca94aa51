// A scan of the lengths gives each row its place in the group's list. The group then takes a round of entries at a
// time. Each work-item finds the row of each of its entries by bisection, unless the rows also follow each other in
// memory and an entry needs nothing of its row. It leaves their terms in local memory, where the row's owner folds
// them.
//
// If the loop writes nothing, a failed check only sends the group to the plain loop, which then fails as Java does.
#include "ir/passes/gpu/joined_rows.h"

#include <algorithm>

#include "ir/analysis/cost.h"
#include "ir/fold.h"
#include "ir/passes/gpu/group_reduction.h"
#include "ir/passes/gpu/group_scan.h"
#include "ir/transform/jam.h"

namespace landspout::ir {
namespace {

/// Rows up to this length lie so close that the plain loop finds its neighbours' lines in the cache.
constexpr int kLongestPlainRow = 4;
/// Large rounds serve a fold, which stops the group between two barriers.
constexpr int kMostCopies = 16;
constexpr int kCopiesWithoutFold = 4;
constexpr int kMostTermBytes = 64;
constexpr int kMostRoundNodes = 512;
/// A long row is folded in blocks whose loads are in flight together, so that only the fold's own latency is left.
constexpr int kFoldBlock = 64;
constexpr int kMostBlockNodes = 256;
constexpr int kFoldUnroll = 4;
/// After each warp's worth of terms, so that rows of even lengths start in different banks.
constexpr int kPadding = 4;

enum Flag : uint8_t { kScattered, kFailed, kFlagCount };

constexpr int padded(int column) { return column + column / kWarp * kPadding; }

/// What any work-item can compute for an entry.
std::vector<Node*> terms_of(const RowLoop& row) {
  if (!row.combiners) return row.terms;
  std::vector<Node*> nodes = row.loop.body().nodes();
  nodes.pop_back();
  return nodes;
}

const Values& staged_of(const RowLoop& row) { return row.combiners ? row.loop.body().last()->operands() : row.staged; }

bool can_retry(const RowLoop& row) {
  return effects_of(*row.loop.node).writes.empty() &&
         std::ranges::all_of(collect(*row.loop.node, Op::Guard),
                             [&](const Node* guard) { return guard->owner() == row.loop.node; });
}

/// The values from before the loop that the terms use, and that pass `test`.
Values needs_of(const RowLoop& row, const std::function<bool(const Value*)>& test) {
  Values inputs = staged_of(row);
  const bool retries = can_retry(row);
  for (const Node* node : terms_of(row)) {
    const Values own = retries && node->op == Op::Guard ? Values{node->operand(0)} : inputs_of(*node);
    inputs.insert(inputs.end(), own.begin(), own.end());
  }
  Values needs;
  for (Value* value : inputs) {
    const bool is_scalar = !value->is_constant() && value->type != Type::Buffer;
    if (is_scalar && !row.loop.node->defines_inside(value) && test(value) && std::ranges::count(needs, value) == 0)
      needs.push_back(value);
  }
  return needs;
}

class JoinedRows {
 public:
  JoinedRows(const RowLoop& row, Grid grid, int copies, const DeviceTraits& device)
      : row_(row),
        loop_(row.loop),
        device_(device),
        builder_(row.loop.node),
        items_(grid.items_per_group()),
        copies_(copies),
        item_(grid.local_id(0)),
        retries_(can_retry(row)) {
    const Variance variance(*grid.node, {item_});
    needs_ = needs_of(row, [&](const Value* value) { return variance.of(value) != 0; });
    const Node* around = enclosing(loop_.node, Op::For);
    repeats_ = (around != nullptr && grid.node->contains(around)) || enclosing(loop_.node, Op::Loop) != nullptr;
    for (size_t i = 0; row.combiners && i < loop_.carried_count(); ++i) {
      const Type type = loop_.initial(i)->type;
      identities_.push_back(builder_.constant(type, identity_of(row.combiners->at(i), type)));
    }
  }

  void build() {
    allocate();
    if (repeats_) barrier();
    builder_.if_then(builder_.lt(item_, builder_.i32(kFlagCount)),
                     [&] { builder_.store(flags_, item_, builder_.i32(0)); });
    Value* length = builder_.trip_count(loop_.low(), loop_.high(), loop_.step());
    length_ = builder_.convert(length, Type::I32);
    const GroupScan scan = scan_group(builder_, device_, items_, item_, {Op::Add, Op::Max}, {length, length_});
    start_ = builder_.convert(scan.before[0], Type::I32);
    total_ = builder_.convert(scan.totals[0], Type::I32);
    longest_ = scan.totals[1];
    Value* gains = builder_.both(builder_.lt(builder_.i32(kLongestPlainRow), longest_),
                                 builder_.le(scan.totals[0], builder_.i64(Nest::kMaxNarrowCount)));
    const Values outcome = builder_.if_else(gains, [&] { return share(); }, [&] { return undone(); });
    loop_.node->set_operand(1, builder_.select(outcome.back(), loop_.low(), loop_.high()));
    for (size_t i = 0; i < loop_.carried_count(); ++i) loop_.node->set_operand(ForLoop::kFirstInitial + i, outcome[i]);
  }

 private:
  int round() const { return items_ * copies_; }
  void barrier() { builder_.node(Op::Barrier); }
  Value* local(Element element, int count) { return builder_.alloc(element, Space::Local, builder_.i32(count)); }

  void allocate() {
    flags_ = local(Element::I32, kFlagCount);
    starts_ = local(Element::I32, items_);
    shifts_ = local(Element::I32, items_);
    for (const Value* value : needs_) need_cells_.push_back(local(cell_of(value->type), items_));
    for (const Value* value : staged_of(row_)) tiles_.push_back(local(cell_of(value->type), padded(round())));
  }

  void raise_if(Value* condition, Flag flag) {
    builder_.if_then(condition, [&] { builder_.atomic(Op::Or, flags_, builder_.i32(flag), builder_.i32(1)); });
  }
  Value* is_raised(Flag flag) { return from_cell(builder_, builder_.load(flags_, builder_.i32(flag)), Type::Bool); }

  /// What the plain loop starts from, and whether it has nothing left to do.
  Values outcome(Values carried, bool is_done) {
    carried.push_back(builder_.boolean(is_done));
    return carried;
  }
  Values undone() { return outcome(loop_.initials(), false); }

  Values share() {
    publish_row();
    Node* block = builder_.node(Op::Block);
    for (const Value* value : undone()) block->add_result(value->type);
    builder_.fill(block->add_region(), [&] {
      const ForLoop rounds =
          builder_.for_loop(builder_.i32(0), total_, builder_.i32(round()), loop_.initials(),
                            [&](Value* first, const Values& carried) { return take_round(first, carried, block); });
      rounds.node->attributes.unroll = 1;
      if (tiles_.empty()) meet(block);  // The owner may go on to use what the others wrote.
      return outcome(rounds.node->results(), true);
    });
    return block->results();
  }

  void publish_row() {
    shift_ = builder_.sub(loop_.low(), start_);
    builder_.store(starts_, item_, start_);
    builder_.store(shifts_, item_, shift_);
    for (size_t i = 0; i < needs_.size(); ++i) builder_.store(need_cells_[i], item_, to_cell(builder_, needs_[i]));
    barrier();
    is_scattered_ = builder_.boolean(true);
    first_shift_ = builder_.load(shifts_, builder_.i32(0));
    if (!needs_.empty()) return;
    raise_if(builder_.both(builder_.lt(builder_.i32(0), length_), builder_.op(Op::Ne, {shift_, first_shift_})),
             kScattered);
    barrier();
    is_scattered_ = is_raised(kScattered);
  }

  void meet(Node* block) {
    barrier();
    if (retries_ && contains(*loop_.node, Op::Guard))
      builder_.if_then(is_raised(kFailed), [&] { builder_.break_to(block, undone()); });
  }

  /// The last row that starts at or before each place.
  Values rows_at(const Values& places) {
    Values rows(places.size(), builder_.i32(0));
    for (int step = items_ / 2; step > 0; step /= 2) {
      for (size_t i = 0; i < places.size(); ++i) {
        Value* next = builder_.add(rows[i], step);
        rows[i] = builder_.select(builder_.le(builder_.load(starts_, next), places[i]), next, rows[i]);
      }
    }
    return rows;
  }

  void bind_entries(Jam& jam, const Values& places) {
    const auto look_up = [&] {
      Values found;
      for (Value* row : rows_at(places)) {
        found.push_back(builder_.load(shifts_, row));
        for (Value* cells : need_cells_) found.push_back(builder_.load(cells, row));
      }
      return found;
    };
    const Values found = needs_.empty()
                             ? builder_.if_else(is_scattered_, look_up, [&] { return Values(copies_, first_shift_); })
                             : look_up();
    auto next = found.begin();
    for (int copy = 0; copy < copies_; ++copy) {
      jam.map(copy, loop_.index(), builder_.add(places[copy], *next++));
      for (const Value* value : needs_) jam.map(copy, value, from_cell(builder_, *next++, value->type));
    }
  }

  /// Leaves `block` if the guard fails for any of the work-item's entries. The terms then do not matter. Handing on
  /// what has been loaded keeps a compiler from delaying those loads until after the test.
  void give_up_unless(Jam& jam, const Node& guard, Node* block) {
    Value* all_pass = builder_.boolean(true);
    for (Value* passes : jam.lookup_each({guard.operand(0)})) all_pass = builder_.both(all_pass, passes);
    Values terms = zeros_like(builder_, staged_of(row_));
    for (const Node* node = loop_.body().first(); node != &guard; node = node->next()) {
      const bool is_loaded = node->op == Op::Load && jam.lookup(0, node->result()) != node->result();
      for (Value*& term : terms) term = is_loaded && term->type == node->result()->type ? node->result() : term;
    }
    builder_.if_then(builder_.negate(all_pass), [&] {
      raise_if(builder_.boolean(true), kFailed);
      builder_.break_to(block, jam.lookup_each(terms));
    });
  }

  /// The staged values of each of the work-item's entries. Places beyond the list repeat the reads of its last entry,
  /// since loads that each have a condition are not issued together.
  std::vector<Values> compute_terms(Value* first) {
    Values wanted;
    Values places;
    for (int copy = 0; copy < copies_; ++copy) {
      wanted.push_back(builder_.add(builder_.add(first, item_), copy * items_));
      places.push_back(builder_.min(wanted.back(), builder_.add(total_, -1)));
    }
    Jam jam(builder_, copies_);
    bind_entries(jam, places);
    for (size_t i = 0; i < identities_.size(); ++i) jam.map_all(loop_.carried(i), identities_[i]);
    Node* block = builder_.node(Op::Block);
    std::vector<Values> terms(copies_);
    for (Values& own : terms) {
      for (const Value* value : staged_of(row_)) own.push_back(block->add_result(value->type));
    }
    const Effects whole = effects_of(*loop_.node);
    builder_.fill(block->add_region(), [&] {
      for (Node* node : terms_of(row_)) {
        const Effects own = effects_of(*node);
        for (int copy = 0; copy < copies_ && !commutes(own, whole); ++copy)
          jam.restrict(copy, builder_.lt(wanted[copy], total_));
        if (retries_ && node->op == Op::Guard) {
          give_up_unless(jam, *node, block);
        } else {
          jam.emit(*node);
        }
      }
      return jam.lookup_each(staged_of(row_));
    });
    return terms;
  }

  Value* cell_at(Value* column) {
    return builder_.add(column, builder_.mul(builder_.op(Op::UDiv, {column, builder_.i32(kWarp)}), kPadding));
  }

  Values combine_all(std::vector<Values> parts) {
    for (size_t half = parts.size() / 2; half > 0; half /= 2) {
      for (size_t i = 0; i < half; ++i) parts[i] = combine(builder_, *row_.combiners, parts[i], parts[i + half]);
    }
    return parts[0];
  }

  Value* lies_in_one_row(Value* first) {
    const auto compare = [&] {
      const Values rows = rows_at({first, builder_.add(first, round() - 1)});
      return Values{builder_.both(builder_.eq(rows[0], rows[1]), builder_.le(builder_.add(first, round()), total_))};
    };
    return builder_.if_else(builder_.le(builder_.i32(round()), longest_), compare,
                            [&] { return Values{builder_.boolean(false)}; })[0];
  }

  Values take_round(Value* first, const Values& carried, Node* block) {
    std::vector<Values> terms = compute_terms(first);
    if (tiles_.empty()) return {};
    Value* columns = builder_.i32(round());
    if (row_.combiners) {
      // Within one row, each work-item hands on one term for all of its own.
      Value* is_one_row = lies_in_one_row(first);
      const Values combined = combine_all(terms);
      for (size_t i = 0; i < tiles_.size(); ++i) terms[0][i] = builder_.select(is_one_row, combined[i], terms[0][i]);
      columns = builder_.select(is_one_row, builder_.i32(items_), columns);
    }
    meet(block);  // Only now, so that the terms are fetched while a long row's owner still folds the last ones.
    for (int copy = 0; copy < copies_; ++copy) {
      Value* cell = builder_.add(cell_at(item_), padded(copy * items_));
      for (size_t i = 0; i < tiles_.size(); ++i) builder_.store(tiles_[i], cell, to_cell(builder_, terms[copy][i]));
    }
    barrier();
    Value* offset = builder_.sub(start_, first);
    return fold(first, builder_.max(offset, builder_.i32(0)), builder_.min(builder_.add(offset, length_), columns),
                carried);
  }

  Values load_terms(Value* cell) {
    Values terms;
    for (size_t i = 0; i < tiles_.size(); ++i)
      terms.push_back(from_cell(builder_, builder_.load(tiles_[i], cell), staged_of(row_)[i]->type));
    return terms;
  }

  Values fold_step(Value* place, const Values& terms, const Values& carried) {
    return row_.combiners ? combine(builder_, *row_.combiners, carried, terms)
                          : row_.fold_step(builder_, builder_.add(place, shift_), terms, carried);
  }

  Values fold_singly(Value* first, Value* low, Value* high, const Values& carried) {
    const ForLoop loop =
        builder_.for_loop(low, high, builder_.i32(1), carried, [&](Value* column, const Values& values) {
          return fold_step(builder_.add(first, column), load_terms(cell_at(column)), values);
        });
    loop.node->attributes.unroll = kFoldUnroll;
    return loop.node->results();
  }

  Values fold_blocks(Value* first, Value* low, Value* high, int block, const Values& carried) {
    const ForLoop loop = builder_.for_loop(low, high, builder_.i32(1), carried, [&](Value* number, Values values) {
      std::vector<Values> terms;
      for (int i = 0; i < block; ++i)
        terms.push_back(load_terms(builder_.add(builder_.mul(number, padded(block)), padded(i))));
      if (row_.combiners) terms = {combine_all(terms)};
      Value* place = builder_.add(first, builder_.mul(number, block));
      for (int i = 0; i < std::ssize(terms); ++i) values = fold_step(builder_.add(place, i), terms[i], values);
      return values;
    });
    loop.node->attributes.unroll = 1;
    return loop.node->results();
  }

  /// Of the columns from `low` to `high`, in the round that begins at `first`.
  Values fold(Value* first, Value* low, Value* high, const Values& carried) {
    const int block =
        row_.combiners || tiles_.size() > 1 || bit_width(staged_of(row_)[0]->type) > 32 ? kWarp : kFoldBlock;
    const bool is_light = std::ranges::none_of(row_.fold, [](const Node* node) { return has_loop(*node); }) &&
                          block * std::ssize(row_.fold) <= kMostBlockNodes;
    if (!is_light) return fold_singly(first, low, high, carried);
    Value* first_block = builder_.divide_rounding_up(low, builder_.i32(block));
    Value* end_block = builder_.op(Op::UDiv, {builder_.max(high, low), builder_.i32(block)});
    Value* has_blocks = builder_.lt(first_block, end_block);
    Values head = fold_singly(first, low, builder_.select(has_blocks, builder_.mul(first_block, block), high), carried);
    const auto fold_rest = [&] {
      return fold_singly(first, builder_.mul(end_block, block), high,
                         fold_blocks(first, first_block, end_block, block, head));
    };
    return builder_.if_else(has_blocks, fold_rest, [&] { return head; });
  }

  const RowLoop& row_;
  ForLoop loop_;
  const DeviceTraits& device_;
  Builder builder_;
  int items_;
  int copies_;
  Value* item_;
  bool retries_;
  bool repeats_;
  Values needs_;  // What the terms use of their row.
  Values identities_;

  // Of the work-item's own row. An entry's place in the list, plus its row's shift, is its index in the loop.
  Value* length_ = nullptr;
  Value* start_ = nullptr;
  Value* shift_ = nullptr;
  // Of the group.
  Value* total_ = nullptr;
  Value* longest_ = nullptr;
  Value* first_shift_ = nullptr;
  Value* is_scattered_ = nullptr;
  // In local memory.
  Value* flags_ = nullptr;
  Value* starts_ = nullptr;
  Value* shifts_ = nullptr;
  Values need_cells_;
  Values tiles_;
};

int bytes_of(const Values& values) {
  int bytes = 0;
  for (const Value* value : values) bytes += size_of(cell_of(value->type));
  return bytes;
}

}  // namespace

int entries_at_a_time(const RowLoop& row, Grid grid, int bytes, const DeviceTraits& device) {
  const int items = grid.items_per_group();
  const Values needs = needs_of(row, [&](const Value* value) { return grid.node->defines_inside(value); });
  bytes -= (bytes_of(needs) + 2 * size_of(Element::I32)) * items + 2 * scan_bytes(device, items, Type::I64);
  const int term_bytes = bytes_of(staged_of(row));
  int copies = has_loop(row.loop.body()) ? 1 : term_bytes == 0 ? kCopiesWithoutFold : kMostCopies;
  while (copies > 1 && (copies * cost_of(*row.loop.node) > kMostRoundNodes || copies * term_bytes > kMostTermBytes))
    copies /= 2;
  while (copies > 0 && padded(items * copies) * term_bytes > bytes) copies /= 2;
  return copies;
}

void join_rows(const RowLoop& row, Grid grid, int copies, const DeviceTraits& device) {
  JoinedRows(row, grid, copies, device).build();
}

}  // namespace landspout::ir
