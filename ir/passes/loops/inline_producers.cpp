#include "ir/passes/loops/inline_producers.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <map>
#include <ranges>
#include <vector>

#include "ir/analysis/cost.h"
#include "ir/analysis/loop_nest.h"
#include "ir/passes/gpu/coarsen_loops.h"
#include "ir/passes/gpu/rates.h"
#include "ir/passes/loops/remainder.h"
#include "ir/passes/scalar/remove_checks.h"
#include "ir/passes/scalar/simplify.h"
#include "ir/transform/formula.h"
#include "ir/transform/rewrite.h"

namespace landspout::ir {
namespace {

/// Bounds the time of compiling.
constexpr int kMostNodes = 1500;
constexpr int64_t kCacheBytesOfACore = 1 << 20;
constexpr int64_t kBytesOfAnIteration = 16;
constexpr int kManyCores = 8;

/// A load of an output after its producer.
struct Read {
  Node* load;
  Node* consumer;  ///< Around the load, and beside the producer.
  size_t content;  ///< Among those of all the outputs.
  std::vector<Polynomial> iteration;
  size_t first = 0;  ///< The earliest read of that iteration whose values this one can see.
};

bool lies_within(const Node* node, const Region* region) {
  for (; node != nullptr; node = node->owner()) {
    if (node->parent() == region) return true;
  }
  return false;
}

/// How often the loops from `outermost` inwards run `node`, as an I64 before it. Null if one of them does not count.
Value* executions_of(Node* node, const Node* outermost) {
  Builder builder(node);
  Value* count = builder.i64(1);
  for (Node* around = node->owner(); outermost->contains(around); around = around->owner()) {
    if (around->op == Op::If) continue;
    if (around->op != Op::For) return nullptr;
    const ForLoop loop{around};
    count = builder.mul(count, builder.trip_count(loop.low(), loop.high(), loop.step()));
  }
  return count;
}

class Inliner {
 public:
  Inliner(const Producer& producer, PassContext& context) : producer_(producer), context_(context) {}

  /// Drops the stores to those of `outputs` for which it can and should, and returns their buffers.
  Values run(const std::vector<const Output*>& outputs) {
    Values dropped;
    std::map<const Output*, std::vector<Content>> contents;
    for (const Output& output : producer_.outputs()) contents[&output] = hold_in_registers(producer_, output);
    context_.speculation.forget();
    for (const Output* output : outputs) {
      const std::optional<std::vector<Read>> reads = reads_of(*output);
      if (reads && reads->empty()) dropped.push_back(output->buffer);
      if (!reads || reads->empty() || !can_repeat(contents[output], *reads)) continue;
      inlined_.push_back(output->buffer);
      reads_.insert(reads_.end(), reads->begin(), reads->end());
      contents_.insert(contents_.end(), contents[output].begin(), contents[output].end());
    }
    if (!reads_.empty() && inline_if_cheaper(dropped)) dropped.insert(dropped.end(), inlined_.begin(), inlined_.end());
    for (Node* store : collect(*producer_.root(), Op::Store)) {
      if (std::ranges::count(dropped, store->operand(0)) > 0) store->erase();
    }
    return dropped;
  }

 private:
  /// Nothing unless all that later code does with the output is loads whose source is known.
  std::optional<std::vector<Read>> reads_of(const Output& output) const {
    std::vector<Read> reads;
    const auto uses_it = [&](const Node* node) { return std::ranges::count(node->operands(), output.buffer) > 0; };
    for (Node* consumer = producer_.root()->next(); consumer != nullptr; consumer = consumer->next()) {
      if (uses_it(consumer)) return std::nullopt;
      for (Node* load : collect_if(*consumer, uses_it)) {
        if (load->op != Op::Load || !is_free_of_data(load->operand(1)) || !is_in_proportion(load, consumer))
          return std::nullopt;
        const std::optional<Source> source = producer_.source_of(load, output, context_.speculation);
        if (!source) return std::nullopt;
        reads.push_back({load, consumer, contents_.size() + source->element, source->iteration});
      }
    }
    return reads;
  }

  Value* iterations() const {
    Builder builder(producer_.root());
    Value* count = builder.i64(1);
    for (const ForLoop loop : producer_.loops())
      count = builder.mul(count, builder.trip_count(loop.low(), loop.high(), loop.step()));
    return count;
  }

  /// The costs are those of one iteration, so the load must not run much more often than the producer.
  bool is_in_proportion(Node* load, const Node* consumer) const {
    Value* executions = is_parallel_for(consumer) ? executions_of(load, consumer) : nullptr;
    Builder builder(load);
    return executions != nullptr &&
           context_.speculation.compares(Op::Le, executions, builder.add(builder.mul(iterations(), 2), 64), load);
  }

