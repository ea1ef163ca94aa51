#include "ir/transform/waves.h"

#include <bit>

#include "ir/program.h"
#include "ir/transform/nest.h"
#include "ir/transform/rewrite.h"

namespace landspout::ir {
namespace {

constexpr int kCachedIterationsOfAThread = 1 << 16;

}  // namespace

std::optional<Waves> Waves::plan(ForLoop loop, const Values& kept, const DeviceTraits& device, Speculation& speculation,
                                 bool cut) {
  int bytes = 0;
  for (const Value* value : kept) bytes += size_of(cell_of(value->type));
  int64_t most = std::bit_floor<uint64_t>(kMostTableBytes / std::max(bytes, 1));
  if (cut && !device.has_work_groups)
    most = std::min<int64_t>(most, int64_t{kCachedIterationsOfAThread} * device.compute_units);
  Value* trips = Builder(loop.node).trip_count(loop.low(), loop.high(), loop.step());
  if (speculation.is_at_most(trips, most, loop.node))
    return Waves(loop, 0, static_cast<int>(magnitude(trips, 1, 2 * most, loop.node, speculation)));
  if (!cut || !speculation.is_within(trips, {most / 2, INT32_MAX}, loop.node)) return std::nullopt;
  return Waves(loop, static_cast<int>(most / 2), static_cast<int>(most));
}

std::optional<Waves> Waves::of_length(ForLoop loop, int length, Speculation& speculation) {
  if (!speculation.is_at_most(Builder(loop.node).trip_count(loop.low(), loop.high(), loop.step()), INT32_MAX,
                              loop.node))
    return std::nullopt;
  Waves waves(loop, length, length);
  waves.may_be_short_ = true;
  return waves;
}

Values Waves::allocate(const Values& kept) const {
  // Outside the loops around it, which may become one kernel.
  Node* outermost = loop_.node;
  while (outermost->owner() != nullptr) outermost = outermost->owner();
  Builder builder(outermost);
  Values tables;
  for (const Value* value : kept) {
    tables.push_back(builder.alloc(cell_of(value->type), Space::Global, builder.i32(capacity_)));
    tables.back()->node->attributes.role = Role::Table;
  }
  return tables;
}

Values Waves::run(Builder& builder, const Body& body) const {
  Value* trips = builder.convert(builder.trip_count(loop_.low(), loop_.high(), loop_.step()), Type::I32);
  if (length_ == 0) return body(builder, loop_.low(), trips, loop_.initials());
  Value* length = builder.i32(length_);
  if (may_be_short_) {
    Value* whole = builder.op(Op::UDiv, {trips, length});
    const auto run_whole = [&](Value* wave, const Values& before) {
      return body(builder, builder.add(loop_.low(), builder.mul(wave, length)), length, before);
    };
    const Values before =
        builder.for_loop(builder.i32(0), whole, builder.i32(1), loop_.initials(), run_whole).node->results();
    return body(builder, builder.add(loop_.low(), builder.mul(whole, length)), builder.op(Op::URem, {trips, length}),
                before);
  }
  const auto run_wave = [&](Value* wave, const Values& before) {
    Value* done = builder.mul(wave, length);
    Value* left = builder.sub(trips, done);
    Value* count = builder.select(builder.lt(left, builder.i32(2 * length_)), left, length);
    // The count comes out the same with the limits, and they keep its range known.
    return body(builder, builder.add(loop_.low(), done),
                builder.min(builder.max(count, length), builder.i32(capacity_)), before);
  };
  return builder
      .for_loop(builder.i32(0), builder.op(Op::UDiv, {trips, length}), builder.i32(1), loop_.initials(), run_wave)
      .node->results();
}

}  // namespace landspout::ir
