// The failure record. Word 0 is the number of the Grid that failed, counted from 1. Each other word has the inverted
// rank of the failing iteration above 32 inverted bits of data, so that an atomic Max on each agrees on one winner with
// no lock. Word 1 holds the number of the check, and its details follow, 64-bit ones in two words.
//
// Without 64-bit atomics, the first work-item to set word 0 writes the low halves of the others, whatever its rank.
#include "ir/passes/lower/lower_guards.h"

#include <algorithm>
#include <utility>

#include "ir/analysis/influence.h"
#include "ir/error.h"
#include "ir/evaluator.h"
#include "ir/transform/rewrite.h"
#include "ir/walk.h"

namespace landspout::ir {
namespace {

bool has(const Node& node, Op op) {
  return any_within(node, [op](const Node* inner) { return inner->op == op; });
}

bool is_in_loop(const Node* node) {
  return enclosing(node, Op::For) != nullptr || enclosing(node, Op::Loop) != nullptr;
}

Value* is_nonzero(Builder& builder, Value* value) {
  return builder.op(Op::Ne, {value, builder.constant(value->type, 0)});
}

void return_if(Builder& builder, Value* condition, const Values& results = {}) {
  builder.if_then(condition, [&] { builder.node(Op::Return, results); });
}

void append_words(Builder& builder, Value* detail, Values& words) {
  if (bit_width(detail->type) < 64) return words.push_back(builder.bitcast(to_cell(builder, detail), Type::I32));
  Value* bits = builder.bitcast(detail, Type::I64);
  words.push_back(builder.convert(bits, Type::I32));
  words.push_back(builder.convert(builder.op(Op::UShr, {bits, builder.i64(32)}), Type::I32));
}

/// The guards from `first` on that can share one branch, since nothing between them relies on their passing.
std::vector<Node*> guards_in_a_row(Node* first) {
  std::vector<Node*> guards;
  for (Node* node = first; node->op == Op::Guard || (is_pure(node->op) && !node->attributes.no_wrap);
       node = node->next()) {
    if (node->op == Op::Guard) guards.push_back(node);
  }
  return guards;
}

/// Whether the group repeats steps until memory says that all are done, which a work-item that has left never does.
bool waits_for_its_items(const Node& grid) {
  if (contains(grid, Op::Shuffle)) return false;  // A warp cannot shuffle while one of its lanes is at a barrier.
  return std::ranges::any_of(collect(grid, Op::Loop), [&](const Node* loop) {
    Values read;
    walk(*loop, [&](const Node* node) {
      if (is_access(node->op)) read.insert(read.end(), node->results().begin(), node->results().end());
    });
    return contains(*loop, Op::Barrier) && Influence(grid, read).steers(loop);
  });
}

bool must_leave_together(const Node& grid, const DeviceTraits& device) {
  return contains(grid, Op::Barrier) &&
         (!device.has_early_return || grid.attributes.role == Role::LeavesTogether || waits_for_its_items(grid));
}

class GuardLowering {
 public:
  GuardLowering(Grid grid, int number, Value* record, PassContext& context)
      : grid_(grid),
        number_(number),
        record_(record),
        context_(context),
        leaves_together_(must_leave_together(*grid.node, context.device)) {}

  void lower(bool follows_failure) {
    const bool has_guards = contains(*grid_.node, Op::Guard);
    Node* start = grid_.body().first();
    if (leaves_together_ && has_guards) {
      Builder builder(start);
      stop_ = builder.alloc(Element::I32, Space::Local, builder.i32(1));
      lower_between_barriers(grid_.body());
    }
    lower_within(*grid_.node, [](Builder& failing) { failing.node(Op::Return); });
    Builder builder(stop_ != nullptr ? stop_->node->next() : grid_.body().first());
    Value* skips = follows_failure ? failed_earlier(builder) : builder.boolean(false);
    if (stop_ != nullptr) skips = agree_on(builder, skips);
    if (follows_failure) return_if(builder, skips);
  }

 private:
  /// In a loop, a Grid cannot tell its own failure from that of its last launch, so it stops for either.
  Value* failed_earlier(Builder& builder) {
    Value* failed = builder.load(record_, builder.i32(0));
    Value* any = is_nonzero(builder, failed);
    return is_in_loop(grid_.node) ? any
                                  : builder.both(any, builder.lt(failed, builder.constant(failed->type, number_)));
  }

