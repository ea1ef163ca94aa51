#include "ir/passes/loops/grids_to_loops.h"

#include <algorithm>

#include "ir/analysis/affine.h"
#include "ir/passes/scalar/simplify.h"
#include "ir/transform/rewrite.h"
#include "ir/transform/tiles.h"

namespace landspout::ir {
namespace {

bool items_meet(const Node& grid) {
  const auto cooperates = [](const Node* node) {
    return node->op == Op::CompareAndSwap || (node->op == Op::Alloc && node->result()->buffer.space == Space::Local);
  };
  return effects_of(grid).synchronizes || any_within(grid, cooperates);
}

/// Puts `global` for `group * size + local` wherever that is part of a sum.
void use_global_id(Grid grid, size_t axis, Value* global, Speculation& speculation) {
  Value* group = grid.group_id(axis);
  Value* local = grid.local_id(axis);
  const Polynomial size = Polynomial::of(grid.group_size(axis));
  for (Node* sum : collect(*grid.node, Op::Add)) {
    if (sum->result()->type != Type::I32) continue;
    const Polynomial whole = Polynomial::of(sum->result());
    if (whole.stride(local) != Polynomial(1) || whole.stride(group) != size) continue;
    Builder builder(sum);
    sum->replace_with({builder.add(global, whole.without(local).without(group).build(builder, Type::I32))});
  }
  // The grid's offset is nearly always zero.
  for (const Use& use : std::vector(global->uses)) {
    if (use.node->op != Op::Add) continue;
    Value* other = use.node->operand(1 - use.operand);
    const bool is_parameter = other->region == &grid.node->function().body();
    if (is_parameter && speculation.is_within(other, Interval::point(0), grid.node)) use.node->replace_with({global});
  }
  Builder builder(grid.body().first());
  group->replace_with(builder.op(Op::UDiv, {global, grid.group_size(axis)}));
  local->replace_with(builder.op(Op::URem, {global, grid.group_size(axis)}));
}

void emit_body(Builder& builder, Grid grid) {
  Node* block = builder.node(Op::Block);
  builder.fill(block->add_region(), [&] { return move_body(builder, grid.body()); });
  for (Node* end : collect(*block, Op::Return)) {
    end->op = Op::Break;
    end->target = block;
  }
}

void emit_loops(Builder& builder, Grid grid, const Values& counts, int axis, Speculation& speculation) {
  if (axis < 0) return emit_body(builder, grid);
  // share_tiles() makes groups of a loop's iterations, so even a single block of tiles needs a loop.
  const bool needs_loop =
      axis == 0 && builder.region().owner() == grid.node->owner() && any_within(*grid.node, keeps_elements);
  if (!needs_loop && speculation.is_within(counts[axis], Interval::point(1), grid.node)) {
    grid.group_id(axis)->replace_with(builder.i32(0));
    grid.local_id(axis)->replace_with(builder.i32(0));
    return emit_loops(builder, grid, counts, axis - 1, speculation);
  }
  const ForLoop loop = builder.for_each(builder.i32(0), counts[axis], [&](Value* global) {
    use_global_id(grid, axis, global, speculation);
    emit_loops(builder, grid, counts, axis - 1, speculation);
  });
  loop.node->attributes.loop = LoopKind::Parallel;
}

/// The If that holds everything in the region but pure nodes, in one of its branches.
Node* sole_branch(const Region& region) {
  Node* branch = region.last()->previous();
  if (branch == nullptr || branch->op != Op::If || !branch->results().empty() || escapes(*branch)) return nullptr;
  for (const Node* node = region.first(); node != branch; node = node->next()) {
    if (!is_pure(node->op)) return nullptr;
  }
  return branch;
}

/// `condition` is `truth` in all iterations that do anything. Makes the loops end where it no longer would be.
bool tighten(Value* condition, bool truth, const Node& branch) {
  if (Node* parts = condition->defined_by(truth ? Op::And : Op::Or)) {
    const bool first = tighten(parts->operand(0), truth, branch);
    return tighten(parts->operand(1), truth, branch) || first;
  }
  Node* test = condition->defined_by(truth ? Op::Lt : Op::Le);
  if (test == nullptr) return false;
  const Value* index = test->operand(truth ? 0 : 1);
  Value* limit = test->operand(truth ? 1 : 0);
  for (Node* loop = branch.owner(); loop->op == Op::For && loop->results().empty(); loop = loop->owner()) {
    if (ForLoop{loop}.index() == index && !loop->defines_inside(limit)) {
      loop->set_operand(1, Builder(loop).min(loop->operand(1), limit));
      test->replace_with({loop->function().constant(Type::Bool, truth)});
      return true;
    }
    const std::vector<Node*> siblings = loop->parent()->nodes();
    const auto is_idle = [&](const Node* node) { return node == loop || is_pure(node->op) || node->op == Op::Yield; };
    if (loop->owner() == nullptr || !std::ranges::all_of(siblings, is_idle)) break;
  }
  return false;
}

/// A test that all iterations pass would hide the next one, and the body, from the passes that follow.
bool tighten_outermost_branches(Function& function, Speculation& speculation) {
  bool changed = false;
  for (Node* loop : collect(function.body(), Op::For)) {
    Node* branch = loop->attributes.loop == LoopKind::Parallel ? sole_branch(loop->region()) : nullptr;
    if (branch == nullptr || branch->operand(0)->is_constant()) continue;
    const bool truth = branch->region(1).first()->op == Op::Yield;
    if (!truth && branch->region(0).first()->op != Op::Yield) continue;
    const bool always = speculation.is_within(branch->operand(0), Interval::point(truth), branch);
    if (always) branch->set_operand(0, function.constant(Type::Bool, truth));
    changed |= always || tighten(branch->operand(0), truth, *branch);
  }
  return changed;
}

}  // namespace

bool grids_to_loops(Function& function, PassContext& context) {
  bool changed = false;
  for (Node* node : collect(function.body(), Op::Grid)) {
    const Grid grid{node};
    if (items_meet(*node)) continue;
    Builder builder(node);
    Values counts;
    for (size_t axis = 0; axis < 3; ++axis) {
      if (context.speculation.is_exact(Op::Mul, grid.group_count(axis), grid.group_size(axis), node)) {
        counts.push_back(builder.mul(grid.group_count(axis), grid.group_size(axis)));
      }
    }
    if (counts.size() < 3) continue;
    context.applied(node, "the work-items never meet, so their groups are chosen freely");
    emit_loops(builder, grid, counts, 2, context.speculation);
    node->erase();
    changed = true;
  }
  return changed;
}

bool tighten_bounds(Function& function, PassContext& context) {
  bool changed = false;
  for (; tighten_outermost_branches(function, context.speculation); changed = true) {
    simplify(function);
    context.speculation.forget();
  }
  return changed;
}

}  // namespace landspout::ir
