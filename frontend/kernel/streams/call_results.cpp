#include "frontend/kernel/streams/call_results.h"

#include "frontend/kernel/boxes.h"

namespace landspout::frontend {
namespace {

void require_new(Context& context, const Call& call) {
  if (context.is(call.argument(0), Referent::Kind::Host))
    context.refuse("returned-array", "it returns an array that it has not made", "return nothing");
  call.give({});
}

void require_box(Context& context, const Call& call) {
  const Slot value = call.argument(0);
  if (!value.is(Slot::Kind::Null) && !context.is(value, Referent::Kind::Unknown) && !is_box(context.class_of(value)))
    context.refuse("returned-object", "its result is an object other than a number", "");
  call.give({});
}

}  // namespace

void add_offloaded_call_intrinsics(Intrinsics& table) {
  const std::string owner = "uk/ac/manchester/tornado/api/internal/OffloadedCall.";
  table[owner + "requireNew"] = require_new;
  table[owner + "requireBox"] = require_box;
}

}  // namespace landspout::frontend