  /// Sets the group's flag to what its first work-item found.
  Value* agree_on(Builder& builder, Value* skips) {
    Value* zero = builder.i32(0);
    builder.if_then(builder.eq(grid_.item_in_group(builder), zero),
                    [&] { builder.store(stop_, zero, to_cell(builder, skips)); });
    return read_flag(builder);
  }

  Value* read_flag(Builder& builder) {
    builder.node(Op::Barrier);
    Value* flag = builder.load(stop_, builder.i32(0));
    builder.node(Op::Barrier);
    return is_nonzero(builder, flag);
  }

  int register_check(const Node& guard) {
    std::vector<Check>& checks = context_.program.checks;
    const Check check = check_of(guard);
    const auto same = std::ranges::find_if(checks, [&](const Check& other) {
      return other.position == check.position && other.exception == check.exception && other.message == check.message &&
             other.detail_types == check.detail_types && other.reason == check.reason;
    });
    if (same != checks.end()) return static_cast<int>(same - checks.begin());
    checks.push_back(check);
    return static_cast<int>(checks.size()) - 1;
  }

  /// The guard's rank, the number of its check, and its details.
  Values describe(Builder& builder, Node& guard) {
    Value* rank = rank_of(guard);
    if (rank != nullptr) guard.remove_operand(guard.operands().size() - 1);
    Values words = {rank != nullptr ? rank : grid_.item_in_grid(builder), builder.i32(register_check(guard))};
    for (size_t i = 1; i < guard.operands().size(); ++i) append_words(builder, guard.operand(i), words);
    if (words.size() > kFailureWords) {
      throw Unsupported({"exception-message", "the message of this exception has more values than a kernel can report",
                         "put fewer numbers in it", guard.position});
    }
    return words;
  }

  void write_if_first(Builder& builder, const Values& words) {
    Value* zero = builder.i32(0);
    Value* earlier =
        builder.node(Op::CompareAndSwap, {record_, zero, zero, builder.i32(number_)}, {Type::I32})->result();
    builder.if_then(builder.eq(earlier, zero), [&] {
      for (int32_t i = 1; i < std::ssize(words); ++i) {
        builder.store(record_, builder.i32(2 * i), builder.op(Op::Xor, {words[i], builder.i32(-1)}));
      }
    });
  }

  /// Reports the first of the guards that fails.
  void write_record(Builder& builder, const std::vector<Node*>& guards) {
    Values words;
    for (auto guard = guards.rbegin(); guard != guards.rend(); ++guard) {
      const Values own = describe(builder, **guard);
      for (size_t i = 0; i < own.size(); ++i) {
        if (i == words.size()) words.push_back(own[i]);
        words[i] = builder.select((*guard)->operand(0), words[i], own[i]);
      }
    }
    if (!context_.device.has_long_atomics) return write_if_first(builder, words);
    Value* key = builder.op(Op::Shl, {builder.convert(words[0], Type::I64), builder.i64(32)});
    for (size_t i = 1; i < words.size(); ++i) {
      Value* word = builder.either(key, builder.both(builder.convert(words[i], Type::I64), builder.i64(UINT32_MAX)));
      Value* inverted = builder.both(builder.op(Op::Xor, {word, builder.i64(-1)}), builder.i64(INT64_MAX));
      builder.atomic(Op::Max, record_, builder.i32(static_cast<int32_t>(i)), inverted);
    }
    builder.atomic(Op::Max, record_, builder.i32(0), builder.i64(number_));
  }

  void lower_within(const Node& owner, const std::function<void(Builder&)>& leave) {
    for (Node* first : collect(owner, Op::Guard)) {
      if (first->parent() == nullptr) continue;
      const std::vector<Node*> guards = guards_in_a_row(first);
      Builder builder(guards.back());
      Value* all_pass = builder.boolean(true);
      for (const Node* guard : guards) all_pass = builder.both(all_pass, guard->operand(0));
      builder.if_then(builder.negate(all_pass), [&] {
        write_record(builder, guards);
        leave(builder);
      });
      for (Node* guard : guards) guard->erase();
    }
  }