  /// Whether the contents can be computed up to the last read, from memory that is as the producer found it.
  bool can_repeat(const std::vector<Content>& contents, const std::vector<Read>& reads) const {
    const std::optional<Formula> formula = Formula::of(producer_, contents);
    if (!formula) return false;
    for (const Node* node = producer_.root(); node != reads.back().consumer->next(); node = node->next()) {
      const Effects effects = effects_of(*node);
      for (const Value* input : formula->inputs()) {
        const auto own = std::ranges::find(producer_.outputs(), input, &Output::buffer);
        const bool is_left = node == producer_.root() && own != producer_.outputs().end() && !own->reads_before_writing;
        if (effects.opaque || (effects.may_write(input) && !is_left)) return false;
      }
    }
    return true;
  }

  void share_iterations() {
    std::map<const Node*, size_t> order;
    walk(*producer_.root()->parent(), [&](const Node* node) { order.emplace(node, order.size()); });
    std::ranges::sort(reads_, {}, [&](const Read& read) { return order[read.load]; });
    for (Read& read : reads_) {
      const auto serves = [&](const Read& earlier) {
        return earlier.iteration == read.iteration && lies_within(read.load, earlier.load->parent());
      };
      read.first = std::ranges::find_if(reads_, serves) - reads_.begin();
    }
  }

  /// How many times each iteration of a consumer computes the formula, for reads that are all its own.
  double copies_in(const Node& consumer, const std::vector<const Read*>& reads, int cost) const {
    const auto count = static_cast<double>(reads.size());
    // A GPU's work-item runs a block of neighbouring iterations, as large as their size allows, and they share values.
    const int rows = std::min<int>(kBlockSide, std::bit_floor<unsigned>(kMostJammedNodes / (kBlockSide * cost)));
    if (!context_.device.has_work_groups || rows == 0 || !consumer.results().empty() ||
        has_loop(perfect_nest(reads[0]->consumer, /*passes_loads=*/true).back().body()))
      return count;
    double copies = 1;
    for (size_t level = 0; level < producer_.loops().size(); ++level) {
      std::vector<Polynomial> places;
      for (const Read* read : reads) {
        const Polynomial& place = read->iteration[level];
        const auto skips = [](const auto& term) { return !term.first.empty() && std::abs(term.second) != 1; };
        if (std::ranges::any_of(place.terms(), skips)) return count;
        if (std::ranges::count(places, place) == 0) places.push_back(place);
      }
      const auto window = static_cast<double>(places.size());
      const size_t depth = producer_.loops().size() - level;
      copies *= 1 + (window - 1) / (depth == 1 ? kBlockSide : depth == 2 ? rows : 1);
    }
    return std::min(copies, count);
  }

  /// The operations that the device does while a byte comes from its memory.
  double operations_per_byte() const {
    const DeviceTraits& device = context_.device;
    if (device.has_work_groups) {
      const GpuRates rates = rates_of(device.gpu_kind);
      return rates.instructions * kWarp / rates.memory_bytes;
    }
    // Many cores share the bus, and so have less of it each.
    const int64_t cached = kCacheBytesOfACore * device.compute_units / kBytesOfAnIteration;
    if (context_.speculation.is_at_most(iterations(), cached, nullptr)) return device.vector_bytes / 64.0;
    return device.vector_bytes / (device.compute_units >= kManyCores ? 8.0 : 16.0);
  }

  bool inline_if_cheaper(const Values& unread) {
    const Formula formula = *Formula::of(producer_, contents_);
    share_iterations();
    std::map<Node*, std::vector<const Read*>> by_consumer;
    for (size_t i = 0; i < reads_.size(); ++i) {
      if (reads_[i].first == i) by_consumer[reads_[i].consumer].push_back(&reads_[i]);
    }
    const auto bytes_of = [](const Values& buffers) {
      double bytes = 0;
      for (const Value* buffer : buffers) bytes += size_of(buffer->buffer.element);
      return bytes;
    };
    const bool vanishes = producer_.root()->results().empty() &&
                          std::ranges::all_of(effects_of(*producer_.root()).writes, [&](const Value* buffer) {
                            return std::ranges::count(inlined_, buffer) + std::ranges::count(unread, buffer) > 0;
                          });
    Values inputs = formula.streams();
    std::erase_if(inputs, [&](const Value* input) {
      return std::ranges::count(producer_.outputs(), input, &Output::buffer) > 0;
    });
    double added_operations = vanishes ? -formula.cost() : 0;
    double saved_bytes = bytes_of(inlined_) + (vanishes ? bytes_of(inputs) : 0);
    bool fits = true;
    for (const auto& [consumer, reads] : by_consumer) {
      const auto count = static_cast<int>(reads.size());
      fits &= size_of(*consumer) + count * formula.size() <= kMostNodes;
      added_operations += formula.cost() * copies_in(*consumer, reads, cost_of(*consumer) + count * formula.cost());
      const Effects effects = effects_of(*consumer);
      Values spared = inlined_;
      std::erase_if(spared, [&](const Value* buffer) { return !effects.may_read(buffer); });
      Values added = inputs;
      std::erase_if(added, [&](const Value* buffer) { return effects.may_read(buffer); });
      saved_bytes += bytes_of(spared) - bytes_of(added);
    }
    if (!fits || added_operations > saved_bytes * operations_per_byte()) {
      context_.declined(
          producer_.root(),
          fits ? fmt::format("its results go through memory: computing them where they are read would add "
                             "{:.0f} operations for each, to save {:.0f} bytes",
                             added_operations, saved_bytes)
               : "its results go through memory: computing them where they are read would take too much code");
      return false;
    }
    std::vector<std::vector<Content>> built(reads_.size());
    for (size_t i = 0; i < reads_.size(); ++i) {
      if (reads_[i].first == i) built[i] = formula.build(reads_[i].load, reads_[i].iteration);
    }
    for (const Read& read : reads_) prefer_content(read.load, built[read.first][read.content]);
    context_.applied(producer_.root(), "its results are computed where they are read");
    return true;
  }

