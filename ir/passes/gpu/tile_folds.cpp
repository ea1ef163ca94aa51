#include "ir/passes/gpu/tile_folds.h"

#include <algorithm>
#include <bit>

#include "ir/passes/gpu/each_nest.h"
#include "ir/passes/gpu/products/choose.h"
#include "ir/passes/gpu/products/tiled_fold.h"

namespace landspout::ir {

bool tile_folds(Function& function, PassContext& context) {
  return map_each_nest(function, context, [&](const Nest& nest) {
    const std::optional<products::FoldShape> shape = products::find_fold(nest, context);
    if (!shape) return false;
    const std::optional<products::Schedule> schedule = products::choose_schedule(nest, *shape, context);
    if (!schedule) return false;
    products::emit_tiled_fold(nest, schedule->is_transposed ? shape->transposed() : *shape, *schedule, context);
    return true;
  });
}

bool updates_lines_of_a_product(const Nest& nest) {
  const std::vector<size_t> order = dimensions_by_stride(nest, Variance(*nest.root(), nest.indices()));
  return std::ranges::any_of(products_in(nest.loops, order), [&](const Product& product) {
    return product.is_two_sided() && std::ranges::all_of(collect(nest.body(), Op::Atomic), [&](const Node* update) {
             return std::has_single_bit(product.sides_of(update->operand(1)));
           });
  });
}

}  // namespace landspout::ir
