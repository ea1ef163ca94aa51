// A stable radix sort from the least digit up. A digit has as many values as a group has work-items, so that item d
// keeps the books for digit d. The keys are cut into tiles, and runs of tiles into chunks. Each pass is three launches:
//   count:   a group for each chunk finds how many keys of each digit precede each of its tiles within the chunk;
//   scan:    a group for each digit adds up the chunks;
//   scatter: a group for each tile orders it in local memory, and writes each digit's run to its place.
// No group waits for another, and work-items meet only at barriers, so it needs nothing that a device may lack.
#include "ir/passes/gpu/radix_sort.h"

#include <algorithm>
#include <bit>

#include "ir/passes/gpu/group_scan.h"
#include "ir/passes/gpu/tiling.h"
#include "ir/sort_key.h"
#include "ir/transform/sorting.h"

namespace landspout::ir {
namespace {

/// A team ranks this many keys at a time. Its counters hold a bit for each lane above a count of as many bits.
constexpr int kLanes = 16;
/// Half as many cost a tenth more time on an H200, and are the safer choice for a device that we know less about.
constexpr int kMostKeysInRegisters = 16;
constexpr int kChunksOfAnItem = 4;

struct Shape {
  Shape(const DeviceTraits& device, Element element) : items(preferred_group_size(device)) {
    const int books = (counters() + items) * size_of(Element::I32) + 2 * scan_bytes(device, items, Type::I32);
    keys = std::min(device.has_shuffle ? kMostKeysInRegisters : kMostKeysInRegisters / 2,
                    (local_memory_budget(device) - books) / (items * (size_of(element) + size_of(Element::U16))));
  }

  int teams() const { return items / kLanes; }
  /// One digit of neighbouring teams lies in different banks.
  int pitch() const { return items + 1; }
  int counters() const { return teams() * pitch(); }
  int tile() const { return items * keys; }

  int items;
  int keys;  ///< Of each work-item.
};

/// The value that sorts last.
Bits greatest(Element element) {
  switch (element) {
    case Element::I8: return INT8_MAX;
    case Element::I16: return INT16_MAX;
    case Element::U16: return UINT16_MAX;
    case Element::F32: return static_cast<uint32_t>(float_of_key(INT32_MAX));
    case Element::F64: return float_of_key(INT64_MAX);
    default: return max_of(type_of(element));
  }
}

class RadixSort {
 public:
  RadixSort(Builder& builder, const DeviceTraits& device, Element element, Value* count)
      : builder_(builder), device_(device), element_(element), shape_(device, element), count_(count) {
    tiles_ = builder.divide_rounding_up(count, builder.i32(shape_.tile()));
    tiles_of_chunk_ = builder.divide_rounding_up(tiles_, builder.i32(kChunksOfAnItem * shape_.items));
    chunks_ = builder.divide_rounding_up(tiles_, tiles_of_chunk_);
    before_tile_ = scratch(Element::I32, builder.mul(tiles_, shape_.items));
    before_chunk_ = scratch(Element::I32, builder.mul(chunks_, shape_.items));
    totals_ = scratch(Element::I32, builder.i32(shape_.items));
  }

  // Passes come in pairs, to end in the array. One that would reach past the key sorts by its top bits again.
  void sort(const Cells& array, int sorted_bits) {
    const Cells spare = cells_from(builder_, scratch(element_, count_), builder_.i32(0));
    const int digit_bits = std::countr_zero<unsigned>(shape_.items);
    const int key_bits = 8 * size_of(element_);
    Value* top = builder_.i32(key_bits - digit_bits);
    builder_.for_loop(builder_.i32(sorted_bits), builder_.i32(key_bits), builder_.i32(2 * digit_bits), {},
                      [&](Value* shift, const Values&) {
                        pass(array, spare, builder_.min(shift, top));
                        pass(spare, array, builder_.min(builder_.add(shift, digit_bits), top));
                        return Values{};
                      });
  }

 private:
  using GroupBody = std::function<void(Value* group, Value* item)>;

  Value* scratch(Element element, Value* count) {
    Value* buffer = builder_.alloc(element, Space::Global, count);
    buffer->node->attributes.role = Role::Table;
    return buffer;
  }

  Value* local(Element element, int count) { return builder_.alloc(element, Space::Local, builder_.i32(count)); }
  void barrier() { builder_.node(Op::Barrier); }
  Value* books_of(Value* row, Value* digit) { return builder_.add(builder_.mul(row, shape_.items), digit); }

  void grid(Value* groups, const GroupBody& body) {
    builder_.grid({groups}, {builder_.i32(shape_.items)},
                  [&](const Values& group, const Values& item) { body(group[0], item[0]); });
  }

  void pass(const Cells& from, const Cells& to, Value* shift) {
    shift_ = shift;
    grid(chunks_, [&](Value* chunk, Value* item) { count_chunk(from, chunk, item); });
    grid(builder_.i32(shape_.items), [&](Value* digit, Value* item) { scan_chunks(digit, item); });
    grid(tiles_, [&](Value* tile, Value* item) { scatter(from, to, tile, item); });
  }