  const Producer& producer_;
  PassContext& context_;
  Values inlined_;
  std::vector<Content> contents_;
  std::vector<Read> reads_;
};

/// The deferrable parameters that one nest writes, always at the same elements, and that nothing reads before.
Values deferrable_outputs(const Function& function, const PassContext& context) {
  const auto is_deferrable = [&](const Value* buffer) {
    return buffer->node == nullptr && context.program.uses[buffer->index].is_deferred;
  };
  Values buffers;
  if (std::ranges::none_of(function.parameters(), is_deferrable)) return buffers;
  Effects earlier;
  for (Node* node : function.body().nodes()) {
    const std::optional<Producer> producer = is_parallel_for(node) ? Producer::of(node) : std::nullopt;
    const Effects effects = effects_of(*node);
    std::erase_if(buffers, [&](const Value* buffer) { return effects.may_write(buffer); });
    for (const Output& output : producer ? std::span(producer->outputs()) : std::span<const Output>()) {
      Value* buffer = output.buffer;
      if (is_deferrable(buffer) && !buffer->buffer.reduce && output.has_fixed_extent && !output.reads_before_writing &&
          !earlier.may_read(buffer) && !earlier.may_write(buffer))
        buffers.push_back(buffer);
    }
    earlier.reads.insert(earlier.reads.end(), effects.reads.begin(), effects.reads.end());
    earlier.writes.insert(earlier.writes.end(), effects.writes.begin(), effects.writes.end());
  }
  return buffers;
}

}  // namespace

bool inline_producers(Function& function, PassContext& context) {
  Values deferred = deferrable_outputs(function, context);
  const std::shared_ptr<const Module> remainder = split_off_remainder(function, deferred);
  const std::vector<Node*> roots =
      collect_if(function.body(), [](const Node* node) { return node->op == Op::For && !runs_on_device(node); });
  bool changed = false;
  for (Node* root : std::views::reverse(roots)) {
    const auto is_intermediate = [&](const Value* buffer) {
      return std::ranges::count(deferred, buffer) > 0 || (buffer->node != nullptr && buffer->scope() == root->parent());
    };
    if (root->parent() == nullptr || std::ranges::none_of(effects_of(*root).writes, is_intermediate)) continue;
    // The zeros of a new array come from a plain loop.
    const bool is_independent = is_parallel_for(root) || (root->results().empty() && !has_loop(root->region()) &&
                                                          has_disjoint_iterations({root}, context.speculation));
    const std::optional<Producer> producer = is_independent ? Producer::of(root) : std::nullopt;
    if (!producer) continue;
    std::vector<const Output*> outputs;
    for (const Output& output : producer->outputs()) {
      if (is_intermediate(output.buffer)) outputs.push_back(&output);
    }
    if (outputs.empty()) continue;
    const Values dropped = Inliner(*producer, context).run(outputs);
    if (std::ranges::any_of(dropped, [](const Value* buffer) { return buffer->node == nullptr; })) {
      context.applied(root, "its intermediate results are stored only if the program asks for them");
      context.program.remainder = remainder;
    }
    simplify(function);
    context.speculation.forget();
    // Most tests for the producer's ranges are decided, and without them the next producer's reads are shared.
    if (!dropped.empty() && use_ranges(function, context)) simplify(function);
    context.speculation.forget();
    changed = true;
  }
  for (const Value* parameter : function.parameters())
    context.program.uses[parameter->index].is_deferred = std::ranges::count(deferred, parameter) > 0;
  return changed;
}

}  // namespace landspout::ir
