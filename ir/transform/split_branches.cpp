#include "ir/transform/split_branches.h"

#include <algorithm>
#include <array>
#include <unordered_set>
#include <vector>

#include "ir/transform/rewrite.h"

namespace landspout::ir {
namespace {

using Carried = std::unordered_set<const Value*>;

bool needs(const Node& node, const Carried& carried) {
  return std::ranges::any_of(inputs_of(node), [&](const Value* input) { return carried.contains(input); });
}

/// Moves the nodes into a branch of their own before this one, and passes their values on.
void move_out(Node* branch, const std::array<std::vector<Node*>, 2>& nodes) {
  const std::array<Values, 2> leaving{values_leaving(nodes[0]), values_leaving(nodes[1])};
  Values all = leaving[0];
  all.insert(all.end(), leaving[1].begin(), leaving[1].end());
  Builder builder(branch);
  const auto fill = [&](size_t side) {
    for (Node* node : nodes[side]) builder.insert(node);
    Values yielded = zeros_like(builder, all);
    std::ranges::copy(leaving[side], yielded.begin() + (side == 0 ? 0 : std::ssize(leaving[0])));
    return yielded;
  };
  const Values results = builder.if_else(branch->operand(0), [&] { return fill(0); }, [&] { return fill(1); });
  for (size_t i = 0; i < all.size(); ++i)
    replace_uses_if(all[i], results[i], [&](const Node* user) { return branch->contains(user); });
}

/// Returns the nodes of the region that need no carried value.
std::vector<Node*> split_within(const Region& region, Carried& carried) {
  std::vector<Node*> free;
  for (Node* node : region.nodes()) {
    if (is_terminator(node->op)) break;
    if (!needs(*node, carried)) {
      free.push_back(node);
      continue;
    }
    if (node->op == Op::If && !carried.contains(node->operand(0)) && !escapes(*node)) {
      const std::array nodes{split_within(node->region(0), carried), split_within(node->region(1), carried)};
      if (!nodes[0].empty() || !nodes[1].empty()) {
        move_out(node, nodes);
        free.push_back(node->previous());
      }
    }
    carried.insert(node->results().begin(), node->results().end());
  }
  return free;
}

}  // namespace

void split_branches_at_carried(ForLoop loop) {
  const Values& arguments = loop.body().arguments();
  Carried carried(arguments.begin() + 1, arguments.end());
  split_within(loop.body(), carried);
}

}  // namespace landspout::ir
