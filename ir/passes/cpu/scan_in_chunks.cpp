#include "ir/passes/cpu/scan_in_chunks.h"

#include <algorithm>

#include "ir/analysis/affine.h"
#include "ir/edit.h"
#include "ir/passes/cpu/lanes.h"
#include "ir/transform/rewrite.h"

namespace landspout::ir {
namespace {

constexpr int kChunksPerThread = 8;
constexpr int kVectorsPerThread = 2;
/// The ints in a cache line.
constexpr int kLine = 16;
/// Operations that make the call of a chunk negligible.
constexpr int kLeastChunkWork = 64 * 1024;
/// A long scan goes in waves, with so many chunks of this length for each thread, so that the second pass over a wave
/// finds its input in the core's cache.
constexpr int kChunksInAWave = 2;
constexpr int kCachedLength = 64 * 1024;
constexpr int kFewestWaves = 8;
/// An output of this many elements stays in no cache.
constexpr int kLeastStreamedLength = 1 << 24;

/// A store that goes through the cache first reads the line that it replaces. Returns whether any now goes around it.
bool stream_outputs(ForLoop loop) {
  const Effects effects = effects_of(*loop.node);
  const std::vector<Node*> stores = collect(*loop.node, Op::Store);
  bool streams = false;
  for (Node* store : stores) {
    const Value* buffer = store->operand(0);
    const auto shares_buffer = [&](const Node* other) { return may_alias(other->operand(0), buffer); };
    const Polynomial index = Polynomial::of(store->operand(1));
    const bool is_dense =
        store->parent() == &loop.body() && index.stride(loop.index()) == Polynomial(1) &&
        !index.without(loop.index()).has_factor([&](Value* v) { return loop.node->defines_inside(v); });
    streams |= store->attributes.relaxed = is_dense && size_of(buffer->buffer.element) >= 4 &&
                                           !effects.may_read(buffer) &&
                                           std::ranges::count_if(stores, shares_buffer) == 1;
  }
  return streams;
}

class ChunkedScan {
 public:
  ChunkedScan(Scan& scan, PassContext& context)
      : scan_(scan), loop_(scan.loop()), context_(context), builder_(loop_.node) {}

  Values run() {
    const int threads = context_.device.compute_units;
    if (scan_.has_recurrence() && !has_loop(loop_.body()) && !contains(*loop_.node, Op::Guard)) return run_in_lanes();
    summaries_ = scan_.allocate(builder_, Space::Global, builder_.i32(kChunksPerThread * threads));
    // Branches on data cost more than memory does, and make the threads end each wave at different times.
    const bool is_straight = !any_within(loop_.body(), [](const Node* node) { return !node->regions().empty(); });
    const int64_t wave = int64_t{kChunksInAWave} * threads * kCachedLength;
    if (scan_.replays() && is_straight && has_iterations(kFewestWaves * wave) &&
        context_.speculation.is_at_most(loop_.high(), INT32_MAX - wave, loop_.node))
      return run_in_waves(builder_.constant(Type::I32, wave));
    const int least = has_loop(loop_.body()) ? 1 : std::max(1, kLeastChunkWork / size_of(*loop_.node));
    Value* share = builder_.divide_rounding_up(loop_.high(), builder_.i32(kChunksPerThread * threads));
    length_ = builder_.max(share, builder_.i32(least));
    return run_range(builder_.i32(0), loop_.high(), loop_.initials());
  }

 private:
  bool has_iterations(int64_t least) { return context_.speculation.is_at_least(loop_.high(), least, loop_.node); }

  Values run_in_waves(Value* wave) {
    length_ = builder_.i32(kCachedLength);
    streams_ = has_iterations(kLeastStreamedLength);
    const auto run_wave = [&](Value* first, const Values& before) {
      return run_range(first, builder_.min(wave, builder_.sub(loop_.high(), first)), before);
    };
    return builder_.for_loop(builder_.i32(0), loop_.high(), wave, loop_.initials(), run_wave).node->results();
  }

