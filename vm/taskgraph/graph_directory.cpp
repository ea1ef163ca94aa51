#include "vm/taskgraph/graph_directory.h"

#include <algorithm>
#include <bitset>
#include <condition_variable>
#include <functional>
#include <map>
#include <unordered_map>

namespace landspout::taskgraph {
namespace {

/// A Bloom filter, since a server may give each request's graph a new name.
class Names {
 public:
  void add(const std::string& name) { bits_.set(place(name, 0)).set(place(name, 1)); }
  bool may_contain(const std::string& name) const { return bits_[place(name, 0)] && bits_[place(name, 1)]; }

 private:
  static constexpr size_t kBits = size_t{1} << 20;
  static size_t place(const std::string& name, int half) {
    return (std::hash<std::string>()(name) >> 32 * half) % kBits;
  }
  std::bitset<kBits> bits_;
};

/// For each array that the program can still reach, the latest value that only graphs which are gone had.
class Leftovers {
 public:
  void add(const Definition& producer, const LeafRef& leaf, const Product& product) {
    if (bytes_ >= 2 * swept_bytes_) sweep();
    Leftover& known = by_leaf_[leaf.get()];
    if (!product.buffer || known.product.buffer != product.buffer) {
      if (known.product.last_run > product.last_run) return;
      if (!known.leaf) bytes_ += leaf->bytes_with_header();
      known = {leaf, product};
    }
    known.product.last_run = std::max(known.product.last_run, product.last_run);
    known.producers.push_back({.name = producer.name, .id = producer.id});
  }

  Product find(const Declaration& consumption, const Leaf& leaf) const {
    const auto found = by_leaf_.find(&leaf);
    const auto is_meant = [&](const Definition& producer) { return is_meant_by(consumption, producer); };
    return found != by_leaf_.end() && std::ranges::any_of(found->second.producers, is_meant) ? found->second.product
                                                                                             : Product();
  }

 private:
  struct Leftover {
    LeafRef leaf;
    Product product;
    std::vector<Definition> producers;  ///< Several, if they shared the buffer.
  };

  void sweep() {
    std::erase_if(by_leaf_, [&](const auto& each) {
      const bool has_died = each.first->has_died();
      if (has_died) bytes_ -= each.first->bytes_with_header();
      return has_died;
    });
    swept_bytes_ = bytes_;
  }

  std::unordered_map<const Leaf*, Leftover> by_leaf_;
  size_t bytes_ = 0;
  size_t swept_bytes_ = 0;
};

using GraphsByName = std::multimap<std::string, std::weak_ptr<Graph>>;

struct Directory {
  std::mutex mutex;
  std::condition_variable has_unlisted;
  GraphsByName by_name;
  Names names;
  Leftovers leftovers;
  uint64_t ids = 0;
};

// Never destroyed: other threads may still execute while the process exits.
Directory& directory() {
  static auto* graphs = new Directory;
  return *graphs;
}

void unlist(Graph& graph, GraphsByName::iterator place) {
  Directory& all = directory();
  const std::lock_guard lock(all.mutex);
  for (const Entry* entry : graph.data().entries()) {
    if (!entry->usage.rules.is_persisted || !entry->buffer->is_written() || entry->leaf->has_died()) continue;
    // A value that the host has is not kept, but still outdates an earlier one.
    const bool host_has_it = entry->usage.rules.is_downloaded || entry->fetched_after == graph.last_run();
    all.leftovers.add(graph.definition(), entry->leaf, {host_has_it ? nullptr : entry->buffer, graph.last_run()});
  }
  all.by_name.erase(place);
  all.has_unlisted.notify_all();
}

}  // namespace

std::shared_ptr<Graph> make_listed_graph(Runtime& runtime, Definition definition) {
  auto made = std::make_unique<Graph>(runtime, std::move(definition));
  Directory& all = directory();
  const std::lock_guard lock(all.mutex);
  made->definition().id = ++all.ids;
  all.names.add(made->definition().name);
  const auto place = all.by_name.emplace(made->definition().name, std::weak_ptr<Graph>());
  std::shared_ptr<Graph> graph(made.release(), [place](Graph* gone) { unlist(*std::unique_ptr<Graph>(gone), place); });
  place->second = graph;
  return graph;
}

void find_graphs(const Declaration& consumption, std::vector<std::shared_ptr<Graph>>& found) {
  found.clear();
  Directory& all = directory();
  std::unique_lock lock(all.mutex);
  for (auto [each, end] = all.by_name.equal_range(consumption.producer); each != end; ++each)
    found.push_back(each->second.lock());
  // A graph that is just going has yet to leave its values behind.
  all.has_unlisted.wait(lock, [&] {
    const auto [first, end] = all.by_name.equal_range(consumption.producer);
    return std::none_of(first, end, [](const auto& each) { return each.second.expired(); });
  });
  lock.unlock();
  std::erase_if(found, [&](const auto& graph) { return !graph || !is_meant_by(consumption, graph->definition()); });
}

bool has_been_listed(const Declaration& consumption) {
  const std::lock_guard lock(directory().mutex);
  return directory().names.may_contain(consumption.producer);
}

Product find_left_behind(const Declaration& consumption, const Leaf& leaf) {
  const std::lock_guard lock(directory().mutex);
  return directory().leftovers.find(consumption, leaf);
}

bool is_meant_by(const Declaration& consumption, const Definition& producer) {
  return consumption.producer_id != 0 ? consumption.producer_id == producer.id : consumption.producer == producer.name;
}

}  // namespace landspout::taskgraph
