#include "ir/passes/loops/register_tile.h"

#include <algorithm>
#include <tuple>

#include "ir/analysis/access.h"
#include "ir/analysis/cost.h"
#include "ir/transform/formula.h"
#include "ir/transform/repeater.h"
#include "ir/transform/rewrite.h"

namespace landspout::ir {
namespace {

constexpr int kLargestSide = 8;
constexpr int kSmallestSide = 4;
constexpr int kMostCost = 2400;

bool always_stores(const Region& region, const Value* buffer) {
  return std::ranges::any_of(region.nodes(), [&](const Node* node) {
    return (node->op == Op::Store && node->operand(0) == buffer) ||
           (node->op == Op::If && always_stores(node->region(0), buffer) && always_stores(node->region(1), buffer));
  });
}

/// One of the stores among the accesses, if they are all to one element and every cell makes one.
Node* only_element(const std::vector<Node*>& accesses, const Region& body) {
  const auto first = std::ranges::find(accesses, Op::Store, &Node::op);
  const auto fits = [&](const Node* access) {
    return is_single_access(*access) && access->operand(0) == (*first)->operand(0) &&
           (access->op == Op::Load || Polynomial::of(access->operand(1)) == Polynomial::of((*first)->operand(1)));
  };
  return first != accesses.end() && std::ranges::all_of(accesses, fits) && always_stores(body, (*first)->operand(0))
             ? *first
             : nullptr;
}

}  // namespace

class RegisterTile::Emitter {
 public:
  Emitter(const RegisterTile& tile, Builder& builder, Value* top, Value* left)
      : tile_(tile), builder_(builder), first_{top, left} {}

  void run() {
    for_each_cell([&](Place cell) {
      for (const Read& read : tile_.reads_) request(read, cell);
    });
    for_each_cell([&](Place cell) {
      const Values results = builder_.if_else(is_inside(cell), [&] { return compute(cell); }, [&] { return zeros(); });
      for (size_t i = 0; i < results.size(); ++i) values_[{tile_.stores_[i], cell, true}] = results[i];
    });
  }

 private:
  /// The load or the array, the place, and whether it is a cell's new value.
  using Key = std::tuple<const Node*, Place, bool>;

  void for_each_cell(const std::function<void(Place)>& visit) const {
    for (int cell = 0; cell < tile_.side_ * tile_.side_; ++cell) visit({cell / tile_.side_, cell % tile_.side_});
  }

  Value* is_inside(Place cell) {
    return builder_.both(builder_.lt(builder_.add(first_[0], cell[0]), tile_.rows_.high()),
                         builder_.lt(builder_.add(first_[1], cell[1]), tile_.columns_.high()));
  }

  Cloner indices_of(Place cell) {
    Cloner cloner;
    cloner.map({tile_.rows_.index(), tile_.columns_.index()},
               {builder_.add(first_[0], cell[0]), builder_.add(first_[1], cell[1])});
    return cloner;
  }

  Values zeros() const {
    Values all;
    for (const Node* store : tile_.stores_) all.push_back(builder_.constant(store->operand(2)->type, 0));
    return all;
  }

  /// Cells that share a key need no more than the first of them has to be inside, since it lies above and to the left.
  Key key_of(const Read& read, Place cell) const {
    if (read.store == nullptr)
      return {read.load, {(read.indices & 1) != 0 ? cell[0] : 0, (read.indices & 2) != 0 ? cell[1] : 0}, false};
    const Place owner{cell[0] + read.offset[0], cell[1] + read.offset[1]};
    const bool is_new = owner[0] >= 0 && owner[1] >= 0 && owner < cell;
    return is_new ? Key{read.store, owner, true} : Key{read.load, cell, false};
  }

  void request(const Read& read, Place cell) {
    const Key key = key_of(read, cell);
    if (!read.may_be_early || std::get<bool>(key) || values_.contains(key)) return;
    const auto load = [&] {
      return Values{Repeater(builder_, *tile_.rows_.node, indices_of(cell))(read.load->result())};
    };
    values_[key] =
        builder_.if_else(is_inside(cell), load, [&] { return zeros_like(builder_, read.load->results()); })[0];
  }

  Values compute(Place cell) {
    Cloner cloner = indices_of(cell);
    for (const Node* node = tile_.rows_.body().first(); node != tile_.columns_.node; node = node->next())
      cloner.clone(builder_, *node);
    cloner.clone_body(builder_, tile_.columns_.body());
    for (const Read& read : tile_.reads_) {
      const auto known = values_.find(key_of(read, cell));
      if (known != values_.end()) cloner.lookup(builder_, read.load->result())->node->replace_with({known->second});
    }
    Values results = zeros();
    for (size_t i = 0; i < results.size(); ++i) {
      const Node* store = collect_if(builder_.region(), [&](const Node* node) {
                            return node->op == Op::Store && node->operand(0) == tile_.stores_[i]->operand(0);
                          }).front();
      results[i] = follow_element(builder_.region(), store->operand(0), Polynomial::of(store->operand(1)),
                                  {results[i], builder_.boolean(false)})
                       .value;
    }
    return results;
  }

