#include "ir/passes/cpu/map_chunks.h"

#include <algorithm>
#include <numeric>

#include "ir/analysis/closeness.h"
#include "ir/analysis/loop_nest.h"
#include "ir/clone.h"
#include "ir/edit.h"
#include "ir/passes/cpu/lanes.h"
#include "ir/transform/nest.h"
#include "ir/transform/rewrite.h"
#include "ir/walk.h"

namespace landspout::ir {
namespace {

/// Enough for the threads to even out iterations of different lengths.
constexpr int kChunksPerThread = 16;
/// Operations that make the call of a chunk negligible.
constexpr int kLeastChunkWork = 32 * 1024;
/// The back end runs up to this many vectors at once.
constexpr int kMostVectors = 4;
constexpr int kLeastColumns = 8;
constexpr int kLeastStream = 32;
/// A count that shrinks to nothing keeps all threads busy for most of its work if it starts so many times too large.
constexpr int kShrinkage = 4;

std::vector<Node*> innermost_loops(const Nest& nest) {
  return collect_if(nest.body(), [](const Node* node) { return is_loop(node->op) && !has_loop(node->region()); });
}

bool checks_before_writing(const Node& loop) {
  bool has_written = false;
  bool checks_late = false;
  walk(loop, [&](const Node* node) {
    has_written |= node->op == Op::Print || class_of(node->op) == OpClass::Write;
    checks_late |= has_written && node->op == Op::Guard;
  });
  return !checks_late;
}

/// Whether an inner loop may be long, steps through memory in order and may run in any order, so that it suits the
/// vector unit better than its nest does.
bool streams(Node* node, Speculation& speculation) {
  const ForLoop loop{node};
  if (node->op != Op::For || !checks_before_writing(*node) || !free_combiners(loop)) return false;
  const Variance variance(*node, {loop.index()});
  const auto jumps = [&](const Node* access) {
    if (!is_access(access->op)) return false;
    const std::optional<Polynomial> stride = variance.stride(access->operand(1), loop.index());
    if (!stride) return !is_parallel_for(node) || !stays_close(access->operand(1), loop.index(), variance);
    return std::abs(stride->as_constant().value_or(INT32_MAX)) > (is_parallel_for(node) ? 2 : 1);
  };
  if (!loop.step()->is_constant(1) || !any_within(*node, [](const Node* inner) { return is_access(inner->op); }) ||
      any_within(*node, jumps))
    return false;
  Value* length = Builder(node).sub(loop.high(), loop.low());
  return !speculation.is_at_most(length, kLeastStream - 1, node) &&
         (is_parallel_for(node) || has_disjoint_iterations(loop, speculation));
}

void vectorize(Node* loop) {
  make_lanes({loop}, *free_combiners({loop}));
  if (contains(*loop, Op::Guard)) loop->attributes.role = Role::UnrankedChecks;
}

/// Whether only an iteration with a certain index runs the loop, as under `if (i == n - 1)`. In a vector it would be
/// alone, and each of its steps slower.
bool is_for_one_iteration(const Node* loop, const Nest& nest) {
  for (const Node* node = loop; node->parent() != &nest.body(); node = node->owner()) {
    const Node* branch = node->owner();
    const Node* test = branch->op == Op::If ? branch->operand(0)->node : nullptr;
    if (test == nullptr || test->op != (node->parent() == &branch->region(0) ? Op::Eq : Op::Ne) ||
        !is_integer(test->operand(0)->type))
      continue;
    const Polynomial difference = Polynomial::of(test->operand(0)) - Polynomial::of(test->operand(1));
    const Value* index = nest.index(nest.depth() - 1);
    const auto varies = [&](const Value* factor) { return nest.root()->defines_inside(factor); };
    if (difference != difference.without(index) && !difference.without(index).has_factor(varies)) return true;
  }
  return false;
}

/// A nest as rows and columns. One of its dimensions gives the columns, and all the others together the rows.
class Table {
 public:
  Table(const Nest& nest, PassContext& context) : nest_(nest), context_(context), builder_(nest.root()) {
    const auto has_lanes = [&] { return !collect_if(nest.body(), is_lanes_loop).empty(); };
    const std::vector<Node*> inner = innermost_loops(nest);
    if (!has_lanes())
      std::ranges::copy_if(inner, std::back_inserter(streams_),
                           [&](Node* loop) { return streams(loop, context.speculation); });
    if (streams_ == inner) std::ranges::for_each(streams_, vectorize);
    is_vectorized_ = has_lanes();
    if (!choose_columns()) {
      nest_ = collapse(nest_, order_, context.speculation);
      builder_.move_before(nest_.root());
      choose_columns();
    }
  }

