#include "ir/passes/gpu/privatize_atomics.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "ir/fold.h"
#include "ir/passes/gpu/each_nest.h"
#include "ir/passes/gpu/sweep.h"
#include "ir/passes/gpu/tile_folds.h"

namespace landspout::ir {
namespace {

constexpr int64_t kFewestIterations = 4096;
constexpr int64_t kIterationsPerBin = 16;
constexpr int64_t kMostBins = 1 << 14;
/// Smaller groups than this would leave too few work-items on a compute unit to keep memory busy.
constexpr int kFewestItems = 128;
constexpr int kWavesOfLargeGroups = 4;

struct Bins {
  Value* buffer;
  Op combiner;
  int count;
  std::vector<Node*> updates;
  int copies = 1;  ///< A power of two. Neighbouring work-items use neighbouring ones.

  Element element() const { return buffer->buffer.element; }
  bool retries() const { return element() != Element::I32 || combiner == Op::Mul; }
  /// Rows of a table would otherwise start in one bank.
  bool is_skewed() const { return retries() && copies < kWarp; }
  int cells() const { return count * copies + (is_skewed() ? count * copies / kWarp : 0); }
  int bytes() const { return cells() * size_of(element()) + 2 * static_cast<int>(sizeof(Bits)); }
};

int bytes_of(const std::vector<Bins>& all) {
  int bytes = 0;
  for (const Bins& bins : all) bytes += bins.bytes();
  return bytes;
}

/// In steps fine enough to waste little memory, and coarse enough for arrays of similar lengths to share a program.
int64_t round_up(int64_t count) {
  const int64_t step = std::max<int64_t>(std::bit_floor<uint64_t>(count) / 4, 1);
  return (count + step - 1) / step * step;
}

std::optional<Bins> as_bins(Value* buffer, const Nest& nest, Speculation& speculation) {
  const std::vector<Node*> accesses =
      collect_if(nest.body(), [&](const Node* n) { return is_access(n->op) && may_alias(n->operand(0), buffer); });
  Bins bins{buffer, accesses[0]->attributes.combiner, 0, accesses};
  for (Node* access : accesses) {
    if (access->op != Op::Atomic || access->operand(0) != buffer || !access->result()->uses.empty())
      return std::nullopt;
    if (access->attributes.combiner != bins.combiner || !is_combiner(bins.combiner)) return std::nullopt;
    Value* index = access->operand(1);
    const int64_t count = round_up(std::clamp<int64_t>(speculation.peek(index, access).high, 0, kMostBins - 1) + 1);
    if (!speculation.is_at_most(index, count - 1, access)) return std::nullopt;
    bins.count = std::max(bins.count, static_cast<int>(count));
  }
  return bins;
}

std::vector<Bins> find_bins(const Nest& nest, PassContext& context) {
  std::vector<Bins> found;
  int bytes_left = context.device.local_memory_bytes - static_cast<int>(sizeof(Bits));
  for (Value* buffer : effects_of(*nest.root()).writes) {
    const std::optional<Bins> bins =
        nest.root()->defines_inside(buffer) ? std::nullopt : as_bins(buffer, nest, context.speculation);
    if (!bins) continue;
    const int bytes = bins->bytes();
    if (bytes > bytes_left ||
        !has_iterations(nest, std::max(kFewestIterations, kIterationsPerBin * bins->count), context.speculation)) {
      context.declined(bins->updates[0], "has too many bins for local memory, or for so few iterations");
      continue;
    }
    bytes_left -= bytes;
    found.push_back(*bins);
  }
  return found;
}

Value* identity(const Builder& builder, const Bins& bins) {
  const Type type = type_of(bins.buffer->buffer.element);
  return builder.constant(type, identity_of(bins.combiner, type));
}

/// Chooses the copies, and returns the size of a group.
int replicate(std::vector<Bins>& all, const DeviceTraits& device) {
  const auto fits = [&](int copies, int bytes) {
    for (Bins& bins : all) bins.copies = bins.retries() ? copies : 1;
    return bytes_of(all) <= bytes;
  };
  const int preferred = preferred_group_size(device);
  const int fewest = std::min(preferred, kFewestItems);
  const int budget = local_memory_budget(device);
  if (fits(preferred, budget / 2)) return preferred;
  if (fits(fewest, budget - budget / 16)) return fewest;
  int copies = fewest;
  while (!fits(copies, budget / 4) && copies > 1) copies /= 2;
  return preferred;
}

/// A group's bins for one buffer.
class LocalBins {
 public:
  LocalBins(Builder& builder, const Bins& bins, Value* item, int items)
      : builder_(builder),
        bins_(bins),
        item_(item),
        items_(items),
        cells_(builder.alloc(bins.element(), Space::Local, builder.i32(bins.cells()))) {
    share_out(bins.cells(), [&](Value* cell) { builder.store(cells_, cell, identity(builder, bins)); });
  }

