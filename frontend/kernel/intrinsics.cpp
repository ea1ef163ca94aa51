#include "frontend/kernel/intrinsics.h"

#include "frontend/kernel/boxes.h"
#include "frontend/kernel/byte_buffers.h"
#include "frontend/kernel/calls.h"
#include "frontend/kernel/fields.h"
#include "frontend/kernel/half_values.h"
#include "frontend/kernel/other_compilers.h"
#include "frontend/kernel/streams/streams.h"
#include "frontend/kernel/strings.h"
#include "frontend/kernel/tiles.h"
#include "frontend/kernel/work_items.h"

namespace landspout::frontend {
namespace {

const Class& named_class(Context& context, const Call& call) {
  if (!context.is(call.argument(0), Referent::Kind::Class))
    context.refuse("reflection", "it looks into a Class object of the host", "use instanceof, or Name.class");
  return *context.referent(call.argument(0)).type;
}

void is_instance(Context& context, const Call& call) {
  const Slot object = call.argument(1);
  const bool is_one = !object.is(Slot::Kind::Null) && is_subtype(context.class_of(object), named_class(context, call));
  call.give(Slot::of(context.builder.i32(is_one ? 1 : 0)));
}

void superclass(Context& context, const Call& call) {
  const Class& type = named_class(context, call);
  const bool has_none =
      type.super == nullptr || (!is_array(type) && context.classes.file(type).is(classfile::kInterface));
  call.give(has_none ? Slot::null() : context.class_object(*type.super));
}

/// The JVM draws it when it is first asked, so a key of a map always has one.
void enum_hash(Context& context, const Call& call) {
  ir::Builder& builder = context.builder;
  const Slot hash = read_field(context, call.argument(0), context.classes.field(*call.method.owner, "hash"));
  builder.guard(builder.op(ir::Op::Ne, {hash.value, builder.i32(0)}), ir::Reason::Limit,
                "java.lang.UnsupportedOperationException",
                "a kernel cannot be the first to ask for an enum constant's hashCode; use an EnumMap or EnumSet");
  call.give(hash);
}

Intrinsics make_table() {
  Intrinsics table;
  add_math_intrinsics(table);
  add_array_intrinsics(table);
  add_sort_intrinsics(table);
  add_atomic_intrinsics(table);
  add_byte_buffer_intrinsics(table);
  add_box_intrinsics(table);
  add_string_intrinsics(table);
  add_work_item_intrinsics(table);
  add_stream_intrinsics(table);
  add_scala_intrinsics(table);
  add_half_intrinsics(table);
  // Every class with an `assert` asks this in its initializer, whose trial needs no answer.
  table["java/lang/Class.desiredAssertionStatus"] = [](Context& context, const Call& call) {
    if (context.on_trial == nullptr) return context.walker.inline_call(call.method);
    call.give(context.unknown(ir::Type::I32));
  };
  add_tile_intrinsics(table);
  table["java/lang/Object.getClass"] = [](Context& context, const Call& call) {
    call.give(context.class_object(context.class_of(call.argument(0))));
  };
  table["java/lang/Class.isInstance"] = is_instance;
  table["java/lang/Class.getSuperclass"] = superclass;
  table["java/lang/Enum.hashCode"] = enum_hash;
  return table;
}

const Intrinsics& all() {
  static const Intrinsics kTable = make_table();
  return kTable;
}

}  // namespace

bool is_intrinsic(const Class& owner, std::string_view name) {
  return all().contains(owner.name + "." + std::string(name));
}

bool run_intrinsic(Context& context, const Method& method) {
  if (!is_library(*method.owner)) return false;
  const std::string name = method.owner->name + "." + method.info->name;
  const std::string& descriptor = method.info->descriptor;
  auto found = all().find(name + descriptor.substr(0, descriptor.find(')') + 1));
  if (found == all().end()) found = all().find(name);
  if (found == all().end()) return false;
  Call call{context.walker, method, classfile::parse_method_descriptor(descriptor), argument_count(method)};
  split_arguments(context.walker, call.count, [&] { found->second(context, call); });
  return true;
}

void split_arguments(Walker& walker, size_t count, const Walker::Action& action) {
  while (count > 0 && !walker.peek(count - 1).is(Slot::Kind::Choice)) --count;
  if (count == 0) return action();
  walker.split(count - 1, [&] { split_arguments(walker, count - 1, action); });
}

void do_nothing(Context& /*context*/, const Call& call) { call.give({}); }

Intrinsic same_as(std::string_view name) {
  return [name](Context& context, const Call& call) {
    const Class& owner = *call.method.owner;
    call_member(context, owner, {0, owner.name, name, call.method.info->descriptor}, Dispatch::Static);
  };
}

}  // namespace landspout::frontend