  void map() {
    Value* columns = nest_.count(order_.front());
    const auto [height, width] = chunk_shape(columns);
    if (!fills_vectors_) std::ranges::for_each(streams_, vectorize);
    Value* across = builder_.divide_rounding_up(columns, width);
    Value* chunks = builder_.convert(builder_.mul(across, builder_.divide_rounding_up(rows_, height)), Type::I32);
    Values partials;
    for (const Value* result : nest_.root()->results())
      partials.push_back(builder_.alloc(cell_of(result->type), Space::Global, chunks));
    const Node* grid = builder_.grid({chunks}, {}, [&](const Values& group, const Values&) {
      Value* chunk = builder_.convert(group[0], columns->type);
      Value* band = nest_.depth() > 1 ? builder_.op(Op::UDiv, {chunk, across}) : number(0);
      const Range row_range = range(band, height, rows_);
      const Values results = run(row_range, range(builder_.sub(chunk, builder_.mul(band, across)), width, columns));
      for (size_t i = 0; i < partials.size(); ++i) builder_.store(partials[i], group[0], to_cell(builder_, results[i]));
    });
    context_.applied(
        grid, is_vectorized_ || !fills_vectors_
                  ? "runs in chunks on the thread pool"
                  : "runs in chunks on the thread pool, with an iteration in each lane of a vector where that pays");
    nest_.root()->replace_with(nest_.reduces() ? combine(partials, chunks) : Values());
  }

 private:
  struct Range {
    Value* low;
    Value* high;
  };

  Value* number(int64_t value) const { return builder_.constant(nest_.index(0)->type, value); }
  bool is_at_least(Value* count, int64_t least) const {
    return context_.speculation.is_at_least(count, least, nest_.root());
  }

  /// Returns false if the nest is better off as one loop.
  bool choose_columns() {
    // Of several failures the first is reported, so a chunk with checks keeps the order of the source.
    const bool keeps_order = is_vectorized_ || contains(nest_.body(), Op::Guard);
    order_.resize(nest_.depth());
    std::iota(order_.rbegin(), order_.rend(), 0);
    if (!keeps_order) order_ = dimensions_by_stride(nest_, Variance(*nest_.root(), nest_.indices()));
    rows_ = number(1);
    if (nest_.depth() == 1) return true;
    if (is_vectorized_ || !nest_.is_narrow() || total_count(nest_, context_.speculation)->type != Type::I32)
      return false;
    // A count that changes between launches, as in an elimination, is judged by its largest.
    const auto is_long = [&](size_t dimension) {
      Value* count = nest_.count(dimension);
      return is_at_least(count, kLeastColumns) || !context_.speculation.is_at_most(count, kLeastStream, nest_.root());
    };
    const auto first_long = std::ranges::find_if(order_, is_long);
    if (first_long == order_.end() || (keeps_order && first_long != order_.begin())) return false;
    std::rotate(order_.begin(), first_long, first_long + 1);
    for (size_t i = 1; i < order_.size(); ++i) rows_ = builder_.mul(rows_, nest_.count(order_[i]));
    return true;
  }

