#include "vm/taskgraph/bind/bundles.h"

#include <algorithm>
#include <map>
#include <set>

#include "vm/taskgraph/bind/binder.h"

namespace landspout::taskgraph {
namespace {

/// One way to an array.
struct Listing {
  const std::byte* elements;
  const Leaf* leaf;
};

/// The task's arrays and bundles, each with whether it may be written.
std::map<const Leaf*, bool> arrays_of(const BoundTask& task) {
  std::map<const Leaf*, bool> arrays;
  for (const Operand& operand : task.operands) {
    if (!operand.is_data()) continue;
    for (const LeafRef& leaf : operand.leaves) {
      if (!leaf->field()) arrays[leaf.get()] |= operand.effect.writes;
    }
  }
  return arrays;
}

template <class Visit>
void for_each_listing(Heap& heap, const Leaf& leaf, const Visit& visit) {
  for (const std::span<std::byte> row : leaf.rows()) {
    if (!row.empty()) visit(Listing{row.data(), &leaf});
  }
  const ObjectRef array = leaf.is_bundle() ? nullptr : heap.strengthen(leaf.object());
  if (const std::byte* elements = array ? heap.fixed_address(array, std::nullopt) : nullptr)
    visit(Listing{elements, &leaf});
}

/// Those with an array that is listed twice, and written through at least one of its listings.
std::set<const Leaf*> leaves_that_share(Heap& heap, const std::map<const Leaf*, bool>& arrays) {
  std::vector<Listing> written;
  for (const auto& [leaf, is_written] : arrays) {
    if (is_written) for_each_listing(heap, *leaf, [&](Listing listing) { written.push_back(listing); });
  }
  std::ranges::sort(written, {}, &Listing::elements);
  std::set<const Leaf*> sharing;
  for (size_t i = 1; i < written.size(); ++i) {
    if (written[i].elements == written[i - 1].elements) sharing.insert({written[i].leaf, written[i - 1].leaf});
  }
  for (const auto& [leaf, is_written] : arrays) {
    if (is_written || written.empty()) continue;
    for_each_listing(heap, *leaf, [&](Listing read) {
      const auto found = std::ranges::lower_bound(written, read.elements, {}, &Listing::elements);
      if (found != written.end() && found->elements == read.elements) sharing.insert({read.leaf, found->leaf});
    });
  }
  return sharing;
}

}  // namespace

LeafRef Bundles::bundle_of(const ObjectRef& list) {
  for (const Known& known : known_) {
    if (known.list == list || heap_.lists().are_same(list, known.list)) return known.bundle;
  }
  return known_.emplace_back(list, Leaf::of_rows(heap_, list)).bundle;
}

bool Bundles::set_apart_shared(const BoundTask& task) {
  if (std::ranges::none_of(known_, [](const Known& known) { return known.bundle != nullptr; })) return false;
  const std::set<const Leaf*> sharing = leaves_that_share(heap_, arrays_of(task));
  bool has_any = false;
  for (Known& known : known_) {
    if (!sharing.contains(known.bundle.get())) continue;
    known.bundle = nullptr;
    has_any = true;
  }
  return has_any;
}

}  // namespace landspout::taskgraph
