#include "frontend/kernel/boxes.h"

#include <algorithm>

#include "frontend/kernel/fields.h"

namespace landspout::frontend {
namespace {

struct BoxClass {
  char descriptor;
  std::string_view name;
};

constexpr BoxClass kBoxes[] = {{'Z', "java/lang/Boolean"}, {'B', "java/lang/Byte"},    {'C', "java/lang/Character"},
                               {'S', "java/lang/Short"},   {'I', "java/lang/Integer"}, {'J', "java/lang/Long"},
                               {'F', "java/lang/Float"},   {'D', "java/lang/Double"}};

void value_of(Context& context, const Call& call) {
  if (context.lessons.cached_boxes.contains(call.method.owner)) return context.walker.inline_call(call.method);
  call.give(box(context, call.value(0), call.type.parameters.front().front()));
}

}  // namespace

bool is_box(const Class& type) { return std::ranges::count(kBoxes, type.name, &BoxClass::name) != 0; }

std::string_view box_class_name(char descriptor) {
  return std::ranges::find(kBoxes, descriptor, &BoxClass::descriptor)->name;
}

Slot box(Context& context, ir::Value* value, char descriptor, int tag) {
  return context.walker.add_object(context.find(box_class_name(descriptor)), {Slot::of(value)}, tag);
}

ir::Value* is_same_box(Context& context, const Slot& a, const Slot& b, bool may_confuse_equals) {
  ir::Builder& builder = context.builder;
  ir::Value* value = read_field(context, a, "value").value;
  const auto is_new = [&](const Slot& slot) {
    return slot.is(Slot::Kind::Virtual) && context.object(slot).tag == kMadeWithNew;
  };
  if (is_float(value->type) || is_new(a) || is_new(b)) return builder.boolean(false);
  ir::Value* is_equal = builder.eq(value, read_field(context, b, "value").value);
  const auto is_by_value = [&](const Slot& slot) {
    return slot.is(Slot::Kind::Virtual) && context.object(slot).tag == kComparedByValue;
  };
  if (is_by_value(a) || is_by_value(b)) return is_equal;
  if (a.kind != b.kind && !may_confuse_equals) {
    // Only the cache can tell whether a box of the host is in it. A box that no `valueOf` made gets here again.
    context.must_restart |= context.lessons.cached_boxes.insert(&context.class_of(a)).second;
    context.refuse("identity", "it compares a box that it made and one of the host with ==", "use equals");
  }
  return builder.both(is_equal, builder.op(ir::Op::ULt, {builder.add(value, 128), builder.constant(value->type, 256)}));
}

void add_box_intrinsics(Intrinsics& table) {
  for (const BoxClass& type : kBoxes) table[std::string(type.name) + ".valueOf(" + type.descriptor + ")"] = value_of;
}

}  // namespace landspout::frontend
