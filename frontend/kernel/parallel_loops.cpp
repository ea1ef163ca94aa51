#include "frontend/kernel/parallel_loops.h"

#include "frontend/kernel/boxes.h"
#include "frontend/kernel/work_items.h"
#include "ir/walk.h"

namespace landspout::frontend {
namespace {

using ir::Op;

bool is_parallel(const ir::Node* node) { return node->attributes.loop == ir::LoopKind::Annotated; }

/// The comparison of a loop's argument with its bound, as the walker builds it.
struct ExitTest {
  ir::Node* comparison;
  int counter;  // The operand.
};

std::optional<ExitTest> exit_test_of(const ir::Node& loop) {
  for (const ir::Node* node = loop.region().first(); node != nullptr; node = node->next()) {
    if (node->op != Op::If || node->region().last()->target != &loop) continue;
    ir::Node* comparison = node->operand(0)->node;
    if (comparison == nullptr || class_of(comparison->op) != ir::OpClass::Compare) break;
    for (const int operand : {0, 1}) {
      if (comparison->operand(operand)->region == &loop.region()) return ExitTest{comparison, operand};
    }
    break;
  }
  return std::nullopt;
}

bool is_replaceable(const Context& context, const ir::Value& bound) {
  if (bound.region != &context.sketch.module.entry().body() || bound.type != ir::Type::I32) return false;
  const Binding& binding = context.sketch.bindings[bound.index];
  if (binding.kind != Binding::Kind::Scalar && binding.kind != Binding::Kind::Length) return false;
  const Path& path = context.paths[binding.path];
  if (binding.kind == Binding::Kind::Length)
    return path.step == Path::Step::Argument && is_array(*path.classes.front());
  return path.step == Path::Step::Field && is_box(*path.field.owner) &&
         context.paths[path.parent].step == Path::Step::Argument;
}

}  // namespace

bool has_parallel_loop(const ir::Region& body) { return !ir::collect_if(body, is_parallel).empty(); }

ir::Values separate_grid_bounds(Context& context) {
  ir::Values bounds;
  const ir::Node* outer = nullptr;
  const std::vector<ir::Node*> loops = ir::collect_if(context.sketch.module.entry().body(), is_parallel);
  // One grid cannot describe loops in sequence.
  for (const ir::Node* loop : loops) {
    if (outer != nullptr && !outer->contains(loop)) return {};
    outer = loop;
  }
  for (const ir::Node* loop : loops) {
    const std::optional<ExitTest> test = exit_test_of(*loop);
    if (!test || test->counter != 1 || !is_replaceable(context, *test->comparison->operand(0))) continue;
    bounds.push_back(context.paths.duplicate(*test->comparison->operand(0)));
    test->comparison->set_operand(0, bounds.back());
  }
  return bounds;
}

void add_ids_to_prints(Context& context, const ir::Region& body) {
  constexpr int kDimensions = 3;
  for (ir::Node* print : ir::collect(body, Op::Print)) {
    ir::Builder builder(print);
    ir::Values operands;
    for (int i = 0; i < kDimensions && context.grid != nullptr; ++i) operands.push_back(global_id(context, builder, i));
    for (const ir::Node* loop = print->owner(); loop != nullptr; loop = loop->owner()) {
      const std::optional<ExitTest> test = is_parallel(loop) ? exit_test_of(*loop) : std::nullopt;
      if (test) operands.push_back(builder.convert(test->comparison->operand(test->counter), ir::Type::I32));
    }
    operands.resize(kDimensions, builder.i32(0));
    operands.insert(operands.end(), print->operands().begin(), print->operands().end());
    print->set_operands(operands);
    print->attributes.text.insert(0, "tornado[%3d,%3d,%3d]> ");
  }
}

}  // namespace landspout::frontend
