// Recurrences: carried values that each iteration computes from their own old ones, in a way that stays short to
// describe however many iterations follow each other.
#pragma once
#include "ir/analysis/accumulation.h"

namespace landspout::ir {

/// The carried value at `position` and those that it is computed from, if each is a sum of multiples of the old ones
/// and a term, as in `hash = 31 * hash + x[i]`. `influence` is that of all carried values.
std::optional<Accumulation> find_linear(ForLoop loop, size_t position, const Influence& influence);

/// The same, if together they take only a few values, as the flags and the state of a lexer do.
std::optional<Accumulation> find_machine(ForLoop loop, size_t position, const Influence& influence);

/// The nodes of the loop's body that a machine's next state is computed by, and that depend on its old one.
std::vector<Node*> transition_of(ForLoop loop, const std::vector<size_t>& positions);

}  // namespace landspout::ir
