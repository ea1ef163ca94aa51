// The graphs of the process by name, for consumers whose producer is in another plan. What a consumer gets does not
// depend on when the garbage collector finds a producer that the program has dropped.
#pragma once
#include "vm/taskgraph/graph.h"

namespace landspout::taskgraph {

// All are thread-safe.

/// A graph with an id of its own, which is listed for as long as it lives.
std::shared_ptr<Graph> make_listed_graph(Runtime& runtime, Definition definition);

/// Replaces the contents of `found` with the graphs that the declaration may mean.
void find_graphs(const Declaration& consumption, std::vector<std::shared_ptr<Graph>>& found);

/// Whether there has been such a graph. After very many names, it may be wrong in saying yes.
bool has_been_listed(const Declaration& consumption);

struct Product {
  std::shared_ptr<Buffer> buffer;
  uint64_t last_run = 0;  ///< Of its graph.
};

/// What such a graph, which is gone, has persisted for the leaf and nobody has downloaded; no buffer if nothing.
Product find_left_behind(const Declaration& consumption, const Leaf& leaf);

bool is_meant_by(const Declaration& consumption, const Definition& producer);

}  // namespace landspout::taskgraph