  Value* digit_of(Value* value) {
    Value* key = sort_key(builder_, value);
    const Bits sign = element_ == Element::U16 ? 0 : size_of(element_) < 4 ? greatest(element_) + 1 : min_of(key->type);
    key = builder_.op(Op::Xor, {key, builder_.constant(key->type, sign)});
    Value* shifted = builder_.op(Op::UShr, {key, builder_.convert(shift_, key->type)});
    return builder_.both(builder_.convert(shifted, Type::I32), builder_.i32(shape_.items - 1));
  }

  /// The keys from the start of a tile to the end of the range.
  Value* left_from(Value* start) { return builder_.sub(count_, start); }
  Value* is_whole(Value* start) { return builder_.le(builder_.i32(shape_.tile()), left_from(start)); }

  /// Keys that lie `stride` apart in a tile. Beyond the range they are the greatest, which a stable sort keeps last.
  Values load_keys(const Cells& from, Value* start, Value* offset, int stride) {
    const auto load_each = [&](const std::function<Value*(Value*)>& load) {
      Values keys;
      for (int i = 0; i < shape_.keys; ++i) keys.push_back(load(builder_.add(offset, i * stride)));
      return keys;
    };
    const auto load = [&](Value* at) { return from.load(builder_.add(start, at)); };
    const auto load_or_pad = [&](Value* at) {
      return builder_.select(builder_.lt(at, left_from(start)),
                             load(builder_.min(at, builder_.add(left_from(start), -1))),
                             builder_.constant(type_of(element_), greatest(element_)));
    };
    return builder_.if_else(is_whole(start), [&] { return load_each(load); }, [&] { return load_each(load_or_pad); });
  }

  void count_chunk(const Cells& from, Value* chunk, Value* item) {
    Value* counts = local(Element::I32, shape_.items);
    builder_.store(counts, item, builder_.i32(0));
    Value* first = builder_.mul(chunk, tiles_of_chunk_);
    const ForLoop tiles =
        builder_.for_each(first, builder_.min(builder_.add(first, tiles_of_chunk_), tiles_), [&](Value* tile) {
          const Values keys = load_keys(from, builder_.mul(tile, shape_.tile()), item, shape_.items);
          builder_.store(before_tile_, books_of(tile, item), builder_.load(counts, item));
          barrier();
          for (Value* key : keys) builder_.atomic(Op::Add, counts, digit_of(key), builder_.i32(1));
          barrier();
        });
    tiles.node->attributes.unroll = 1;
    Value* is_padded =
        builder_.both(builder_.eq(builder_.add(chunk, 1), chunks_), builder_.eq(item, builder_.i32(shape_.items - 1)));
    Value* padding =
        builder_.select(is_padded, builder_.sub(builder_.mul(tiles_, shape_.tile()), count_), builder_.i32(0));
    builder_.store(before_chunk_, books_of(chunk, item), builder_.sub(builder_.load(counts, item), padding));
  }

  void scan_chunks(Value* digit, Value* item) {
    const auto chunk = [&](int i) { return builder_.add(builder_.mul(item, kChunksOfAnItem), i); };
    Values sums = {builder_.i32(0)};
    for (int i = 0; i < kChunksOfAnItem; ++i) {
      const Values count = builder_.if_else(
          builder_.lt(chunk(i), chunks_),
          [&] { return Values{builder_.load(before_chunk_, books_of(chunk(i), digit))}; },
          [&] { return Values{builder_.i32(0)}; });
      sums.push_back(builder_.add(sums.back(), count[0]));
    }
    const GroupScan scan = scan_group(builder_, device_, shape_.items, item, {Op::Add}, {sums.back()});
    for (int i = 0; i < kChunksOfAnItem; ++i) {
      builder_.if_then(builder_.lt(chunk(i), chunks_), [&] {
        builder_.store(before_chunk_, books_of(chunk(i), digit), builder_.add(scan.before[0], sums[i]));
      });
    }
    builder_.if_then(builder_.eq(item, builder_.i32(0)), [&] { builder_.store(totals_, digit, scan.totals[0]); });
  }

  /// Notes how many earlier keys of its team have each key's digit. The lanes add their bits to the digit's counter, so
  /// the difference between before and after names the lanes that share it. The ranks go to local memory, since a
  /// compiler would rather keep both counters in registers.
  void rank_in_team(Value* counters, const Values& slots, Value* lane, const Cells& ranks) {
    Value* own_bit = builder_.op(Op::Shl, {builder_.i32(1 << kLanes), lane});
    Value* lower_lanes = builder_.add(own_bit, -(1 << kLanes));
    for (int i = 0; i < shape_.keys; ++i) {
      Value* slot = slots[i];
      Value* before = i == 0 ? builder_.i32(0) : builder_.load(counters, slot);
      barrier();
      builder_.atomic(Op::Add, counters, slot, builder_.add(own_bit, 1));
      barrier();
      Value* peers = builder_.both(builder_.sub(builder_.load(counters, slot), before), lower_lanes);
      ranks.store(builder_.i32(i * shape_.items), builder_.add(count_in(before), builder_.op(Op::PopCount, {peers})));
    }
  }

