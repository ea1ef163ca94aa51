#include "ir/passes/loops/fuse_loops.h"

#include <algorithm>
#include <array>

#include "ir/analysis/loop_nest.h"
#include "ir/analysis/producer.h"
#include "ir/clone.h"
#include "ir/edit.h"
#include "ir/transform/rewrite.h"
#include "ir/walk.h"

namespace landspout::ir {
namespace {

/// Past this a kernel's registers and parameters cost more than a launch.
constexpr int kMaxNodes = 1200;
constexpr int kWidestBorder = 4;

bool is_quiet(const Effects& effects) { return !effects.may_throw && !effects.synchronizes && !effects.opaque; }

using Border = std::pair<size_t, int>;  // The level, and the operand that differs.

class Fusion {
 public:
  Fusion(Node* first, Node* second, Speculation& speculation)
      : first_(perfect_nest(first)), second_(perfect_nest(second)), speculation_(speculation) {}

  /// Empty if the nests can merge. Everything between them has to be out of the way.
  std::string_view obstacle() {
    const Node& first = *first_[0].node;
    const Node& second = *second_[0].node;
    if (first_.size() != second_.size() || !have_like_ranges()) return "their ranges differ";
    if (size_of(first) + size_of(second) > kMaxNodes) return "the kernel would be too large";
    const auto is_inner_loop = [](const Node* node) { return is_loop(node->op); };
    if (!collect_if(second_.back().body(), is_inner_loop).empty())
      return "it has inner loops, which are tiled on their own";
    const auto is_used_inside = [&](const Value* result) {
      return std::ranges::any_of(result->uses, [&](Use use) { return second.contains(use.node); });
    };
    if (std::ranges::any_of(first.results(), is_used_inside)) return "it needs the other's reduction";
    const Effects before = effects_of(first);
    const Effects after = effects_of(second);
    if (!is_quiet(before) || !is_quiet(after)) return "a check or a print has to keep its order";
    LoopNest both({first_[0].node, second_[0].node}, speculation_);
    for (size_t level = 0; level < first_.size(); ++level) {
      if (!both.are_independent({first_[level], second_[level]}))
        return "an iteration needs what another iteration of the other loop touches";
    }
    return "";
  }

  void merge() {
    std::array<std::vector<Border>, 2> narrower;
    for (const auto [level, end] : borders_) {
      Value* a = first_[level].node->operand(end);
      Value* b = second_[level].node->operand(end);
      const bool first_is_wider = speculation_.compares(Op::Lt, a, b, nullptr) == (end == 0);
      narrower[first_is_wider ? 1 : 0].emplace_back(level, end);
    }
    widen(first_, second_, narrower[0]);
    widen(second_, first_, narrower[1]);
    for (size_t level = 0; level < first_.size(); ++level) {
      const ForLoop into = first_[level];
      const ForLoop from = second_[level];
      from.index()->replace_with(into.index());
      Node* end = level + 1 < first_.size() ? first_[level + 1].node : into.body().last();
      for (Node* node : from.body().nodes()) {
        if (level + 1 < first_.size() ? is_pure(node->op) : node->op != Op::Yield) node->move_before(end);
      }
    }
    const ForLoop into = first_[0];
    const ForLoop from = second_[0];
    for (size_t i = 0; i < from.carried_count(); ++i) {
      const Type type = from.initial(i)->type;
      into.node->add_operand(from.initial(i));
      into.node->attributes.combiners.push_back(from.node->attributes.combiners[i]);
      into.body().last()->add_operand(from.body().last()->operand(i));
      from.carried(i)->replace_with(into.body().add_argument(type));
      from.node->result(i)->replace_with(into.node->add_result(type));
    }
    from.node->erase();
  }

 private:
  bool is_fixed(const Value* value) const {
    return !first_[0].node->defines_inside(value) && !second_[0].node->defines_inside(value);
  }

  /// A window is unrolled before anything looks at the test around it, but a product would lose its shape.
  static bool has_only_short_loops(ForLoop loop) {
    return !any_within(loop.body(), [](const Node* node) {
      return is_loop(node->op) &&
             (node->op != Op::For || !node->operand(0)->is_constant() || !node->operand(1)->is_constant() ||
              node->operand(1)->bits - node->operand(0)->bits > 2 * kWidestBorder + 1);
    });
  }

  /// They are equal, or differ by a border, as the ranges of two stencils do.
  bool have_like_ranges() {
    Builder builder(first_[0].node);
    for (size_t level = 0; level < first_.size(); ++level) {
      for (int i = 0; i < ForLoop::kFirstInitial; ++i) {
        Value* a = first_[level].node->operand(i);
        Value* b = second_[level].node->operand(i);
        if (a->type != b->type || !is_fixed(a) || !is_fixed(b)) return false;
        if (speculation_.compares(Op::Eq, a, b, nullptr)) continue;
        const bool may_widen = first_[0].carried_count() + second_[0].carried_count() == 0 &&
                               has_only_short_loops(first_.back()) && first_[level].step()->is_constant(1) &&
                               second_[level].step()->is_constant(1);
        if (!may_widen || !speculation_.compares(Op::Ne, a, b, nullptr) ||
            !speculation_.is_within(builder.sub(builder.convert(a, Type::I64), builder.convert(b, Type::I64)),
                                    {-kWidestBorder, kWidestBorder}, nullptr))
          return false;
        borders_.emplace_back(level, i);
      }
    }
    return true;
  }