  /// Has the updates that have been built so far use the bins.
  void redirect_updates() {
    for (Node* update : collect_if(
             builder_.region(), [&](const Node* n) { return n->op == Op::Atomic && n->operand(0) == bins_.buffer; })) {
      Builder builder(update);
      Value* cell = cell_of_bin(builder, update->operand(1), item_);
      if (bins_.copies == items_) {
        Value* old = builder.load(cells_, cell);
        builder.store(cells_, cell, builder.op(bins_.combiner, {old, update->operand(2)}));
        update->replace_with({old});
      } else {
        update->set_operands({cells_, cell, update->operand(2)});
      }
    }
  }

  /// A bin that nothing was added to may lie beyond the buffer.
  void flush() {
    share_out(bins_.count, [&](Value* bin) {
      const auto add_copy = [&](Value* number, const Values& sum) {
        Value* part = builder_.load(cells_, cell_of_bin(builder_, bin, builder_.add(number, bin)));
        return Values{builder_.op(bins_.combiner, {sum[0], part})};
      };
      Value* none = identity(builder_, bins_);
      Value* total = builder_.for_loop(builder_.i32(0), builder_.i32(bins_.copies), builder_.i32(1), {none}, add_copy)
                         .node->result();
      const Type bits = bit_width(total->type) == 64 ? Type::I64 : Type::I32;
      builder_.if_then(builder_.op(Op::Ne, {builder_.bitcast(total, bits), builder_.bitcast(none, bits)}),
                       [&] { builder_.atomic(bins_.combiner, bins_.buffer, bin, total); });
    });
  }

 private:
  Value* cell_of_bin(Builder& builder, Value* bin, Value* copy) const {
    Value* cell = builder.add(builder.mul(bin, bins_.copies), builder.both(copy, builder.i32(bins_.copies - 1)));
    return bins_.is_skewed() ? builder.add(cell, builder.op(Op::UDiv, {cell, builder.i32(kWarp)})) : cell;
  }

  void share_out(int count, const std::function<void(Value*)>& body) {
    builder_.for_loop(item_, builder_.i32(count), builder_.i32(items_), {},
                      [&](Value* number, const Values&) { return body(number), Values{}; });
  }

  Builder& builder_;
  const Bins& bins_;
  Value* item_;
  int items_;
  Value* cells_;
};

void privatize(const Nest& nest, std::vector<Bins> all, PassContext& context) {
  const int items = replicate(all, context.device);
  for (const Bins& bins : all) {
    context.applied(bins.updates[0], fmt::format("each {} counts in {} bins of its own",
                                                 bins.copies == items ? "work-item" : "group", bins.count));
  }
  const bool is_large = items < preferred_group_size(context.device);
  const Sweep sweep(nest, items, context, is_large ? kWavesOfLargeGroups : 1);
  Builder builder(nest.root());
  builder.grid({sweep.groups()}, {builder.i32(items)}, [&](const Values& group, const Values& local) {
    std::vector<LocalBins> locals;
    for (const Bins& bins : all) locals.emplace_back(builder, bins, local[0], items);
    builder.node(Op::Barrier);
    sweep.run(builder, group[0], local[0]);
    for (LocalBins& bins : locals) bins.redirect_updates();
    builder.node(Op::Barrier);
    for (LocalBins& bins : locals) bins.flush();
  });
  nest.root()->erase();
}

}  // namespace

bool privatize_atomics(Function& function, PassContext& context) {
  return map_each_nest(function, context, [&](const Nest& nest) {
    const Effects effects = effects_of(*nest.root());
    if (nest.reduces() || effects.synchronizes || !contains(*nest.root(), Op::Atomic)) return false;
    if (updates_lines_of_a_product(nest)) return false;
    const std::vector<Bins> bins = find_bins(nest, context);
    if (!bins.empty()) privatize(collapse(nest, context.speculation), bins, context);
    return !bins.empty();
  });
}

}  // namespace landspout::ir
