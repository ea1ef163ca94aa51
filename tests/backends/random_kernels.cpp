#include "tests/backends/random_kernels.h"

#include <fmt/format.h>

#include <random>

#include "ir/builder.h"

namespace landspout::backends::testing {
namespace {
using namespace ir;

constexpr int kVariables = 3;
constexpr int kRow = 24;
constexpr int kPrivateCells = 4;
constexpr int kBins = 8;
constexpr int kMostItems = 200;

class Generator {
 public:
  Generator(Function& function, unsigned seed) : builder_(function.body()), random_(seed), is_unruly_(seed % 3 == 0) {
    input_ = add_buffer(std::array{Element::I32, Element::I8, Element::U16}[pick(3)]);
    rows_ = add_buffer(Element::I32);
    bins_ = add_buffer(Element::I32);
    count_ = function.body().add_argument(Type::I32);
  }

  int parallel_loop() {
    const auto body = [&](Value* index, const Values& total) {
      return Values{builder_.add(total[0], work_item(index))};
    };
    const ForLoop loop = builder_.for_loop(builder_.i32(0), count_, builder_.i32(1), {builder_.i32(1)}, body);
    loop.node->attributes.loop = LoopKind::Annotated;
    builder_.store(bins_, builder_.i32(kBins), loop.node->result());
    builder_.node(Op::Return);
    return 1 + pick(kMostItems);
  }

  int work_groups() {
    const int width = std::array{1, 5, 16, 24}[pick(4)];
    const int height = 1 + pick(3);
    items_ = width * height;
    builder_.grid({builder_.i32(2)}, {builder_.i32(width), builder_.i32(height)},
                  [&](const Values& group, const Values& local) {
                    local_ = builder_.alloc(Element::I32, Space::Local, builder_.i32(items_));
                    item_ = builder_.add(builder_.mul(local[1], width), local[0]);
                    work_item(builder_.add(builder_.mul(group[0], items_), item_));
                  });
    builder_.node(Op::Return);
    return 2 * items_;
  }

 private:
  int pick(int choices) { return static_cast<int>(random_() % choices); }
  Value* any_of(const Values& values) { return values[pick(static_cast<int>(values.size()))]; }
  Value* low_bits(Value* value, int mask) { return builder_.both(value, builder_.i32(mask)); }
  Value* row_cell(Value* column) { return builder_.add(builder_.mul(index_, kRow), column); }

  Value* add_buffer(Element element) {
    Value* buffer = builder_.function().body().add_argument(Type::Buffer);
    buffer->buffer.element = element;
    return buffer;
  }

  Value* work_item(Value* index) {
    index_ = index;
    shared_ = {count_, builder_.i32(3)};
    private_ = builder_.alloc(Element::I32, Space::Private, builder_.i32(kPrivateCells));
    for (int i = 0; i < kPrivateCells; ++i) builder_.store(private_, builder_.i32(i), builder_.add(index, i));
    const Values results = statements({index, count_, builder_.load(input_, index)}, 3, true);
    Value* digest = builder_.i32(0);
    for (Value* result : results) digest = builder_.add(builder_.mul(digest, 31), result);
    builder_.store(rows_, row_cell(builder_.i32(kRow - 1)), digest);
    return digest;
  }

  Value* address(const Values& variables) {
    Value* shifted = builder_.add(index_, low_bits(any_of(shared_), 7));
    switch (pick(9)) {
      case 0: return shifted;
      case 1: return builder_.mul(index_, 2 + pick(4));
      case 2: return builder_.sub(count_, index_);
      case 3: return builder_.min(builder_.max(builder_.add(shifted, -5), builder_.i32(0)), count_);
      case 4: return builder_.op(Op::Rem, {shifted, count_});
      case 5: return builder_.op(Op::Div, {shifted, builder_.add(low_bits(count_, 31), 16)});
      case 6: return low_bits(shifted, 63);
      case 7: return low_bits(any_of(shared_), 63);
      default: return low_bits(any_of(variables), 63);
    }
  }

  Value* expression(const Values& variables) {
    switch (pick(5)) {
      case 0: return builder_.load(input_, address(variables));
      case 1: return builder_.load(private_, low_bits(any_of(pick(2) == 0 ? variables : shared_), kPrivateCells - 1));
      case 2: return builder_.add(any_of(variables), any_of(shared_));
      default:
        return builder_.op(std::array{Op::Add, Op::Sub, Op::Mul, Op::Xor, Op::Max}[pick(5)],
                           {any_of(variables), any_of(variables)});
    }
  }

  Value* condition(const Values& variables, bool is_shared) {
    return builder_.lt(low_bits(any_of(is_shared ? shared_ : variables), 7), builder_.i32(1 + pick(6)));
  }

  /// `together` says that all work-items of the group get here, so they can exchange values.
  Values statements(Values variables, int depth, bool together) {
    for (int left = 2 + pick(3); left > 0; --left) {
      variables[pick(kVariables)] = expression(variables);
      variables = depth > 0 && pick(3) != 0 ? structure(variables, depth - 1, together) : simple(variables, together);
    }
    return variables;
  }

