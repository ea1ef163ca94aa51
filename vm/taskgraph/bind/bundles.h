// A plain call takes the rows of a long array of arrays as one leaf, a bundle, so that a row costs it nanoseconds.
//
// Bundles say nothing of the rows that they share. That is harmless while no kernel writes those. Where one may, the
// list is *set apart*: each of its rows has its own leaf.
#pragma once
#include "vm/taskgraph/bind/leaf.h"

namespace landspout::taskgraph {

struct BoundTask;

/// For one call, on a heap that is fixed.
class Bundles {
 public:
  explicit Bundles(Heap& heap) : heap_(heap) {}

  /// Equal lists have one bundle. Null unless it holds Java arrays of one primitive type and is not set apart.
  LeafRef bundle_of(const ObjectRef& list);
  /// Sets apart the lists with a row that the task reaches twice and may write. Returns whether there were any.
  bool set_apart_shared(const BoundTask& task);

 private:
  struct Known {
    ObjectRef list;
    LeafRef bundle;
  };

  Heap& heap_;
  std::vector<Known> known_;
};

}  // namespace landspout::taskgraph
