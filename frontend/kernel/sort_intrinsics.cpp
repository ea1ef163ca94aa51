// Arrays.sort of primitives, as a bitonic network. Its steps do not depend on the data, so the threads of a GPU stay
// together, and a small array stays in registers.
#include "frontend/kernel/allocation.h"
#include "frontend/kernel/arrays.h"
#include "frontend/kernel/intrinsics.h"

namespace landspout::frontend {
namespace {

using ir::Op;

constexpr int kMaxUnrolledLength = 32;

/// An integer that orders values as `Float.compare` does.
ir::Value* key_of(ir::Builder& builder, ir::Value* value) {
  if (!is_float(value->type)) return value;
  const ir::Type type = value->type == ir::Type::F32 ? ir::Type::I32 : ir::Type::I64;
  ir::Value* greatest = builder.constant(type, max_of(type));
  ir::Value* bits = builder.bitcast(value, type);
  ir::Value* is_negative = builder.lt(bits, builder.constant(type, 0));
  ir::Value* key = builder.select(is_negative, builder.op(Op::Xor, {bits, greatest}), bits);
  return builder.select(builder.eq(value, value), key, greatest);
}

class Network {
 public:
  Network(Context& context, Slot array, ir::Value* first, ir::Value* count)
      : context_(context), builder_(context.builder), array_(std::move(array)), first_(first), count_(count) {}

  // Every exchange puts the smaller value first, so the network for a power of two also sorts fewer.
  void build() {
    ir::Value* highest = builder_.max(builder_.add(count_, -1), builder_.i32(0));
    repeat(builder_.sub(builder_.i32(32), builder_.op(Op::LeadingZeros, {highest})), [&](ir::Value* level) {
      repeat(builder_.add(level, 1), [&](ir::Value* stage) {
        ir::Value* bit = builder_.op(Op::Shl, {builder_.i32(1), builder_.sub(level, stage)});
        ir::Value* mirror = builder_.either(bit, builder_.add(bit, -1));
        ir::Value* mask = builder_.select(builder_.eq(stage, builder_.i32(0)), mirror, bit);
        repeat(count_, [&](ir::Value* i) { order(i, builder_.op(Op::Xor, {i, mask})); });
      });
    });
  }

 private:
  void repeat(ir::Value* times, const std::function<void(ir::Value*)>& body) {
    if (array_.is(Slot::Kind::Virtual)) {
      for (int i = 0; i < times->bits; ++i) body(builder_.i32(i));
    } else {
      builder_.for_each(builder_.i32(0), times, body);
    }
  }

  void order(ir::Value* i, ir::Value* j) {
    ir::Value* is_pair = builder_.both(builder_.lt(i, j), builder_.lt(j, count_));
    const auto both = [&] { exchange(builder_.add(first_, i), builder_.add(first_, j)); };
    if (is_pair->is_constant(1)) both();
    if (!is_pair->is_constant()) builder_.if_then(is_pair, both);
  }

  void exchange(ir::Value* low, ir::Value* high) {
    const ir::Element element = element_in(context_.class_of(array_));
    ir::Value* a = load_element(context_, array_, low, element);
    ir::Value* b = load_element(context_, array_, high, element);
    ir::Value* is_reversed = builder_.lt(key_of(builder_, b), key_of(builder_, a));
    store_element(context_, array_, low, element, builder_.select(is_reversed, b, a));
    store_element(context_, array_, high, element, builder_.select(is_reversed, a, b));
  }

  Context& context_;
  ir::Builder& builder_;
  Slot array_;
  ir::Value* first_;
  ir::Value* count_;
};

/// Arrays.sort has checked the array and the range, which are the first and the last two arguments.
void sort(Context& context, const Call& call) {
  const Slot array = call.argument(0);
  ir::Value* first = call.value(call.count - 2);
  ir::Value* count = context.builder.sub(call.value(call.count - 1), first);
  if (array.is(Slot::Kind::Virtual)) {
    const bool is_fixed = first->is_constant() && count->is_constant();
    if (!is_fixed || count->bits > kMaxUnrolledLength) ask_for_buffer(context, array);
    if (!is_fixed) context.refuse("growing-data", "it sorts a varying part of an array that a loop replaces", "");
  }
  Network(context, array, first, count).build();
  call.give({});
}

}  // namespace

void add_sort_intrinsics(Intrinsics& table) { table["java/util/DualPivotQuicksort.sort"] = sort; }

}  // namespace landspout::frontend
