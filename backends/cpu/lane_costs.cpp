#include "backends/cpu/lane_costs.h"

#include <algorithm>
#include <bit>
#include <span>

#include "ir/edit.h"
#include "ir/walk.h"

namespace landspout::backends::cpu {
namespace {
using ir::Node;
using ir::Op;

constexpr int kMostVectors = 4;
/// Past this many nodes a loop body has work enough to keep the processor busy.
constexpr int kLongBody = 80;
/// In scalar operations, for each lane.
constexpr int kWorkOfAGather = 12;
constexpr int kWorkOfAScatter = 24;
constexpr int kWorkOfAFunction = 40;
constexpr int kWorkOfADivision = 12;
constexpr int kLatencyOfASum = 10;

std::vector<Node*> hot_loops(ir::ForLoop loop) {
  const auto is_loop = [](const Node* node) { return ir::is_loop(node->op); };
  std::vector<Node*> innermost = ir::collect_if(
      *loop.node, [&](const Node* node) { return is_loop(node) && ir::collect_if(*node, is_loop).empty(); });
  if (innermost.empty()) innermost.push_back(loop.node);
  return innermost;
}

/// A value carried around a short loop waits for its own last operation, so several vectors have to take turns.
int vectors_to_hide_latency(const Node& loop, const Divergence& divergence) {
  int registers = 0;
  for (const ir::Value* argument : std::span(loop.region().arguments()).subspan(loop.op == Op::For ? 1 : 0)) {
    if (divergence.varies(argument)) registers += std::max(1, ir::bit_width(argument->type) / 32);
  }
  if (registers == 0 || registers > 4 || size_of(loop) > kLongBody) return 1;
  return registers <= 2 ? kMostVectors : 2;
}

/// Leaves out what a failed check does.
int work_of(const ir::Region& region) {
  int work = 0;
  for (const Node* node = region.first(); node != region.last() && region.last()->op != Op::Return;
       node = node->next()) {
    const bool divides = node->op == Op::Div || node->op == Op::Rem || node->op == Op::Sqrt;
    work += ir::is_math(node->op) ? kWorkOfAFunction : divides ? kWorkOfADivision : 1;
    for (const ir::Region* inner : node->regions()) work += work_of(*inner);
  }
  return work;
}

bool is_bound_by_stacks(const Node& loop, const Divergence& divergence) {
  const std::vector<Node*> pushes = ir::collect_if(loop, [&](const Node* node) {
    return node->op == Op::Store && divergence.is_per_lane(node->operand(0)) && divergence.varies(node->operand(1));
  });
  return work_of(loop.region()) < kWorkOfAScatter * std::ssize(pushes);
}

}  // namespace

bool is_bound_by_gathers(ir::ForLoop loop) {
  const Divergence divergence(loop);
  return std::ranges::all_of(hot_loops(loop), [&](const Node* hot) {
    // The steps of a search wait for each other and for mispredicted branches, so lanes gain even with gathers.
    // But a stack for each lane, as recursion has, is written and read back at scattered places all the time.
    if (hot->op == Op::Loop) return is_bound_by_stacks(*hot, divergence);
    const std::vector<Node*> gathers = ir::collect_if(*hot, [&](const Node* node) {
      return (node->op == Op::Load || node->op == Op::Store) && hot->defines_inside(node->operand(1)) &&
             divergence.is_scattered(*node);
    });
    const auto is_float = [](const ir::Value* value) { return ir::is_float(value->type); };
    const int waiting = std::ranges::any_of(hot->results(), is_float) ? kLatencyOfASum : 0;
    return waiting + work_of(hot->region()) < kWorkOfAGather * std::ssize(gathers);
  });
}

int vectors_at_a_time(ir::ForLoop loop, const Divergence& divergence) {
  const int wanted = loop.node->attributes.unroll;
  if (wanted != 0) return static_cast<int>(std::bit_floor<unsigned>(wanted));
  if (divergence.has_row_walks() || size_of(*loop.node) > 4 * kLongBody) return 1;
  int vectors = kMostVectors;
  for (const Node* hot : hot_loops(loop)) vectors = std::min(vectors, vectors_to_hide_latency(*hot, divergence));
  return vectors;
}

}  // namespace landspout::backends::cpu