  std::pair<Value*, Value*> chunk_shape(Value* columns) {
    const int threads = context_.device.compute_units;
    const bool is_heavy = has_loop(nest_.body());
    Value* total = builder_.mul(rows_, columns);
    int granule = kMostVectors * lane_count(context_.device);
    // A few long iterations need all the threads more than they need full vectors. A count that changes between
    // launches is judged by its largest, unless data decides it.
    const auto reaches = [&](int64_t least) {
      Speculation& speculation = context_.speculation;
      const bool is_bounded = speculation.peek(total, nest_.root()).high < Nest::kMaxNarrowCount;
      return is_at_least(total, least) ||
             (is_bounded && !speculation.is_at_most(total, kShrinkage * least, nest_.root()));
    };
    if (is_heavy && !is_vectorized_) {
      while (granule > 1 && !reaches(int64_t{granule} * threads)) granule /= 4;
    }
    const auto is_lone = [&](const Node* loop) { return is_for_one_iteration(loop, nest_); };
    if (is_heavy && std::ranges::all_of(innermost_loops(nest_), is_lone)) granule = 1;
    fills_vectors_ = granule > 1;
    if (is_vectorized_ || !fills_vectors_) granule = 1;
    const int least = is_heavy ? granule : std::max(1, kLeastChunkWork / size_of(*nest_.root()));
    Value* share = builder_.max(builder_.divide_rounding_up(total, number(kChunksPerThread * threads)), number(least));
    Value* width = builder_.mul(builder_.divide_rounding_up(builder_.min(share, columns), number(granule)), granule);
    return {nest_.depth() > 1 ? builder_.max(builder_.op(Op::UDiv, {share, columns}), number(1)) : number(1), width};
  }

  Range range(Value* part, Value* length, Value* count) {
    Value* low = builder_.mul(part, length);
    return {low, builder_.add(low, builder_.min(length, builder_.sub(count, low)))};
  }

  Values run(Range rows, Range columns) {
    Cloner cloner;
    const auto run_column = [&](Value* column, const Values& carried) {
      cloner.map(nest_.index(order_.front()), column);
      for (size_t i = 0; i < carried.size(); ++i) cloner.map(nest_.loops.back().carried(i), carried[i]);
      return cloner.clone_body(builder_, nest_.body());
    };
    const auto run_row = [&](Value* row, const Values& carried) {
      for (size_t i = 1; i < order_.size(); ++i) {
        Value* count = nest_.count(order_[i]);
        Value* above = i + 1 < order_.size() ? builder_.op(Op::UDiv, {row, count}) : number(0);
        cloner.map(nest_.index(order_[i]), builder_.sub(row, builder_.mul(above, count)));
        row = above;
      }
      const ForLoop loop = builder_.for_loop(columns.low, columns.high, number(1), carried, run_column);
      if (!is_vectorized_ && fills_vectors_) make_lanes(loop, nest_.root()->attributes.combiners);
      return loop.node->results();
    };
    const Values identities = nest_.loops.front().initials();
    if (nest_.depth() == 1) return run_row(nullptr, identities);
    return builder_.for_loop(rows.low, rows.high, number(1), identities, run_row).node->results();
  }

  Values combine(const Values& partials, Value* chunks) {
    const auto add_chunk = [&](Value* chunk, Values totals) {
      for (size_t i = 0; i < totals.size(); ++i) {
        Value* partial = from_cell(builder_, builder_.load(partials[i], chunk), totals[i]->type);
        totals[i] = builder_.op(nest_.root()->attributes.combiners[i], {totals[i], partial});
      }
      return totals;
    };
    return builder_.for_loop(builder_.i32(0), chunks, builder_.i32(1), nest_.loops.front().initials(), add_chunk)
        .node->results();
  }

  Nest nest_;
  PassContext& context_;
  Builder builder_;
  std::vector<size_t> order_;  // The dimensions, fastest first.
  std::vector<Node*> streams_;
  Value* rows_ = nullptr;
  bool is_vectorized_ = false;  // The body has Lanes loops of its own.
  bool fills_vectors_ = true;
};

}  // namespace

bool map_chunks(Function& function, PassContext& context) {
  if (context.device.has_work_groups) return false;
  const std::vector<Nest> nests = host_nests(function);
  for (const Nest& nest : nests) Table(nest, context).map();
  return !nests.empty();
}

}  // namespace landspout::ir
