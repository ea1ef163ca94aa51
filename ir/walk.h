// Questions about everything that lies within a region or a node.
#pragma once
#include <functional>
#include <vector>

#include "ir/graph.h"

namespace landspout::ir {

/// Calls `visit` on each node, owners before their contents. `visit` must not change the graph.
template <typename Visit>
void walk(const Region& region, const Visit& visit) {
  for (Node* node = region.first(); node != nullptr; node = node->next()) {
    visit(node);
    for (const Region* inner : node->regions()) walk(*inner, visit);
  }
}

/// As above, over the contents of `owner`.
template <typename Visit>
void walk(const Node& owner, const Visit& visit) {
  for (const Region* region : owner.regions()) walk(*region, visit);
}

/// The nodes within a region or node that pass `test`, owners first. After changing the graph, skip those whose
/// parent() is null: they have been erased.
template <typename Within, typename Test>
std::vector<Node*> collect_if(const Within& within, const Test& test) {
  std::vector<Node*> found;
  walk(within, [&](Node* node) {
    if (test(node)) found.push_back(node);
  });
  return found;
}

template <typename Within>
std::vector<Node*> collect(const Within& within, Op op) {
  return collect_if(within, [op](const Node* node) { return node->op == op; });
}

/// Whether `node` is or contains a node that passes `test`.
bool any_within(const Node& node, const std::function<bool(const Node*)>& test);
bool any_within(const Region& region, const std::function<bool(const Node*)>& test);

bool contains(const Region& region, Op op);
/// The owner itself does not count.
bool contains(const Node& owner, Op op);

template <typename Within>
bool has_loop(const Within& within) {
  return any_within(within, [](const Node* node) { return is_loop(node->op); });
}

inline bool is_parallel_for(const Node* node) {
  return node->op == Op::For && node->attributes.loop == LoopKind::Parallel;
}

/// Whether the node is, or will become, a launch of its own when it stands in host code.
inline bool is_launched(const Node* node) {
  return is_parallel_for(node) || node->op == Op::Grid || node->attributes.role == Role::Accumulating;
}

/// The Yield and Break nodes whose operands become the results of an If, Block or Loop.
std::vector<Node*> exits_of(const Node& node);

/// Whether a Break or Return within `node` can skip the code that follows it.
bool escapes(const Node& node);

/// The values, other than constants, that are used within `node` and defined outside it, in order of first use.
Values captures_of(const Node& node);

/// The operands of `node`, and what its contents use from outside.
Values inputs_of(const Node& node);

/// Those of `nodes`, in their order, that pass `is_wanted` or compute one of `values` or an input of another of them.
std::vector<Node*> slice(const std::vector<Node*>& nodes, const Values& values,
                         const std::function<bool(const Node*)>& is_wanted);

/// The nearest node around `node` that performs `op`, or null.
Node* enclosing(const Node* node, Op op);

/// Whether `node` lies within a Grid or within a loop that is not sequential.
bool runs_on_device(const Node* node);

/// The number of a buffer's elements, or null if no value says so.
Value* length_of(const Value* buffer);

bool may_alias(const Value* buffer, const Value* other);

/// What running a node, with its contents, can do beside giving results.
struct Effects {
  Values reads;   ///< Buffers. An atomic both reads and writes.
  Values writes;  ///< Buffers.
  bool may_throw = false;
  bool synchronizes = false;  ///< Barrier, Fence, Shuffle or an ordered access.
  bool opaque = false;        ///< Calls, launches, printing and the Java heap's writes.

  bool may_read(const Value* buffer) const;
  bool may_write(const Value* buffer) const;
  /// At most it reads.
  bool is_harmless() const { return writes.empty() && !may_throw && !synchronizes && !opaque; }
};
Effects effects_of(const Node& node);

/// Whether neither writes memory that the other touches.
bool commutes(const Effects& a, const Effects& b);

/// Whether running the node again, anywhere in a nest with these effects, gives the same results and nothing else.
bool is_repeatable(const Node& node, const Effects& nest);

}  // namespace landspout::ir
