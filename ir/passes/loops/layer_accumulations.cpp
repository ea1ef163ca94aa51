#include "ir/passes/loops/layer_accumulations.h"

#include <algorithm>

#include "ir/analysis/loop_nest.h"
#include "ir/clone.h"
#include "ir/transform/nest.h"
#include "ir/transform/rehearsal.h"
#include "ir/transform/rewrite.h"
#include "ir/transform/scan.h"
#include "ir/transform/waves.h"

namespace landspout::ir {
namespace {

/// A shorter loop is done in order before two scans would be.
constexpr int64_t kFewestIterations = 1 << 16;
/// Fewer cores do not make up for the passes over the table, unless the lanes of their vectors share a recurrence.
constexpr int kFewestCores = 8;

bool is_candidate(ForLoop loop) {
  if (loop.kind() >= LoopKind::Parallel || loop.carried_count() < 2 || loop.body().last()->op != Op::Yield ||
      loop.index()->type != Type::I32 || !loop.step()->is_constant(1) || runs_on_device(loop.node) ||
      has_loop(loop.body()) || escapes(*loop.node))
    return false;
  const Effects effects = effects_of(*loop.node);
  return std::ranges::none_of(effects.reads, [&](const Value* buffer) { return effects.may_write(buffer); });
}

class Layers {
 public:
  Layers(ForLoop loop, PassContext& context) : loop_(loop), context_(context) {}

  /// Returns whether it has built anything.
  bool split() {
    if (!find_first_layer()) return false;
    Values kept;
    for (const size_t position : first_) kept.push_back(loop_.carried(position));
    Speculation& speculation = context_.speculation;
    const std::optional<Waves> waves = has_trips(loop_, kFewestIterations, loop_.node, speculation)
                                           ? Waves::plan(loop_, kept, context_.device, speculation, !has_machine_)
                                           : std::nullopt;
    if (!waves) return true;
    tables_ = waves->allocate(kept);
    ForLoop writer{};
    ForLoop reader{};
    Values results = waves->run([&](Builder& builder, Value* first, Value* count, const Values& before) {
      writer = write_tables(copy_of_loop(builder, first, count, before));
      reader = read_tables(copy_of_loop(builder, first, count, before));
      Values after = reader.node->results();
      for (const size_t position : first_) after[position] = writer.node->result(position);
      return after;
    });
    speculation.forget();
    if (!can_scan(reader, find_accumulations(reader, context_.options.fast_math)) || !keeps_first_layer(writer) ||
        (reader.kind() == LoopKind::Sequential && !has_disjoint_iterations(reader, speculation))) {
      if (waves->is_one()) reader.node->erase();
      (waves->is_one() ? writer.node : writer.node->owner())->erase();
      return true;
    }
    context_.applied(loop_.node, "the running values that others depend on are worked out first");
    loop_.node->replace_with(results);
    return true;
  }

 private:
  /// The accumulations that the other carried values depend on.
  bool find_first_layer() {
    const Accumulations accumulations = find_accumulations(loop_, context_.options.fast_math);
    if (!accumulations.obstacle || !can_rehearse(loop_, influence_of_carried(loop_))) return false;
    int fewest_cores = kFewestCores;
    Values others = loop_.body().last()->operands();
    for (const Accumulation& each : accumulations.found) {
      for (const size_t position : each.carried) others[position] = nullptr;
    }
    for (const Accumulation& each : accumulations.found) {
      Values carried;
      for (const size_t position : each.carried) carried.push_back(loop_.carried(position));
      const Influence influence(*loop_.node, carried);
      if (std::ranges::none_of(others, [&](const Value* next) { return influence.reaches(next); })) continue;
      first_.insert(first_.end(), each.carried.begin(), each.carried.end());
      has_machine_ |= !each.states.empty();
      if (each.is_linear) fewest_cores = 2;
    }
    const DeviceTraits& device = context_.device;
    return !first_.empty() && (device.has_work_groups || device.compute_units >= fewest_cores);
  }

  /// Cutting the checks short may have hidden an accumulation's form.
  bool keeps_first_layer(ForLoop writer) const {
    std::vector<size_t> lost = first_;
    for (const Accumulation& each : find_accumulations(writer, context_.options.fast_math).found) {
      for (const size_t position : each.carried) std::erase(lost, position);
    }
    return lost.empty();
  }

  /// It counts from 0.
  ForLoop copy_of_loop(Builder& builder, Value* first, Value* count, const Values& before) const {
    const ForLoop copy{Cloner().clone(builder, *loop_.node)};
    copy.node->set_operand(0, first);
    renumber(copy, count, copy.step());
    for (size_t i = 0; i < before.size(); ++i) copy.node->set_operand(ForLoop::kFirstInitial + i, before[i]);
    return copy;
  }

  /// An iteration that fails here fails in the second loop too, so what follows it does not matter.
  ForLoop write_tables(ForLoop copy) {
    const std::vector<Node*> guards = strip_for_rehearsal(copy, influence_of_carried(copy));
    if (!guards.empty()) {
      Node* block = enclose_body(copy);
      const Values& arguments = copy.body().arguments();
      for (Node* guard : guards) break_unless(guard, block, {arguments.begin() + 1, arguments.end()});
    }
    Builder builder(copy.body().first());
    for (size_t i = 0; i < first_.size(); ++i)
      builder.store(tables_[i], copy.index(), to_cell(builder, copy.carried(first_[i])));
    return copy;
  }

  ForLoop read_tables(ForLoop copy) {
    Builder builder(copy.body().first());
    for (size_t i = 0; i < first_.size(); ++i) {
      Value* carried = copy.carried(first_[i]);
      carried->replace_with(from_cell(builder, builder.load(tables_[i], copy.index()), carried->type));
      copy.body().last()->set_operand(first_[i], carried);
    }
    return copy;
  }

  ForLoop loop_;
  PassContext& context_;
  std::vector<size_t> first_;  // Positions among the carried values.
  bool has_machine_ = false;   // Its states are known only from its start, so it allows no second wave.
  Values tables_;
};

}  // namespace

bool layer_accumulations(Function& function, PassContext& context) {
  bool changed = false;
  for (Node* node : collect(function.body(), Op::For)) {
    if (!is_candidate({node}) || !Layers({node}, context).split()) continue;
    context.speculation.forget();
    changed = true;
  }
  return changed;
}

}  // namespace landspout::ir
