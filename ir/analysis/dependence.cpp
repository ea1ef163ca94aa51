#include "ir/analysis/dependence.h"

#include <algorithm>

#include "ir/analysis/variance.h"
#include "ir/walk.h"

namespace landspout::ir {
namespace {

/// Each store is compared with at most this many accesses, which keeps huge loops linear.
constexpr size_t kMaxCompared = 256;

std::string quoted_name(const Value* buffer) { return buffer->name.empty() ? "an array" : "'" + buffer->name + "'"; }

bool is_at(const Node* access, const Node* other) {
  return access->operand(0) == other->operand(0) && access->operand(1) == other->operand(1);
}

/// Whether nothing between the two, which are in one region, touches their buffer or leaves.
bool are_adjacent(const Node* load, const Node* store) {
  for (const Node* node = load->next(); node != store; node = node->next()) {
    if (is_pure(node->op)) continue;
    const Effects effects = effects_of(*node);
    if (effects.may_write(load->operand(0)) || escapes(*node)) return false;
  }
  return true;
}

std::optional<Update> match_update(Node* store) {
  Node* operation = store->operand(2)->node;
  if (operation == nullptr || (!is_combiner(operation->op) && operation->op != Op::Sub)) return std::nullopt;
  for (int side = 0; side < (operation->op == Op::Sub ? 1 : 2); ++side) {
    Node* load = operation->operand(side)->defined_by(Op::Load);
    if (load != nullptr && load->parent() == store->parent() && is_at(load, store) && are_adjacent(load, store)) {
      return Update{load, operation, store, operation->operand(1 - side)};
    }
  }
  return std::nullopt;
}

/// Whether the stored value is computed from what was at the same place.
bool rereads(const Value* value, const Node* store, int depth) {
  const Node* node = value->node;
  if (node == nullptr || depth == 0) return false;
  if (node->op == Op::Load) return is_at(node, store);
  return is_pure(node->op) && std::ranges::any_of(node->operands(), [&](const Value* operand) {
           return rereads(operand, store, depth - 1);
         });
}

class Finder {
 public:
  Finder(ForLoop loop, Speculation& speculation)
      : loop_(loop), speculation_(speculation), variance_(*loop.node, {loop.index()}) {
    walk(*loop.node, [&](Node* node) {
      if (is_access(node->op) && !is_inside(node->operand(0))) accesses_[node->operand(0)->id].push_back(node);
      if (node->op == Op::For) inner_indices_.push_back(ForLoop{node}.index());
    });
  }

  Dependences run() {
    for (const auto& [id, accesses] : accesses_) {
      for (Node* access : accesses) {
        if (access->op == Op::Store && found_.conflict == nullptr)
          examine(access, std::span(accesses).first(std::min(accesses.size(), kMaxCompared)));
      }
    }
    return found_;
  }

 private:
  bool is_inside(const Value* value) const { return loop_.node->defines_inside(value); }
  bool varies(const Value* value) const { return variance_.depends_on(value, loop_.index()); }

  void conflict(const Node* store, std::string reason) {
    found_.conflict = store;
    found_.reason = std::move(reason);
  }

  void examine(Node* store, std::span<Node* const> accesses) {
    if (!varies(store->operand(1))) return examine_fixed(store, accesses);
    const std::optional<Polynomial> stride = variance_.stride(store->operand(1), loop_.index());
    if (stride && stride->is_zero()) return examine_fixed(store, accesses);
    const Node* row = row_of(store);
    if (stride ? overlaps_inner_loop(store, *stride) : row == nullptr) return examine_scattered(store);
    for (const Node* other : accesses) {
      const Node* other_row = row != nullptr ? row_of(other) : nullptr;
      const bool depends =
          stride ? is_at_distance(store, other) : other_row != nullptr && is_at_distance(row, other_row);
      if (depends)
        return conflict(
            store, "an iteration uses an element of " + quoted_name(store->operand(0)) + " that another one writes");
    }
  }

  void examine_fixed(Node* store, std::span<Node* const> accesses) {
    const auto stores_the_same = [&](const Node* other) {
      if (!is_at(other, store))
        return other->op == Op::Store || varies(other->operand(1)) || !rereads(store->operand(2), other, 8);
      return other->op == Op::Store && other->operand(2) == store->operand(2);
    };
    if (!varies(store->operand(2)) && std::ranges::all_of(accesses, stores_the_same)) return;
    const std::optional<Update> update = match_update(store);
    const bool is_exact = update && (is_integer(update->operand->type) || store->operand(0)->buffer.reduce);
    if (is_exact && is_atomic_width(store) && !is_observed(*update) && !is_read_elsewhere(store, accesses))
      return found_.updates.push_back(*update);
    conflict(store, "every iteration writes the same element of " + quoted_name(store->operand(0)));
  }

