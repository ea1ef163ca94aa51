#include "frontend/kernel/streams/compensated_sum.h"

#include "frontend/kernel/copies.h"
#include "frontend/kernel/work_items.h"

namespace landspout::frontend {
namespace {

using ir::Op;
using Variable = Traversal::Variable;

constexpr std::string_view kCollectors = "java/util/stream/Collectors";
/// The first is enough work-items to fill a GPU.
constexpr std::array kSumsOfLevel = {65536, 256};

/// Offers the term at a place, if there is one, by running the action with it on the top of the stack.
using Terms = std::function<void(ir::Value* place, const Walker::Action& add)>;

/// Pushes the sum of the terms at `first + k * stride`, for each k below `count`.
void sum_in_order(const Traversal& stream, const Terms& terms, ir::Value* first, ir::Value* stride, ir::Value* count) {
  if (!stream.is_live()) return;
  Context& context = stream.context;
  Walker& walker = context.walker;
  ir::Builder& builder = context.builder;
  // The JDK keeps the sum, its error, and a plain sum for the case of infinities.
  const Variable state = stream.declare(walker.add_object(context.find("[D"), std::vector(3, context.zero("D"))));
  count_up(stream.context, builder.constant(count->type, 0), count, false,
           [&](ir::Value* k, const Walker::Action& /*leave*/) {
             terms(builder.add(first, builder.mul(k, stride)), [&] {
               const Slot term = walker.peek();
               ir::Value*& plain = fields_to_write(context, stream[state]).back().value;
               plain = builder.add(plain, term.value);
               walker.push(stream[state]);
               walker.push(term);
               call_jdk(context, kCollectors, "sumWithCompensation", "([DD)[D");
             });
           });
  call_jdk(context, kCollectors, "computeFinalSum", "([D)D");
}

/// Replaces the terms, and their number, by at most `most` sums of them.
void shorten(const Traversal& stream, Terms& terms, ir::Value*& count, int most) {
  Context& context = stream.context;
  ir::Builder& builder = context.builder;
  ir::Value* sums = builder.alloc(ir::Element::F64, ir::Space::Private, builder.i32(most));
  ir::Value* stride = builder.constant(count->type, most);
  ir::Value* used = builder.convert(builder.min(count, stride), ir::Type::I32);
  count_up(stream.context, builder.i32(0), used, true, [&](ir::Value* sum, const Walker::Action& /*leave*/) {
    ir::Value* first = builder.convert(sum, count->type);
    sum_in_order(stream, terms, first, stride, builder.divide_rounding_up(builder.sub(count, first), stride));
    if (stream.is_live()) builder.store(sums, sum, context.walker.pop().value);
  });
  count = used;
  terms = [&context, sums](ir::Value* place, const Walker::Action& add) {
    context.walker.block([&](const Walker::Action& /*skip*/) {
      context.walker.push(Slot::of(context.builder.load(sums, place)));
      add();
    });
  };
}

/// Then the threads are taken, and each would need room for all the partial sums.
bool is_one_thread(const Context& context) {
  for (const ir::Node* loop = context.builder.region().owner(); loop != nullptr; loop = loop->owner()) {
    if (loop->attributes.loop == ir::LoopKind::Annotated) return true;
  }
  return takes_kernel_context(context);
}

}  // namespace

void sum_doubles(const Traversal& stream, Variable count, const Walker::Action& also) {
  ir::Builder& builder = stream.context.builder;
  ir::Value* size = stream.size();
  Terms terms = [&](ir::Value* place, const Walker::Action& add) {
    stream.feed(builder.add(stream.low, place), [&] {
      if (stream.has_filter) stream.update(count, Op::Add, builder.i64(1));
      also();
      add();
    });
  };
  if (!stream.has_filter) stream.update(count, Op::Add, size);
  if (stream.is_parallel && !is_one_thread(stream.context)) {
    for (const int most : kSumsOfLevel) shorten(stream, terms, size, most);
  }
  sum_in_order(stream, terms, builder.constant(size->type, 0), builder.constant(size->type, 1), size);
}

}  // namespace landspout::frontend
