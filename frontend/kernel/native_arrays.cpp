#include "frontend/kernel/native_arrays.h"

#include "frontend/kernel/allocation.h"
#include "frontend/kernel/arrays.h"
#include "frontend/kernel/exceptions.h"

namespace landspout::frontend {
namespace {

const DeclaredField& own_field(Context& context, const Slot& array, std::string_view name) {
  const Class* base = &context.class_of(array);
  while (base->name != kNativeArray) base = base->super;
  return context.classes.field(*base, name);
}

/// The Java array that holds what this class's raw loads and stores exchange.
const char* storage_of(const Class& type, ir::Bits element_bytes) {
  const bool is_floating = type.name.ends_with("/FloatArray") || type.name.ends_with("/DoubleArray");
  if (element_bytes <= 2) return element_bytes == 1 ? "[B" : "[S";
  if (element_bytes == 4) return is_floating ? "[F" : "[I";
  return is_floating ? "[D" : "[J";
}

void construct(Context& context, const Call& call) {
  const Slot array = call.argument(0);
  ir::Value* size = call.value(1);
  if (!raise(context, {context.builder.le(context.builder.i32(0), size),
                       ir::Reason::Size,
                       "java/lang/IllegalArgumentException",
                       "An array holds 0 to 2147483647 elements, not {}",
                       {size}})) {
    return;
  }
  const Class& storage = context.find(storage_of(context.class_of(array), call.value(2)->bits));
  write_field(context, array, own_field(context, array, "segment"), new_array(context, storage, {&size, 1}));
  write_field(context, array, own_field(context, array, "size"), Slot::of(size));
  call.give({});
}

void load(Context& context, const Call& call) {
  with_elements(context, call.argument(0), call.value(1), [&](const Slot& elements) {
    call.give(Slot::of(load_element(context, elements, call.value(1), element_of(call.type.result))));
  });
}

void store(Context& context, const Call& call) {
  with_elements(context, call.argument(0), call.value(1), [&](const Slot& elements) {
    store_element(context, elements, call.value(1), element_of(call.type.parameters[1]), call.value(2));
    call.give({});
  });
}

}  // namespace

void with_elements(Context& context, const Slot& array, ir::Value* index,
                   const std::function<void(const Slot&)>& action) {
  Walker& walker = context.walker;
  const bool is_native = !array.is(Slot::Kind::Null) && !is_array(context.class_of(array));
  walker.push(is_native && array.is(Slot::Kind::Virtual)
                  ? context.object(array).fields[context.classes.index_of(own_field(context, array, "segment"))]
                  : array);
  with_object(context, 0, [&](const Slot& elements) {
    walker.pop();
    const char* exception =
        is_native ? "java/lang/IndexOutOfBoundsException" : "java/lang/ArrayIndexOutOfBoundsException";
    if (check_index(context, index, length_of(context, elements), exception)) action(elements);
  });
}

void add_native_array_intrinsics(Intrinsics& table) {
  const std::string prefix = std::string(kNativeArray) + ".";
  table[prefix + "<init>(II)"] = construct;
  table[prefix + "clearAtOnce"] = [](Context& context, const Call& call) {
    call.give(Slot::of(context.builder.i32(0)));
  };
  for (const char* type : {"Byte", "Short", "Int", "Long", "Float", "Double"}) {
    table[prefix + "load" + type] = load;
    table[prefix + "store" + type] = store;
  }
}

}  // namespace landspout::frontend
