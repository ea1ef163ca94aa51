#include "frontend/kernel/tiles.h"

#include <algorithm>
#include <array>
#include <utility>

#include "frontend/kernel/allocation.h"
#include "frontend/kernel/arrays.h"
#include "frontend/kernel/atomic_intrinsics.h"
#include "frontend/kernel/exceptions.h"
#include "frontend/kernel/fields.h"
#include "frontend/kernel/native_arrays.h"
#include "frontend/kernel/work_items.h"
#include "ir/transform/tiles.h"

namespace landspout::frontend {
namespace {

constexpr std::string_view kTile = "uk/ac/manchester/tornado/api/tile/Tile";

Slot new_tile_array(Context& context, const Class& type, ir::Value* length) {
  const Slot array = new_buffer(context, type, element_in(type), ir::Space::Private, length);
  context.referent(array).buffer->node->attributes.symbol = ir::kTileSymbol;
  return array;
}

void new_values(Context& context, const Call& call) {
  call.give(new_tile_array(context, context.classes.find(*call.method.owner, call.type.result), call.value(0)));
}

/// The view has checked the bounds of a whole tile.
void with_unchecked_elements(Context& context, const Call& call, const std::function<void(const Slot&)>& action) {
  const Slot array = call.argument(0);
  if (context.is(array, Referent::Kind::Host)) return action(array);
  with_elements(context, array, call.value(1), action);
}

void read_element(Context& context, const Call& call) {
  with_unchecked_elements(context, call, [&](const Slot& array) {
    call.give(Slot::of(load_element(context, array, call.value(1), element_of(call.type.result))));
  });
}

void write_element(Context& context, const Call& call) {
  with_unchecked_elements(context, call, [&](const Slot& array) {
    store_element(context, array, call.value(1), element_of(call.type.parameters[2]), call.value(2));
    call.give({});
  });
}

void update_atomically(Context& context, const Call& call) {
  using ir::Op;
  // In the order of TensorView's constants.
  constexpr std::array kCombiners = {Op::Store, Op::Add, Op::Min, Op::Max, Op::And, Op::Or, Op::Xor};
  with_unchecked_elements(context, call, [&](const Slot& array) {
    update_element(context, array, call.value(1), kCombiners.at(call.value(3)->bits), {call.value(2)});
    call.give({});
  });
}

void add_to_half(Context& context, const Call& /*call*/) {
  context.walker.refuse("atomic", "a device cannot add to half floats atomically", "accumulate in a FloatArray");
}

/// A tile's array is its last field. After a branch it may be a choice among several.
const Slot& array_of(const Context& context, const Slot& tile) { return context.object(tile).fields.back(); }

/// One of the tile's arrays, if `slot` is a tile and they all are of one type and length.
const Referent* layout_of(const Context& context, const Slot& slot) {
  if (!slot.is(Slot::Kind::Virtual) || !extends(*context.object(slot).type, kTile)) return nullptr;
  const Referent* layout = nullptr;
  for (const Slot& array : array_of(context, slot).alternatives()) {
    if (!context.is(array, Referent::Kind::Buffer)) return nullptr;
    const Referent& referent = context.referent(array);
    if (layout != nullptr && layout->length != referent.length) return nullptr;
    layout = &referent;
  }
  return layout;
}

/// A tile like `tile` whose elements have been copied into `array`.
Slot copy_into(Context& context, const Slot& tile, const Slot& array) {
  ir::Builder& builder = context.builder;
  VirtualObject copy = context.object(tile);
  const Slot sources = std::exchange(copy.fields.back(), array);
  const ir::Element element = element_in(context.class_of(array));
  ir::Value* columns = read_field(context, tile, "columns").value;
  builder.for_each(builder.i32(0), read_field(context, tile, "rows").value, [&](ir::Value* row) {
    builder.for_each(builder.i32(0), columns, [&](ir::Value* column) {
      ir::Value* index = builder.add(builder.mul(row, columns), column);
      const auto load = [&](const Slot& source) { return load_element(context, source, index, element); };
      store_element(context, array, index, element, context.walker.select(sources, load));
    });
  });
  return context.walker.add_object(*copy.type, copy.fields);
}

Slot duplicate(Context& context, const Slot& tile) {
  const Referent& like = *layout_of(context, tile);
  return copy_into(context, tile, new_tile_array(context, *like.type, like.length));
}

/// A home from an earlier walk over the same loop is not.
bool is_visible(const ir::Value& buffer, const ir::Region& from) {
  const ir::Region* region = &from;
  while (region != nullptr && region != buffer.scope()) region = region->owner() ? region->owner()->parent() : nullptr;
  return region != nullptr;
}

/// Whether something that outlives the iteration still reads `array`. `live` is for the last frame.
bool is_reachable(const State& state, const LocalSet& live, const Slot& array) {
  std::vector<bool> seen(state.objects.size());
  const std::function<bool(const Slot&)> reaches = [&](const Slot& slot) {
    if (slot.is(Slot::Kind::Choice)) return std::ranges::any_of(*slot.options, reaches);
    if (!slot.is(Slot::Kind::Virtual)) return slot.is(Slot::Kind::Opaque) && slot.id == array.id;
    if (seen[slot.id]) return false;
    seen[slot.id] = true;
    return std::ranges::any_of(state.object(slot).fields, reaches);
  };
  return std::ranges::any_of(state.frames, [&](const Frame& frame) {
    for (size_t local = 0; local < frame.locals.size(); ++local) {
      if ((&frame != &state.frames.back() || live.has(local)) && reaches(frame.locals[local])) return true;
    }
    return std::ranges::any_of(frame.stack, reaches);
  });
}

}  // namespace

void TileHomes::enter_loop(Context& context) {
  Frame& frame = context.walker.frame();
  std::vector<Home>& homes = homes_[{frame.call, frame.step->block}];
  homes.clear();
  for (size_t local = 0; local < frame.locals.size(); ++local) {
    const bool is_assigned = frame.plan->blocks[frame.step->block].loop->assigned.has(local);
    if (!is_assigned || layout_of(context, frame.locals[local]) == nullptr) continue;
    frame.locals[local] = duplicate(context, frame.locals[local]);
    homes.push_back({local, array_of(context, frame.locals[local])});
  }
}

void TileHomes::follow_edge(Context& context, const Step& target) {
  Frame& frame = context.walker.frame();
  const auto found = homes_.find({frame.call, target.block});
  if (found == homes_.end()) return;
  // One variable's tile may be in another's home, so all are read before any home is written.
  std::vector<std::pair<Home, Slot>> moves;
  for (const Home& home : found->second) {
    const Referent& place = context.referent(home.array);
    const Referent* array = layout_of(context, frame.locals[home.local]);
    if (array != nullptr && array->type == place.type && array->length == place.length &&
        is_visible(*place.buffer, context.builder.region())) {
      moves.emplace_back(home, duplicate(context, std::exchange(frame.locals[home.local], {})));
    }
  }
  for (const auto& [home, tile] : moves) {
    const bool is_in_use = is_reachable(context.walker.state, frame.plan->blocks[target.block].live, home.array);
    frame.locals[home.local] = is_in_use ? tile : copy_into(context, tile, home.array);
  }
}

void add_tile_intrinsics(Intrinsics& table) {
  const std::string package = "uk/ac/manchester/tornado/api/tile/";
  for (int axis = 0; axis < 3; ++axis) {
    table[package + "TileContext.bid" + "XYZ"[axis]] = [axis](Context& context, const Call& call) {
      call.give(Slot::of(global_id(context, context.builder, axis)));
    };
    table[package + "TileContext.numBlocks" + "XYZ"[axis]] = [axis](Context& context, const Call& call) {
      grid_of(context);
      call.give(Slot::of(context.paths.scalar({.kind = Binding::Kind::GlobalSize, .dimension = axis})));
    };
  }
  for (const char* type : {"Int", "Float", "Double"}) table[package + type + "Tile.newValues"] = new_values;
  for (const char* type : {"Int", "Float", "Double"}) table[package + "TensorView.update" + type] = update_atomically;
  table[package + "TensorView.addToHalf"] = add_to_half;
  for (const char* type : {"Byte", "Short", "Int", "Float", "Double"}) {
    table[package + "TensorView.read" + type] = read_element;
    table[package + "TensorView.write" + type] = write_element;
  }
}

}  // namespace landspout::frontend
