#include "vm/taskgraph/compile/row_layout.h"

namespace landspout::taskgraph {
namespace {

size_t root_of(std::vector<size_t>& parents, size_t arena) {
  while (parents[arena] != arena) arena = parents[arena] = parents[parents[arena]];
  return arena;
}

}  // namespace

RowLayout::RowLayout(std::span<const BoundTask> tasks, const Residency& data) : data_(data) {
  std::vector<size_t> parents;
  std::vector<const Buffer*> order;
  for (const BoundTask& task : tasks) {
    for (const Operand& operand : task.operands) {
      if (operand.kind != Operand::Kind::Rows) continue;
      const size_t arena = parents.emplace_back(parents.size());
      for (const LeafRef& leaf : operand.leaves) {
        const Buffer* buffer = data.find(*leaf)->buffer.get();
        const auto [location, is_new] = locations_.try_emplace(buffer, Location{arena});
        if (is_new) order.push_back(buffer);
        parents[root_of(parents, location->second.arena)] = arena;
      }
    }
  }
  arena_bytes_.resize(parents.size());
  for (const Buffer* buffer : order) {
    Location& location = locations_[buffer];
    location.arena = root_of(parents, location.arena);
    location.offset = arena_bytes_[location.arena];
    arena_bytes_[location.arena] += buffer->leaf()->bytes();
  }
}

const RowLayout::Location* RowLayout::find(const Leaf& leaf) const {
  const Entry* entry = data_.find(leaf);
  const auto found = locations_.find(entry != nullptr ? entry->buffer.get() : nullptr);
  return found != locations_.end() ? &found->second : nullptr;
}

const RowLayout::Location* RowLayout::find_first(const Operand& operand) const {
  return operand.leaves.empty() || !operand.leaves[0] ? nullptr : find(*operand.leaves[0]);
}

std::vector<int32_t> RowLayout::starts_of(const Operand& operand) const {
  std::vector<int32_t> starts;
  for (const LeafRef& leaf : operand.leaves) {
    const Location* location = leaf ? find(*leaf) : nullptr;
    starts.push_back(location != nullptr ? location->offset / ir::size_of(leaf->element()) : 0);
  }
  return starts;
}

}  // namespace landspout::taskgraph
