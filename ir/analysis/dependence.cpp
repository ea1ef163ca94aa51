#include "ir/analysis/dependence.h"

#include <algorithm>

#include "ir/analysis/variance.h"
#include "ir/walk.h"

namespace landspout::ir {
namespace {

/// Each store is compared with at most this many accesses, which keeps huge loops linear.
constexpr size_t kMaxCompared = 256;

std::string quoted_name(const Value* buffer) { return buffer->name.empty() ? "an array" : "'" + buffer->name + "'"; }

/// Whether the stored value is computed from what was at the same place.
bool rereads(const Value* value, const Node* store, int depth) {
  const Node* node = value->node;
  if (node == nullptr || depth == 0) return false;
  if (node->op == Op::Load) return is_same_place(node, store);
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
      const bool depends = stride ? is_at_distance(store, other) || reads_fixed_target(store, other)
                                  : other_row != nullptr && is_at_distance(row, other_row);
      if (depends)
        return conflict(
            store, "an iteration uses an element of " + quoted_name(store->operand(0)) + " that another one writes");
    }
  }

  void examine_fixed(Node* store, std::span<Node* const> accesses) {
    const auto stores_the_same = [&](const Node* other) {
      if (!is_same_place(other, store))
        return other->op == Op::Store || varies(other->operand(1)) || !rereads(store->operand(2), other, 8);
      return other->op == Op::Store && other->operand(2) == store->operand(2);
    };
    if (!varies(store->operand(2)) && std::ranges::all_of(accesses, stores_the_same)) return;
    const std::optional<Update> update = match_update(store);
    const bool is_exact = is_integer(store->operand(2)->type) || store->operand(0)->buffer.reduce;
    if (update && is_exact && is_atomic_width(store) && !is_read_elsewhere(*update, accesses)) {
      return found_.updates.push_back(*update);
    }
    conflict(store, "every iteration writes the same element of " + quoted_name(store->operand(0)));
  }

  void examine_scattered(Node* store) {
    const std::optional<Update> update = match_update(store);
    if (!is_atomic_width(store) && (update || rereads(store->operand(2), store, 6))) {
      return conflict(store, "iterations may update the same element of " + quoted_name(store->operand(0)) +
                                 ", which is too narrow for atomics");
    }
    if (update) found_.updates.push_back(*update);
  }

  static bool is_atomic_width(const Node* store) { return size_of(store->operand(0)->buffer.element) >= 4; }

  /// Whether the place is also accessed other than by unobserved updates of the same kind.
  static bool is_read_elsewhere(const Update& update, std::span<Node* const> accesses) {
    int unmatched = 0;
    for (Node* other : accesses) {
      if (!is_same_place(other, update.store)) continue;
      unmatched += other->op == Op::Store ? -1 : 1;
      if (other->op != Op::Store) continue;
      const std::optional<Update> also = match_update(other);
      if (!also || also->combiner != update.combiner || also->is_observed) return true;
    }
    return unmatched != 0;
  }

  /// Whether `other` reads one place, which the arguments fix, that some iteration is sure to store to: `a[i] /= a[0]`.
  bool reads_fixed_target(const Node* store, const Node* other) {
    Value* place = other->operand(1);
    const std::optional<Polynomial> stride = variance_.stride(store->operand(1), loop_.index());
    const Polynomial offset = Polynomial::of(store->operand(1)).without(loop_.index());
    if (other->op != Op::Load || is_inside(place) || store->owner() != loop_.node || loop_.index()->type != Type::I32 ||
        stride != Polynomial(1) || offset.has_factor([&](const Value* factor) { return is_inside(factor); }) ||
        !speculation_.peek(place, nullptr).is_point()) {
      return false;
    }
    Builder builder(loop_.node);
    Value* writer = builder.sub(place, offset.build(builder, Type::I32));
    Value* on_step = builder.eq(builder.op(Op::URem, {builder.sub(writer, loop_.low()), loop_.step()}), builder.i32(0));
    return speculation_.is_true(
        builder.both(on_step, builder.both(builder.le(loop_.low(), writer), builder.lt(writer, loop_.high()))),
        loop_.node);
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
