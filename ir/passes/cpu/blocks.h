// Cuts two dimensions of a nest into blocks that one thread works through, for the sake of its caches.
#pragma once
#include "ir/passes/pass.h"
#include "ir/transform/nest.h"

namespace landspout::ir {

/// Some consecutive indices of one dimension.
struct Span {
  Value* first;
  Value* length;
  Value* index;  ///< Stands for the index in the old body.
};

/// A dimension, and the most indices of it that a block has.
struct Cut {
  size_t dimension;
  Value* length;
};

/// The nests whose iterations may run in any order, and that have two dimensions to cut.
std::vector<Nest> blockable_nests(const Function& function, const DeviceTraits& device);

/// Lets the first of some dimensions take in the others, which keep one iteration each, if that gives it at least
/// `least` iterations. It takes one in if all accesses stay as regular along it, or if it has fewer than `wanted`.
bool join_dimensions(const Nest& nest, const std::vector<size_t>& dimensions, int least, int wanted,
                     Speculation& speculation);

/// Makes each iteration of the nest one block. `fill` builds the new body from copies of the old one, which then goes.
void cut_into_blocks(const Nest& nest, Cut rows, Cut columns,
                     const std::function<void(Builder&, const Region& old_body, Span rows, Span columns)>& fill);

}  // namespace landspout::ir