  /// A work-item that fails within `run` skips the rest of it, and afterwards the whole group leaves.
  void lower_run(const std::vector<Node*>& run) {
    if (run.empty()) return;
    Values leaving = values_leaving(run);
    Builder builder(run.front());
    Node* block = builder.node(Op::Block);
    builder.move_before(run.back()->next());
    builder.fill(block->add_region(), [&] {
      for (Node* node : run) builder.insert(node);
      return leaving;
    });
    for (Value* value : leaving) {
      replace_uses_if(value, block->add_result(value->type), [&](const Node* user) { return !block->contains(user); });
    }
    lower_within(*block, [&](Builder& failing) {
      failing.atomic(Op::Or, stop_, failing.i32(0), failing.i32(1));
      failing.break_to(block, zeros_like(failing, leaving));
    });
    return_if(builder, read_flag(builder));
  }

  /// Guards that no barrier can follow are left to return at once.
  void lower_between_barriers(const Region& region) {
    std::vector<Node*> nodes = region.nodes();
    if (region.owner() == grid_.node) {
      while (!has(*nodes.back(), Op::Barrier)) nodes.pop_back();
    }
    std::vector<Node*> run;
    for (Node* node : nodes) {
      if (node->op == Op::Alloc) {
        if (!run.empty()) node->move_before(run.front());
      } else if (is_terminator(node->op) || has(*node, Op::Barrier) || escapes(*node)) {
        lower_run(std::exchange(run, {}));
        for (const Region* inner : node->regions()) lower_between_barriers(*inner);
      } else if (!run.empty() || has(*node, Op::Guard)) {
        run.push_back(node);
      }
    }
  }

  Grid grid_;
  int number_;
  Value* record_;
  PassContext& context_;
  bool leaves_together_;
  Value* stop_ = nullptr;  // The group's flag: one of its work-items has failed.
};

/// The Grids and the host's loads that can run after a Grid has failed.
std::vector<Node*> steps_after_failure(const Function& function) {
  std::vector<Node*> steps = collect_if(function.body(), [](const Node* node) {
    return node->op == Op::Grid || (node->op == Op::Load && enclosing(node, Op::Grid) == nullptr);
  });
  const auto failing = std::ranges::find_if(steps, [](const Node* node) { return contains(*node, Op::Guard); });
  const Node* outermost_loop = nullptr;
  for (const Node* owner = (*failing)->owner(); owner != nullptr; owner = owner->owner()) {
    if (is_loop(owner->op)) outermost_loop = owner;
  }
  const auto is_repeated = [&](const Node* step) { return outermost_loop->contains(step); };
  steps.erase(steps.begin(), outermost_loop != nullptr ? std::ranges::find_if(steps, is_repeated) : failing + 1);
  return steps;
}

void return_before(Node* load, Value* record) {
  Builder builder(load);
  Values results;
  for (const Type type : load->function().result_types) results.push_back(builder.constant(type, 0));
  return_if(builder, is_nonzero(builder, builder.load(record, builder.i32(0))), results);
}

}  // namespace

void set_rank(Node& guard, Value* rank) {
  guard.add_operand(rank);
  guard.attributes.role = Role::Ranked;
}

Value* rank_of(const Node& node) {
  return node.op == Op::Guard && node.attributes.role == Role::Ranked ? node.operands().back() : nullptr;
}

bool lower_guards(Function& function, PassContext& context) {
  const std::vector<Node*> grids = collect(function.body(), Op::Grid);
  if (std::ranges::none_of(grids, [](const Node* grid) { return contains(*grid, Op::Guard); })) return false;
  Value* record = function.body().add_argument(Type::Buffer);
  record->buffer = {.element = context.device.has_long_atomics ? Element::I64 : Element::I32,
                    .alignment = sizeof(int64_t)};
  const std::vector<Node*> later = steps_after_failure(function);
  int number = 0;
  for (Node* grid : grids) {
    GuardLowering({grid}, ++number, record, context).lower(std::ranges::find(later, grid) != later.end());
  }
  for (Node* step : later) {
    if (step->op == Op::Load) return_before(step, record);
  }
  return true;
}

std::optional<Failure> read_failure(const Program& program, std::span<const int64_t> record) {
  if (record[0] == 0) return std::nullopt;
  size_t next = 1;
  const auto word = [&] { return static_cast<uint32_t>(~record[next++]); };
  Failure failure{program.checks.at(word()), {}};
  for (const Type type : failure.check.detail_types) {
    uint64_t bits = word();
    if (bit_width(type) == 64) bits |= uint64_t{word()} << 32;
    failure.details.push_back(type == Type::I32 ? static_cast<int32_t>(bits) : static_cast<Bits>(bits));
  }
  return failure;
}

}  // namespace landspout::ir