  Value* count_in(Value* counter) { return builder_.both(counter, builder_.i32((1 << kLanes) - 1)); }

  /// Turns each counter into the place in the tile where its keys start. Returns how far the keys of the work-item's
  /// digit move from their place in the tile, given `total` of them in all and `earlier` in earlier tiles.
  Value* place_digits(Value* counters, Value* item, Value* total, Value* earlier) {
    const auto slot = [&](int team) { return builder_.add(item, team * shape_.pitch()); };
    Values sums = {builder_.i32(0)};
    for (int team = 0; team < shape_.teams(); ++team)
      sums.push_back(builder_.add(sums.back(), count_in(builder_.load(counters, slot(team)))));
    const Values lower =
        scan_group(builder_, device_, shape_.items, item, {Op::Add, Op::Add}, {sums.back(), total}).before;
    for (int team = 0; team < shape_.teams(); ++team)
      builder_.store(counters, slot(team), builder_.add(lower[0], sums[team]));
    return builder_.sub(builder_.add(lower[1], earlier), lower[0]);
  }

  /// Builds `visit` for the places in a tile that lie `stride` apart, and hold a key of the range.
  void for_real_keys(Value* start, Value* offset, int stride, const std::function<void(int, Value* at)>& visit) {
    const auto visit_all = [&](bool tests) {
      for (int i = 0; i < shape_.keys; ++i) {
        Value* at = builder_.add(offset, i * stride);
        builder_.if_then(tests ? builder_.lt(at, left_from(start)) : builder_.boolean(true), [&] { visit(i, at); });
      }
      return Values{};
    };
    builder_.if_else(is_whole(start), [&] { return visit_all(false); }, [&] { return visit_all(true); });
  }

  void scatter(const Cells& from, const Cells& to, Value* tile, Value* item) {
    Value* counters = local(Element::I32, shape_.counters());
    Value* ordered = local(element_, shape_.tile());
    const Cells ranks = cells_from(builder_, local(Element::U16, shape_.tile()), item);
    Value* moves = local(Element::I32, shape_.items);
    Value* start = builder_.mul(tile, shape_.tile());
    Value* team = builder_.op(Op::UDiv, {item, builder_.i32(kLanes)});
    Value* lane = builder_.both(item, builder_.i32(kLanes - 1));
    Value* offset = builder_.add(builder_.mul(team, kLanes * shape_.keys), lane);
    const Values keys = load_keys(from, start, offset, kLanes);
    Value* total = builder_.load(totals_, item);
    Value* chunk = builder_.op(Op::UDiv, {tile, tiles_of_chunk_});
    Value* earlier = builder_.add(builder_.load(before_chunk_, books_of(chunk, item)),
                                  builder_.load(before_tile_, books_of(tile, item)));
    // The high digits of small numbers are all alike. PoCL's code crashes if a group leaves before so many barriers.
    Value* are_alike = builder_.eq(builder_.load(totals_, digit_of(from.load(builder_.i32(0)))), count_);
    builder_.if_then(builder_.both(are_alike, builder_.boolean(device_.has_early_return)), [&] {
      for_real_keys(start, offset, kLanes, [&](int i, Value* at) { to.store(builder_.add(start, at), keys[i]); });
      builder_.node(Op::Return);
    });
    for (int other = 0; other < shape_.teams(); ++other)
      builder_.store(counters, builder_.add(item, other * shape_.pitch()), builder_.i32(0));
    Values slots;
    for (Value* key : keys) slots.push_back(builder_.add(builder_.mul(team, shape_.pitch()), digit_of(key)));
    rank_in_team(counters, slots, lane, ranks);
    builder_.store(moves, item, place_digits(counters, item, total, earlier));
    barrier();
    for (int i = 0; i < shape_.keys; ++i)
      builder_.store(ordered,
                     builder_.add(builder_.load(counters, slots[i]), ranks.load(builder_.i32(i * shape_.items))),
                     keys[i]);
    barrier();
    for_real_keys(start, item, shape_.items, [&](int, Value* at) {
      Value* key = builder_.load(ordered, at);
      to.store(builder_.add(at, builder_.load(moves, digit_of(key))), key);
    });
  }

  Builder& builder_;
  const DeviceTraits& device_;
  Element element_;
  Shape shape_;
  Value* count_;
  Value* tiles_;
  Value* tiles_of_chunk_;
  Value* chunks_;
  // For each digit:
  Value* before_tile_;   // Its keys in the earlier tiles of the same chunk.
  Value* before_chunk_;  // Its keys in each chunk, and after the scan in the earlier chunks.
  Value* totals_;
  Value* shift_ = nullptr;  // Of the present pass.
};

}  // namespace

bool can_sort_by_radix(const DeviceTraits& device, Element element) {
  const Shape shape(device, element);
  return shape.teams() > 0 && shape.keys > 0;
}

void sort_by_radix(Builder& builder, const DeviceTraits& device, Sort sort) {
  RadixSort(builder, device, sort.element(), sort.count())
      .sort(cells_from(builder, sort.buffer(), sort.first()), sort.node->attributes.sorted_bits);
}

}  // namespace landspout::ir
