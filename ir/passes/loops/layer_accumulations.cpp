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
constexpr int kMostLayers = 3;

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

  /// Returns whether it has replaced the loop, by at most so many `more` loops than two.
  bool split(int more) {
    if (!find_first_layer()) return false;
    Values kept;
    for (const size_t position : first_) kept.push_back(loop_.carried(position));
    Speculation& speculation = context_.speculation;
    if (!has_trips(loop_, kFewestIterations, loop_.node, speculation)) return false;
    const std::optional<Waves> waves = Waves::plan(loop_, kept, context_.device, speculation, !has_machine_);
    if (!waves) return false;
    tables_ = waves->allocate(kept);
    ForLoop writer{};
    ForLoop reader{};
    const auto run_wave = [&](Builder& builder, Value* first, Value* count, const Values& before) {
      writer = write_tables(copy_of_loop(builder, first, count, before));
      reader = read_tables(copy_of_loop(builder, first, count, before));
      Values after = reader.node->results();
      for (const size_t position : first_) after[position] = writer.node->result(position);
      return after;
    };
    Builder builder(loop_.node);
    Node* attempt = builder.node(Op::Block);
    for (const Value* result : loop_.node->results()) attempt->add_result(result->type);
    builder.fill(attempt->add_region(), [&] { return waves->run(builder, run_wave); });
    speculation.forget();
    const bool holds =
        keeps_first_layer(writer) && (runs_in_parts(reader) || (more > 0 && Layers(reader, context_).split(more - 1)));
    if (holds) {
      context_.applied(loop_.node, "the running values that others depend on are worked out first");
      loop_.node->replace_with(attempt->results());
      inline_region(attempt->region());
    } else {
      attempt->erase();
    }
    speculation.forget();
    return holds;
  }

 private:
  bool runs_in_parts(ForLoop loop) const {
    return can_scan(loop, find_accumulations(loop, context_.options.fast_math)) &&
           (loop.kind() != LoopKind::Sequential || has_disjoint_iterations(loop, context_.speculation));
  }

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
  for (Node* node : collect(function.body(), Op::For))
    changed |= is_candidate({node}) && Layers({node}, context).split(kMostLayers - 2);
  return changed;
}

}  // namespace landspout::ir