  Values simple(Values variables, bool together) {
    Value* value = any_of(variables);
    switch (pick(8)) {
      case 0:
        builder_.store(private_, low_bits(any_of(pick(2) == 0 ? variables : shared_), kPrivateCells - 1), value);
        break;
      case 1: builder_.store(rows_, row_cell(low_bits(any_of(variables), 15)), value); break;
      case 2:
        builder_.atomic(Op::Add, bins_, low_bits(any_of(pick(2) == 0 ? variables : shared_), kBins - 1), value);
        break;
      case 3: return walk_row(variables);
      case 4: check(value); break;
      case 5: jump(variables, together); break;
      default: return local_ != nullptr ? meet(variables, together) : (jump(variables, together), variables);
    }
    return variables;
  }

  void check(Value* value) {
    if (!is_unruly_ || local_ != nullptr) return;
    builder_.guard(builder_.op(Op::Ne, {low_bits(value, 127), builder_.i32(pick(128))}), Reason::Throw,
                   fmt::format("Failure{}", checks_++), "");
  }

  void jump(const Values& variables, bool together) {
    if (targets_.empty()) return;
    const auto [target, is_together] = targets_[pick(static_cast<int>(targets_.size()))];
    if (is_together && !together && local_ != nullptr) return;
    builder_.if_then(condition(variables, (is_together && local_ != nullptr) || pick(4) == 0),
                     [&] { builder_.break_to(target, variables); });
  }

  Values walk_row(Values variables) {
    const bool writes = pick(2) == 0;
    const auto body = [&](Value* column, const Values& sum) {
      Value* cell = row_cell(column);
      Value* next = builder_.add(builder_.mul(sum[0], 3), builder_.load(rows_, cell));
      if (writes) builder_.store(rows_, cell, next);
      return Values{next};
    };
    Value* end = builder_.add(low_bits(any_of(shared_), 3), 17);
    variables[0] = builder_.for_loop(builder_.i32(pick(3)), end, builder_.i32(1), {variables[0]}, body).node->result();
    return variables;
  }

  Values meet(Values variables, bool together) {
    if (is_unruly_) builder_.node(Op::Barrier);
    if (is_unruly_ || !together) return variables;
    builder_.store(local_, item_, any_of(variables));
    builder_.node(Op::Barrier);
    variables[pick(kVariables)] =
        builder_.load(local_, builder_.op(Op::Rem, {builder_.add(item_, 1 + pick(7)), builder_.i32(items_)}));
    builder_.node(Op::Barrier);
    return variables;
  }

  Values structure(const Values& variables, int depth, bool together) {
    const bool is_shared = pick(2) == 0;
    together &= is_shared;
    const auto contents = [&](const Values& start) { return statements(start, depth, together); };
    const auto contents_with = [&](Value* counter, bool is_counter_shared, const Values& start) {
      if (is_counter_shared) shared_.push_back(counter);
      Values inner = start;
      inner[0] = builder_.add(inner[0], counter);
      const Values results = contents(inner);
      if (is_counter_shared) shared_.pop_back();
      return results;
    };
    switch (pick(4)) {
      case 0:
        return builder_.if_else(
            condition(variables, is_shared), [&] { return contents(variables); },
            [&] { return pick(2) == 0 ? variables : contents(variables); });
      case 1: {
        Value* low = is_shared || pick(2) == 0 ? builder_.i32(0) : index_;
        Value* high = builder_.add(low, low_bits(any_of(is_shared ? shared_ : variables), 3));
        const auto body = [&](Value* i, const Values& carried) {
          return contents_with(i, low->is_constant(), carried);
        };
        return builder_.for_loop(low, high, builder_.i32(1 + pick(2)), variables, body).node->results();
      }
      case 2: return jump_target(Op::Block, {}, together, [&](Node*) { return contents(variables); });
      default: break;
    }
    Values initial = variables;
    initial.push_back(builder_.i32(0));
    return jump_target(Op::Loop, initial, together, [&](Node* loop) {
      Values carried = loop->region().arguments();
      Value* round = carried.back();
      carried.pop_back();
      builder_.if_then(builder_.le(low_bits(any_of(is_shared ? shared_ : carried), 3), round),
                       [&] { builder_.break_to(loop, carried); });
      Values next = contents_with(round, true, carried);
      next.push_back(builder_.add(round, 1));
      return next;
    });
  }

  Values jump_target(Op op, const Values& initial, bool together, const std::function<Values(Node*)>& body) {
    Node* node = builder_.node(op, initial, std::vector(kVariables, Type::I32));
    Region& region = node->add_region();
    for (size_t i = 0; i < initial.size(); ++i) region.add_argument(Type::I32);
    targets_.emplace_back(node, together);
    builder_.fill(region, [&] { return body(node); });
    targets_.pop_back();
    return node->results();
  }

  Builder builder_;
  std::mt19937 random_;
  bool is_unruly_;  // A loop has checks that fail; a group has barriers that only some work-items reach.
  Value* input_;
  Value* rows_;
  Value* bins_;
  Value* count_;
  Value* index_ = nullptr;
  Value* private_ = nullptr;
  Value* local_ = nullptr;
  Value* item_ = nullptr;
  int items_ = 1;
  int checks_ = 0;
  Values shared_;                                // The same for all work-items.
  std::vector<std::pair<Node*, bool>> targets_;  // With whether all work-items stay together in it.
};

}  // namespace

RandomKernel::RandomKernel(Shape shape, unsigned seed) {
  Generator generator(sketch.add("random"), seed);
  const int count = shape == Shape::ParallelLoop ? generator.parallel_loop() : generator.work_groups();
  run_line = fmt::format("random({}), random({}), zeros({}), {}", 5 * kMostItems, count * kRow, kBins + 1, count);
}

}  // namespace landspout::backends::testing