  /// Gives the nest the other's ends at those borders, and a test for its own.
  static void widen(const std::vector<ForLoop>& nest, const std::vector<ForLoop>& other,
                    const std::vector<Border>& borders) {
    if (borders.empty()) return;
    const std::vector<Node*> body = nest.back().body().nodes();
    Builder builder(body.front());
    Value* is_own = builder.boolean(true);
    for (const auto [level, end] : borders) {
      const ForLoop loop = nest[level];
      is_own =
          builder.both(is_own, end == 0 ? builder.le(loop.low(), loop.index()) : builder.lt(loop.index(), loop.high()));
      loop.node->set_operand(end, other[level].node->operand(end));
    }
    builder.if_then(is_own, [&] {
      for (Node* node : std::span(body).first(body.size() - 1)) builder.insert(node);
    });
  }

  std::vector<Border> borders_;
  std::vector<ForLoop> first_;
  std::vector<ForLoop> second_;
  Speculation& speculation_;
};

/// How many elements lie between the rows that a nest of two loops writes, or null.
Value* row_length_of(const std::vector<ForLoop>& nest, Builder& builder) {
  for (const Node* store : collect(nest[1].body(), Op::Store)) {
    const Polynomial index = Polynomial::of(store->operand(1));
    const std::optional<Polynomial> length = index.stride(nest[0].index());
    const auto varies = [&](const Value* factor) { return nest[0].node->defines_inside(factor); };
    if (length && index.stride(nest[1].index()) == Polynomial(1) && !length->has_factor(varies))
      return length->build(builder, Type::I32);
  }
  return nullptr;
}

/// If `flat` walks as one loop what `other` walks in rows: a copy of it, just before it, that walks in rows too.
Node* copy_in_rows(Node* flat, Node* other, Node* first, Speculation& speculation) {
  const ForLoop loop{flat};
  const std::vector<ForLoop> nest = perfect_nest(other);
  Builder builder(first);
  if (nest.size() != 2 || has_loop(loop.body()) || loop.carried_count() != 0 || loop.low() != builder.i32(0) ||
      !loop.step()->is_constant(1))
    return nullptr;
  Value* length = row_length_of(nest, builder);
  if (length == nullptr || !speculation.is_at_least(length, kWarp, nullptr) ||
      !speculation.peek(length, nullptr).is_point() ||
      !speculation.is_within(builder.op(Op::Rem, {loop.high(), length}), Interval::point(0), nullptr))
    return nullptr;
  Value* height = builder.op(Op::Div, {loop.high(), length});
  builder.move_before(flat);
  const ForLoop rows = builder.for_each(builder.i32(0), height, [&](Value* row) {
    builder
        .for_each(builder.i32(0), length,
                  [&](Value* column) {
                    Cloner cloner;
                    cloner.map(loop.index(), builder.add(builder.mul(row, length), column));
                    cloner.clone_body(builder, loop.body());
                  })
        .node->attributes.loop = LoopKind::Parallel;
  });
  rows.node->attributes.loop = LoopKind::Parallel;
  return rows.node;
}

/// Returns the loop that does the work of both, or null.
Node* fuse(Node* first, Node* second, PassContext& context) {
  Node* first_in_rows = copy_in_rows(first, second, first, context.speculation);
  Node* second_in_rows = copy_in_rows(second, first, first, context.speculation);
  Node* kept = first_in_rows != nullptr ? first_in_rows : first;
  Fusion fusion(kept, second_in_rows != nullptr ? second_in_rows : second, context.speculation);
  if (const std::string_view obstacle = fusion.obstacle(); !obstacle.empty()) {
    context.declined(second, "the loop is not fused with the one before it: " + std::string(obstacle));
    for (Node* copy : {first_in_rows, second_in_rows}) {
      if (copy != nullptr) copy->erase();
    }
    return nullptr;
  }
  context.applied(second, "the loop is fused with the one before it");
  fusion.merge();
  if (first_in_rows != nullptr) first->erase();
  if (second_in_rows != nullptr) second->erase();
  return kept;
}

/// Moves what lies between `first` and the next parallel loop above `first`, where it can go, and returns that loop.
/// Stores of the reductions' results go below it instead. Null if something has to stay between them.
Node* clear_the_way(Node* first) {
  Node* second = first->next();
  while (second != nullptr && !is_parallel_for(second)) second = second->next();
  if (second == nullptr) return nullptr;
  Effects passed = effects_of(*first);
  const Effects ahead = effects_of(*second);
  std::vector<Node*> above;
  std::vector<Node*> below;
  const auto stays_low = [&](const Value* value) {
    return value->node == first || std::ranges::count(below, value->node) != 0;
  };
  for (Node* node = first->next(); node != second; node = node->next()) {
    const Effects own = effects_of(*node);
    if (!node->regions().empty() || !is_quiet(own)) return nullptr;
    if (std::ranges::none_of(node->operands(), stays_low) && commutes(own, passed)) {
      above.push_back(node);
      continue;
    }
    if (node->op != Op::Store || !commutes(own, ahead)) return nullptr;
    below.push_back(node);
    passed.writes.push_back(node->operand(0));
  }
  if (!is_quiet(passed) && std::ranges::any_of(above, [](const Node* node) { return !is_pure(node->op); }))
    return nullptr;
  if (!is_quiet(ahead) && !below.empty()) return nullptr;
  for (Node* node : above) node->move_before(first);
  Node* end = second->next();
  for (Node* node : below) node->move_before(end);
  return second;
}

}  // namespace

bool fuse_loops(Function& function, PassContext& context) {
  bool changed = false;
  for (Node* first :
       collect_if(function.body(), [](const Node* node) { return is_parallel_for(node) && !runs_on_device(node); })) {
    while (Node* second = first != nullptr && first->parent() != nullptr ? clear_the_way(first) : nullptr) {
      changed = true;
      context.speculation.forget();
      first = fuse(first, second, context);
    }
  }
  return changed;
}

}  // namespace landspout::ir
