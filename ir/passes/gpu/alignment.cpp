#include "ir/passes/gpu/alignment.h"

#include <algorithm>
#include <bit>

#include "ir/walk.h"

namespace landspout::ir {
namespace {

/// More than this many values in one access would cost more registers than they save instructions.
constexpr int kMostValues = 8;

bool is_multiple(const Polynomial::Product& product, int64_t coefficient, int factor, Speculation& speculation) {
  const int missing = factor >> std::min(std::countr_zero<uint64_t>(coefficient), std::countr_zero<unsigned>(factor));
  return missing == 1 || std::ranges::any_of(product, [&](Value* v) { return speculation.is_multiple(v, missing); });
}

/// The index of an access, without the steps of an inner loop that slides it along: unrolling aligns those.
Polynomial start_of_window(const Node& access, const Region& body) {
  const Polynomial index = Polynomial::of(access.operand(1));
  const ForLoop loop{access.owner()};
  const bool slides = access.op == Op::Load && access.parent() != &body && loop.node->op == Op::For &&
                      loop.step()->is_constant(1) && index.stride(loop.index()) == Polynomial(1);
  return slides ? index.without(loop.index()) + Polynomial::of(loop.low()) : index;
}

}  // namespace

int widest_access(const Value* buffer, const DeviceTraits& device) {
  const int bytes = std::min(buffer->buffer.alignment, device.vector_bytes);
  return std::clamp(bytes / size_of(buffer->buffer.element), 1, kMostValues);
}

std::optional<int> residue(const Polynomial& index, int factor, Speculation& speculation) {
  for (const auto& [product, coefficient] : index.terms()) {
    if (!product.empty() && !is_multiple(product, coefficient, factor, speculation)) return std::nullopt;
  }
  return static_cast<int>(index.constant_term() & (factor - 1));
}

int64_t stream_stride(const Node& node, const Value* index, const Variance& variance) {
  if ((node.op != Op::Load && node.op != Op::Store) || node.operand(0)->buffer.space != Space::Global) return 0;
  const std::optional<Polynomial> stride = variance.stride(node.operand(1), index);
  return stride && stride->as_constant() ? std::abs(*stride->as_constant()) : INT64_MAX;
}

Run aligned_run(const Region& body, const Value* index, const Variance& variance, PassContext& context) {
  const std::vector<Node*> streams = collect_if(body, [&](const Node* node) {
    const int64_t step = stream_stride(*node, index, variance);
    return step > 0 && step <= kMostStreamStride;
  });
  if (streams.empty()) return {};
  Run run{.length = kMostValues};
  for (const Node* access : streams)
    run.length = std::min(run.length, widest_access(access->operand(0), context.device));
  // Stores decide the shift: a load that is off by a little still finds its line in the cache.
  const auto store = std::ranges::find(streams, Op::Store, &Node::op);
  const Node* leader = store != streams.end() ? *store : streams.front();
  for (const Node* access : streams) {
    const std::optional<int> rest =
        residue(start_of_window(*access, body).without(index), run.length, context.speculation);
    if (!rest) return {};
    if (access == leader && variance.stride(access->operand(1), index) == Polynomial(1)) run.shift = *rest;
  }
  return run;
}

}  // namespace landspout::ir