  const RegisterTile& tile_;
  Builder& builder_;
  std::array<Value*, 2> first_;
  std::map<Key, Value*> values_;
};

std::optional<RegisterTile> RegisterTile::of(ForLoop rows, ForLoop columns, Speculation& speculation) {
  const int cost = cost_of(*rows.node);
  const int side = cost * kLargestSide * kLargestSide <= kMostCost ? kLargestSide : kSmallestSide;
  const auto is_unfit = [](const Node* node) {
    return class_of(node->op) == OpClass::Effect || (!node->regions().empty() && node->op != Op::If);
  };
  if (cost * side * side > kMostCost || any_within(columns.body(), is_unfit) || contains(*rows.node, Op::Guard))
    return std::nullopt;
  RegisterTile tile(rows, columns, side);
  LoopNest nest(rows, speculation);
  for (const std::vector<Node*>& accesses : nest.arrays()) {
    if (Node* store = only_element(accesses, columns.body())) tile.stores_.push_back(store);
  }
  const Sources sources(*rows.node, {rows.index(), columns.index()});
  std::vector<const Value*> stored;
  for (Node* access : collect_if(*rows.node, [](const Node* node) { return is_single_access(*node); })) {
    Value* buffer = access->operand(0);
    if (access->op == Op::Store) {
      stored.push_back(buffer);
      continue;
    }
    Read read{
        .load = access, .indices = sources.of(access->operand(1)), .may_be_early = tile.may_be_early(*access, nest)};
    if (nest.effects().may_write(buffer)) {
      const auto store = std::ranges::find(tile.stores_, buffer, [](const Node* each) { return each->operand(0); });
      const std::optional<Place> offset =
          store != tile.stores_.end() ? tile.offset_of(nest, access, *store) : std::nullopt;
      // The others stay where they are, between the stores.
      if (!offset || (*offset == Place{} && std::ranges::count(stored, buffer) > 0)) continue;
      read.store = *store;
      read.offset = *offset;
    }
    tile.reads_.push_back(read);
  }
  return tile;
}

std::optional<RegisterTile::Place> RegisterTile::offset_of(LoopNest& nest, const Node* load, const Node* store) const {
  constexpr int64_t kFarthest = kLargestSide;
  std::array<std::optional<int64_t>, 2> offset;
  Builder builder(rows_.node);
  const auto varies = [&](const Value* factor) { return rows_.node->defines_inside(factor); };
  for (const auto& [own, other] : nest.subscripts(store, load)) {
    const std::optional<Polynomial> down = own.stride(rows_.index());
    const std::optional<Polynomial> across = own.stride(columns_.index());
    Polynomial rest = other - own;
    if (!down || !across || down->has_factor(varies) || rest.has_factor(varies) ||
        own.without(rows_.index()).without(columns_.index()).has_factor(varies))
      return std::nullopt;
    if (!down->is_zero()) {
      // In a flat array, no few columns may add up to a row.
      if (offset[0] || !nest.speculation().is_at_least(down->build(builder, Type::I32),
                                                       across->is_zero() ? 1 : 4 * kFarthest, nullptr))
        return std::nullopt;
      const auto [rows, left] = rest.divide(*down);
      offset[0] = rows.as_constant();
      rest = left;
    }
    if (across == Polynomial(1) && !offset[1]) {
      offset[1] = rest.as_constant();
    } else if (!across->is_zero() || !rest.is_zero()) {
      return std::nullopt;
    }
  }
  if (!offset[0] || !offset[1] || std::max(std::abs(*offset[0]), std::abs(*offset[1])) > kFarthest ||
      *offset[0] * *offset[1] < 0)
    return std::nullopt;
  return Place{static_cast<int>(*offset[0]), static_cast<int>(*offset[1])};
}

/// Whether the load, and what its index needs, may run at the start of any cell within the ranges.
bool RegisterTile::may_be_early(const Node& node, LoopNest& nest) const {
  const bool always_runs = node.owner() == rows_.node || node.owner() == columns_.node;
  if (!node.regions().empty() || (node.op == Op::Load && !always_runs && !may_run_anywhere(node, nest.speculation())))
    return false;
  return std::ranges::all_of(node.operands(), [&](const Value* operand) {
    return operand->node == nullptr || !rows_.node->defines_inside(operand) ||
           (is_repeatable(*operand->node, nest.effects()) && may_be_early(*operand->node, nest));
  });
}

void RegisterTile::emit(Builder& builder, Value* top, Value* left) const { Emitter(*this, builder, top, left).run(); }

}  // namespace landspout::ir