  /// Each step of a recurrence waits for the one before, so each lane of a vector takes a chunk. What equal chunks
  /// leave over runs in order.
  Values run_in_lanes() {
    const int lanes = lane_count(context_.device);
    const int groups = kVectorsPerThread * context_.device.compute_units;
    Value* zero = builder_.i32(0);
    Value* chunks = builder_.i32(groups * lanes);
    summaries_ = scan_.allocate(builder_, Space::Global, chunks);
    // An odd number of cache lines keeps the lanes in different sets of the cache.
    Value* lines = builder_.op(Op::UDiv, {builder_.max(loop_.high(), zero), builder_.mul(chunks, kLine)});
    length_ = builder_.mul(builder_.max(builder_.either(builder_.add(lines, -1), builder_.i32(1)), zero), kLine);
    const auto run_pass = [&](ForLoop original, bool sums_up) {
      builder_.grid({builder_.i32(groups)}, {}, [&](const Values& group, const Values&) {
        make_lanes(builder_.for_each(zero, builder_.i32(lanes), [&](Value* lane) {
          Value* chunk = builder_.add(builder_.mul(group[0], lanes), lane);
          const Values start = sums_up ? scan_.blank() : scan_.read(builder_, summaries_, chunk);
          const ForLoop copy = run_from(original, builder_.mul(chunk, length_), start);
          renumber(copy, length_, copy.step());
          if (sums_up) Scan::write(builder_, summaries_, chunk, copy.node->results());
        }));
      });
    };
    run_pass(scan_.first_pass(), true);
    const Values state = join_chunks(chunks, loop_.initials());
    const Values totals = run_from(loop_, builder_.mul(chunks, length_), state).node->results();
    if (scan_.replays()) run_pass(loop_, false);
    return totals;
  }

  ForLoop run_from(ForLoop original, Value* low, const Values& start) {
    const ForLoop copy{Cloner().clone(builder_, *original.node)};
    copy.node->set_operand(0, low);
    for (size_t i = 0; i < start.size(); ++i) copy.node->set_operand(ForLoop::kFirstInitial + i, start[i]);
    return copy;
  }

  /// For a replay, each summary gives way to the state that its chunk starts with.
  Values join_chunks(Value* chunks, const Values& before) {
    const auto join = [&](Value* chunk, const Values& state) {
      const Values summary = scan_.read(builder_, summaries_, chunk);
      if (scan_.replays()) Scan::write(builder_, summaries_, chunk, state);
      return scan_.join(builder_, state, summary);
    };
    return builder_.for_loop(builder_.i32(0), chunks, builder_.i32(1), before, join).node->results();
  }

  ForLoop run_chunk(ForLoop original, Value* first, Value* chunk, const Values& start) {
    Value* low = builder_.add(first, builder_.mul(chunk, length_));
    Value* high = builder_.add(low, builder_.min(length_, builder_.sub(loop_.high(), low)));
    const ForLoop copy = run_from(original, low, start);
    copy.node->set_operand(1, high);
    return copy;
  }

  Values run_range(Value* first, Value* count, const Values& before) {
    Value* chunks = builder_.max(builder_.divide_rounding_up(count, length_), builder_.i32(1));
    builder_.grid({chunks}, {}, [&](const Values& group, const Values&) {
      const ForLoop copy = run_chunk(scan_.first_pass(), first, group[0], scan_.blank());
      if (scan_.combiners() && scan_.replays() && !has_loop(copy.body())) make_lanes(copy, *scan_.combiners());
      Scan::write(builder_, summaries_, group[0], copy.node->results());
    });
    Values totals = join_chunks(chunks, before);
    if (!scan_.replays()) return totals;
    builder_.grid({chunks}, {}, [&](const Values& group, const Values&) {
      const ForLoop copy = run_chunk(loop_, first, group[0], scan_.read(builder_, summaries_, group[0]));
      if (streams_ && stream_outputs(copy)) builder_.node(Op::Fence);
    });
    return totals;
  }

  Scan& scan_;
  ForLoop loop_;
  PassContext& context_;
  Builder builder_;
  Values summaries_;
  Value* length_ = nullptr;  // Of a chunk.
  bool streams_ = false;
};

}  // namespace

void scan_in_chunks(Scan& scan, PassContext& context) {
  const Values totals = ChunkedScan(scan, context).run();
  context.applied(
      scan.loop().node,
      scan.replays()
          ? "runs in chunks on the thread pool, after a first pass has found the values that each starts with"
          : "runs in chunks on the thread pool, whose results are joined in order");
  scan.finish(totals);
}

}  // namespace landspout::ir
