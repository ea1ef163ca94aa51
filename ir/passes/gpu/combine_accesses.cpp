#include "ir/passes/gpu/combine_accesses.h"

#include <fmt/format.h>

#include <algorithm>
#include <list>
#include <map>
#include <set>

#include "ir/analysis/access.h"
#include "ir/passes/gpu/alignment.h"
#include "ir/transform/rewrite.h"

namespace landspout::ir {
namespace {

/// Keeps the search for an access's cluster from growing with the size of the kernel.
constexpr size_t kMostOpenClusters = 256;

/// Loads, or stores, of one buffer whose indices differ by constants, with nothing between them that forbids making
/// them all at one place.
struct Cluster {
  struct Member {
    Node* node;
    int order;
  };
  Op op;
  Value* buffer;
  Polynomial base;
  std::map<int64_t, Member> members;  ///< By the constant.
  std::set<int64_t> overwritten;      ///< Since the first member, so a load of these cannot join.
};

class Combiner {
 public:
  explicit Combiner(PassContext& context) : context_(context) {}

  int wide_accesses = 0;
  bool changed = false;

  void visit(const Region& region) {
    std::list<Cluster> open;
    for (Node* node : region.nodes()) {
      if (is_pure(node->op)) continue;
      for (const Region* inner : node->regions()) visit(*inner);
      if (is_candidate(*node)) {
        add(open, node);
      } else {
        close_before(open, *node);
      }
    }
  }

 private:
  static bool is_candidate(const Node& node) {
    return is_single_access(node) && node.operand(0)->buffer.space != Space::Private;
  }

  void close_if(std::list<Cluster>& open, const std::function<bool(const Cluster&)>& test) {
    open.remove_if([&](const Cluster& cluster) { return test(cluster) && (widen(cluster), true); });
  }

  /// Loads move up and stores down, so only loads must not pass a guard.
  void close_before(std::list<Cluster>& open, const Node& node) {
    const Effects effects = effects_of(node);
    const bool ends_all = is_terminator(node.op) || effects.synchronizes || effects.opaque || escapes(node);
    close_if(open, [&](const Cluster& cluster) {
      return ends_all || effects.may_write(cluster.buffer) ||
             (cluster.op == Op::Load ? effects.may_throw : effects.may_read(cluster.buffer));
    });
  }

  void add(std::list<Cluster>& open, Node* access) {
    Value* buffer = access->operand(0);
    const Polynomial index = Polynomial::of(access->operand(1));
    const int64_t offset = static_cast<int32_t>(index.constant_term());
    const Polynomial base = index - Polynomial(index.constant_term());
    const auto is_own = [&](const Cluster& c) { return c.op == access->op && c.buffer == buffer && c.base == base; };
    close_if(open, [&](const Cluster& cluster) {
      if (cluster.buffer != buffer || cluster.base != base)
        return (access->op == Op::Store || cluster.op == Op::Store) && may_alias(cluster.buffer, buffer);
      return cluster.op == Op::Store ? cluster.members.contains(offset)
                                     : access->op == Op::Load && cluster.overwritten.contains(offset);
    });
    for (Cluster& cluster : open) {
      if (access->op == Op::Store && cluster.buffer == buffer) cluster.overwritten.insert(offset);
    }
    if (open.size() > kMostOpenClusters)
      close_if(open, [&](const Cluster& cluster) { return &cluster == &open.front(); });
    auto cluster = std::ranges::find_if(open, is_own);
    if (cluster == open.end()) cluster = open.insert(open.end(), {access->op, buffer, base, {}, {}});
    const auto [member, is_new] = cluster->members.try_emplace(offset, Cluster::Member{access, order_++});
    if (is_new) return;
    access->replace_with(member->second.node->results());
    changed = true;
  }

  void widen(const Cluster& cluster) {
    for (auto member = cluster.members.begin(); member != cluster.members.end();) {
      const int64_t first = member->first;
      int width = widest_access(cluster.buffer, context_.device);
      while (width > 1 && !is_aligned_run(cluster, first, width)) width /= 2;
      std::vector<Cluster::Member> run;
      for (int i = 0; i < width; ++i) run.push_back(member++->second);
      if (width > 1) merge(cluster, run);
    }
  }

  bool is_aligned_run(const Cluster& cluster, int64_t first, int width) {
    for (int i = 1; i < width; ++i) {
      if (!cluster.members.contains(first + i)) return false;
    }
    return first % width == 0 && residue(cluster.base, width, context_.speculation) == 0;
  }

  void merge(const Cluster& cluster, const std::vector<Cluster::Member>& run) {
    const bool loads = cluster.op == Op::Load;
    const auto place = loads ? std::ranges::min_element(run, {}, &Cluster::Member::order)
                             : std::ranges::max_element(run, {}, &Cluster::Member::order);
    Builder builder(place->node);
    Node* wide = builder.node(cluster.op, {cluster.buffer, builder.add(place->node->operand(1), run.begin() - place)});
    for (const Cluster::Member& member : run) {
      if (loads) {
        member.node->replace_with({wide->add_result(member.node->result()->type)});
      } else {
        wide->add_operand(member.node->operand(2));
        member.node->erase();
      }
    }
    ++wide_accesses;
    changed = true;
  }

  PassContext& context_;
  int order_ = 0;
};

}  // namespace

bool combine_accesses(Function& function, PassContext& context) {
  if (!context.device.has_work_groups) return false;
  bool changed = false;
  for (const Node* grid : collect(function.body(), Op::Grid)) {
    Combiner combiner(context);
    combiner.visit(grid->region());
    if (combiner.wide_accesses != 0) context.applied(grid, fmt::format("has {} wide accesses", combiner.wide_accesses));
    changed |= combiner.changed;
  }
  return changed;
}

}  // namespace landspout::ir
