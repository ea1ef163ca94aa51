#include "ir/passes/gpu/unroll_trees.h"

#include <fmt/format.h>

#include "ir/clone.h"
#include "ir/fold.h"
#include "ir/transform/rewrite.h"

namespace landspout::ir {
namespace {

/// A tree over the largest group has ten.
constexpr size_t kMostSteps = 10;
constexpr int kMostNodes = 512;

/// A loop that begins with its only exit, whose test compares an argument that each step scales by a constant.
struct Tree {
  Node* loop;
  Node* exit;
  Value* stride;

  const Node& test() const { return *exit->operand(0)->node; }
  Value* bound() const { return test().operand(test().operand(0) == stride ? 1 : 0); }
  Value* first() const { return loop->operand(stride->index); }
  const Node* next() const { return loop->region().last()->operand(stride->index)->node; }
  size_t leaving_side() const { return exit->region(0).last()->op == Op::Break ? 0 : 1; }
};

std::optional<Tree> match(Node* loop) {
  Node* exit = loop->region().first();
  while (is_pure(exit->op)) exit = exit->next();
  const Node* test = exit->op == Op::If ? exit->operand(0)->node : nullptr;
  if (test == nullptr || class_of(test->op) != OpClass::Compare || test->operand(0)->type != Type::I32 ||
      loop->region().last()->op != Op::Yield || !exit->results().empty())
    return std::nullopt;
  const Tree tree{loop, exit, test->operand(test->operand(0)->region == &loop->region() ? 0 : 1)};
  if (tree.stride->region != &loop->region() || loop->defines_inside(tree.bound())) return std::nullopt;
  const Node* next = tree.next();
  const bool scales = next != nullptr && class_of(next->op) == OpClass::Binary && next->operand(0) == tree.stride &&
                      next->operand(1)->is_constant() && next->op != Op::Add;
  const std::vector<Node*> exits = exits_of(*loop);
  const bool has_one_exit = exits.size() == 1 && exits[0] == exit->region(tree.leaving_side()).first() &&
                            exit->region(1 - tree.leaving_side()).first()->op == Op::Yield;
  return scales && has_one_exit && !escapes(*loop) ? std::optional(tree) : std::nullopt;
}

/// The stride of each step, and then the one that ends the loop. Empty if there are too many.
std::vector<Bits> strides_of(const Tree& tree, Bits first, Bits bound) {
  std::vector<Bits> strides = {first};
  while (strides.size() <= kMostSteps + 1) {
    std::array<Bits, 2> compared = {strides.back(), bound};
    if (tree.test().operand(0) != tree.stride) std::swap(compared[0], compared[1]);
    const std::optional<Bits> holds = fold(tree.test().op, Type::Bool, Type::I32, compared);
    if (holds == (tree.leaving_side() == 0 ? 1 : 0)) return strides;
    const std::array<Bits, 2> scaled = {strides.back(), tree.next()->operand(1)->bits};
    const std::optional<Bits> next = fold(tree.next()->op, Type::I32, Type::I32, scaled);
    if (!holds || !next) break;
    strides.push_back(*next);
  }
  return {};
}

void expand(const Tree& tree, const std::vector<Bits>& strides) {
  Builder builder(tree.loop);
  const Region& body = tree.loop->region();
  Values carried = tree.loop->operands();
  for (size_t step = 0; step < strides.size(); ++step) {
    const bool is_last = step + 1 == strides.size();
    Cloner cloner;
    carried[tree.stride->index] = builder.constant(Type::I32, strides[step]);
    cloner.map(body.arguments(), carried);
    for (const Node* node = body.first(); node != (is_last ? tree.exit : body.last()); node = node->next()) {
      if (node != tree.exit) cloner.clone(builder, *node);
    }
    carried = cloner.lookup(builder, (is_last ? tree.exit->region(tree.leaving_side()) : body).last()->operands());
  }
  tree.loop->replace_with(carried);
}

bool unroll_tree(Node* loop, PassContext& context) {
  const bool is_leaf = contains(*loop, Op::Barrier) && !has_loop(loop->region()) && !contains(*loop, Op::Alloc);
  const std::optional<Tree> tree = is_leaf ? match(loop) : std::nullopt;
  if (!tree) return false;
  Speculation& speculation = context.speculation;
  const Interval first = speculation.peek(tree->first(), nullptr);
  const Interval bound = speculation.peek(tree->bound(), nullptr);
  const bool is_fixed = context.options.may_bake || (tree->first()->is_constant() && tree->bound()->is_constant());
  if (!is_fixed || !first.is_point() || !bound.is_point()) return false;
  const std::vector<Bits> strides = strides_of(*tree, first.low, bound.low);
  if (strides.empty() || std::ssize(strides) * size_of(*loop) > kMostNodes || !speculation.pin(tree->first()) ||
      !speculation.pin(tree->bound()))
    return false;
  context.applied(loop, fmt::format("the loop is unrolled {} times", strides.size() - 1));
  expand(*tree, strides);
  speculation.forget();
  return true;
}

}  // namespace

bool unroll_trees(Function& function, PassContext& context) {
  // Drivers that turn a group into loops, as PoCL does, copy code for each barrier.
  if (!context.device.has_work_groups || !context.device.has_early_return) return false;
  bool changed = false;
  for (const Node* grid : collect(function.body(), Op::Grid)) {
    for (Node* loop : collect(*grid, Op::Loop)) changed |= unroll_tree(loop, context);
  }
  return changed;
}

}  // namespace landspout::ir