  void examine_scattered(Node* store) {
    if (!rereads(store->operand(2), store, 4)) return;
    if (!is_atomic_width(store)) {
      return conflict(store, "iterations may update the same element of " + quoted_name(store->operand(0)) +
                                 ", which is too narrow for atomics");
    }
    if (const std::optional<Update> update = match_update(store)) found_.updates.push_back(*update);
  }

  static bool is_atomic_width(const Node* store) { return size_of(store->operand(0)->buffer.element) >= 4; }

  static bool is_observed(const Update& update) {
    return update.load->result()->uses.size() > 1 || update.operation->result()->uses.size() > 1;
  }

  /// Whether the place is also accessed other than by updates of the same kind.
  static bool is_read_elsewhere(const Node* store, std::span<Node* const> accesses) {
    int unmatched = 0;
    const auto kind = [](const Node* any) {
      return any->operand(2)->node->op == Op::Sub ? Op::Add : any->operand(2)->node->op;
    };
    for (Node* other : accesses) {
      if (!is_at(other, store)) continue;
      if (other->op == Op::Store && (!match_update(other) || kind(other) != kind(store))) return true;
      unmatched += other->op == Op::Store ? -1 : 1;
    }
    return unmatched != 0;
  }

  /// `out[i + j]` within loops over `i` and `j` reaches one element from several `i`.
  bool overlaps_inner_loop(const Node* store, const Polynomial& stride) const {
    if (!loop_.step()->is_constant(1)) return false;
    const Polynomial index = Polynomial::of(store->operand(1));
    return std::ranges::any_of(inner_indices_, [&](const Value* inner) {
      const std::optional<Polynomial> other = index.stride(inner);
      return other && (*other == stride || (*other + stride).is_zero());
    });
  }

  /// For an access to `rows[i][...]`, the load of where row `i` starts.
  const Node* row_of(const Node* access) const {
    const Polynomial index = Polynomial::of(access->operand(1));
    for (const auto& [product, coefficient] : index.terms()) {
      const Node* load = product.size() == 1 ? product[0]->defined_by(Op::Load) : nullptr;
      if (load == nullptr || !load->operand(0)->buffer.row_starts || !varies(product[0])) continue;
      if (variance_.stride(load->operand(1), loop_.index()) || row_of(load) != nullptr) return load;
    }
    return nullptr;
  }

  /// Whether `other` touches in one iteration what `store` does a fixed number of iterations away.
  bool is_at_distance(const Node* store, const Node* other) {
    const std::optional<Polynomial> stride = variance_.stride(store->operand(1), loop_.index());
    const auto inside = [&](const Value* factor) { return is_inside(factor); };
    if (!stride || stride->has_factor(inside) || stride != variance_.stride(other->operand(1), loop_.index()))
      return false;
    const Polynomial gap = (Polynomial::of(store->operand(1)) - Polynomial::of(other->operand(1))).without(inside);
    if (gap.is_zero()) return false;

    Builder builder(loop_.node);
    const auto wide = [&](const Polynomial& polynomial) {
      return builder.op(Op::Abs, {builder.convert(polynomial.build(builder, Type::I32), Type::I64)});
    };
    Value* per_iteration = builder.mul(wide(*stride), builder.convert(loop_.step(), Type::I64));
    Value* apart = wide(gap);
    Value* lines_up = builder.both(builder.lt(builder.i64(0), apart),
                                   builder.eq(builder.op(Op::URem, {apart, per_iteration}), builder.i64(0)));
    Value* in_reach =
        builder.lt(apart, builder.mul(per_iteration, builder.trip_count(loop_.low(), loop_.high(), loop_.step())));
    // A distance that the arguments fix is seen even if the trip count is not; one that changes is trusted.
    const bool is_fixed = (gap - *stride).is_zero() || (gap + *stride).is_zero()
                              ? loop_.step()->is_constant(1)
                              : speculation_.is_true(lines_up, loop_.node);
    return is_fixed && !speculation_.is_false(in_reach, loop_.node);
  }

  ForLoop loop_;
  Speculation& speculation_;
  Variance variance_;
  std::map<int, std::vector<Node*>> accesses_;  // By the buffer's id.
  Values inner_indices_;
  Dependences found_;
};

}  // namespace

Dependences find_dependences(ForLoop loop, Speculation& speculation) { return Finder(loop, speculation).run(); }

}  // namespace landspout::ir
