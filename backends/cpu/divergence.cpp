#include "backends/cpu/divergence.h"

#include <algorithm>

#include "backends/cpu/row_walk.h"
#include "ir/walk.h"

namespace landspout::backends::cpu {
using ir::Node;
using ir::Op;

namespace {

constexpr int64_t kLeastRowDistance = 5;

bool is_in_inner_loop(const Node* node, const Node* outer) {
  return ir::enclosing(node, Op::For) != outer || outer->contains(ir::enclosing(node, Op::Loop));
}

}  // namespace

Divergence::Divergence(ir::ForLoop loop) : loop_(loop), variance_(*loop.node, {loop.index()}) {
  for (const Node* exit : ir::collect(*loop.node, Op::Return))
    last_return_ = is_in_inner_loop(exit, loop.node) ? nullptr : exit;
  classify(loop.body());
  ir::walk(loop.body(), [this](const Node* node) {
    trace_data(*node);
    if (node->op == Op::Return && !aborts(*node)) divergent_.insert(loop_.node);
    if (is_jump(*node) && diverges(left_by(*node))) {
      for (const Node* crossed : crossed_by(*node)) dropping_.insert(crossed);
    }
    if (ir::is_access(node->op) && node->owner() != loop_.node && !diverges(*node->owner()) &&
        !is_per_lane(node->operand(0)) && is_scattered(*node) && walks_row(*node)) {
      row_walks_.insert(node);
    }
  });
}

void Divergence::trace_data(const Node& node) {
  const auto is_from_data = [this](const ir::Value* value) { return from_data_.contains(value); };
  if (node.op == Op::For) {
    if (is_from_data(node.operand(0))) from_data_.insert(node.region().argument(0));
  } else if (node.op == Op::Load || std::ranges::any_of(node.operands(), is_from_data)) {
    for (const ir::Value* result : node.results()) {
      if (varies(result)) from_data_.insert(result);
    }
  }
}

bool Divergence::is_scattered(const Node& access) const {
  return !is_row_walk(access) && (from_data_.contains(access.operand(1)) || is_far_apart(access.operand(1)));
}

void Divergence::classify(const ir::Region& region) {
  for (const Node* node = region.first(); node != nullptr; node = node->next()) {
    for (const ir::Region* inner : node->regions()) classify(*inner);
    if (splits_lanes(*node)) divergent_.insert(node);
  }
}

bool Divergence::splits_lanes(const Node& node) const {
  switch (node.op) {
    case Op::If: return varies(node.operand(0)) && !aborting_side(node);
    case Op::For: return varies(node.operand(0)) || varies(node.operand(1)) || varies(node.operand(2));
    case Op::Block:
    case Op::Loop:
      return std::ranges::any_of(ir::exits_of(node), [this](const Node* exit) {
        return exit->op == Op::Break &&
               std::ranges::any_of(crossed_by(*exit), [this](const Node* crossed) { return diverges(*crossed); });
      });
    default: return false;
  }
}

bool Divergence::aborts(const Node& terminator) const {
  if (terminator.op != Op::Return) return terminator.op == Op::Unreachable;
  return &terminator == last_return_ || variance_.of_control(&terminator) == 0;
}

const Node& Divergence::left_by(const Node& terminator) const {
  return terminator.op == Op::Break    ? *terminator.target
         : terminator.op == Op::Return ? *loop_.node
                                       : *terminator.owner();
}

bool Divergence::is_jump(const Node& node) const {
  return node.op == Op::Break || (node.op == Op::Return && !aborts(node));
}

std::vector<const Node*> Divergence::crossed_by(const Node& jump) const {
  std::vector<const Node*> crossed;
  for (const Node* node = jump.owner(); node != &left_by(jump); node = node->owner()) crossed.push_back(node);
  return crossed;
}

std::optional<size_t> Divergence::aborting_side(const Node& branch) const {
  const auto stays_in_loop = [&](const Node* node) { return is_jump(*node) && !branch.contains(&left_by(*node)); };
  for (const size_t side : {0, 1}) {
    const ir::Region& region = branch.region(side);
    if (aborts(*region.last()) && ir::collect_if(region, stays_in_loop).empty()) return side;
  }
  return std::nullopt;
}

bool Divergence::is_per_lane(const ir::Value* buffer) const {
  return buffer->buffer.space == ir::Space::Private && loop_.node->defines_inside(buffer);
}

bool Divergence::is_far_apart(ir::Value* index) const {
  // An irregular index, such as a clamped one, is often contiguous all the same.
  const std::optional<ir::Polynomial> stride = variance_.stride(index, loop_.index());
  return stride && std::abs(stride->as_constant().value_or(kLeastRowDistance)) >= kLeastRowDistance;
}

}  // namespace landspout::backends::cpu
