#include "frontend/kernel/byte_buffers.h"

#include "frontend/kernel/arrays.h"

namespace landspout::frontend {
namespace {

using ir::Op;

/// The arguments are the receiver, a session, the array, an offset, for a store the number, and whether it is
/// big-endian.
void access_bytes(Context& context, const Call& call, ir::Element element) {
  ir::Builder& builder = context.builder;
  const Slot array = call.argument(2);
  if (!call.argument(1).is(Slot::Kind::Null) || array.is(Slot::Kind::Null) || call.type.parameters.back() != "Z")
    context.refuse("memory-segment", "it uses the host's memory", "");
  const Field& base = context.classes.field(context.find("jdk/internal/misc/Unsafe"), "ARRAY_BYTE_BASE_OFFSET");
  ir::Value* first = builder.add(builder.convert(call.value(3), ir::Type::I32), -context.host.read_scalar({}, base));
  ir::Value* is_big = builder.op(Op::Ne, {call.value(call.count - 1), builder.i32(0)});
  const int size = static_cast<int>(ir::size_of(element));
  const bool is_store = call.type.result == "V";
  const ir::Type type = type_of(element);
  ir::Value* number = is_store ? call.value(4) : builder.constant(type, 0);
  for (int i = 0; i < size; ++i) {
    ir::Value* index = builder.add(first, i);
    ir::Value* shift =
        builder.select(is_big, builder.constant(type, 8 * (size - 1 - i)), builder.constant(type, 8 * i));
    if (is_store) {
      store_element(context, array, index, ir::Element::I8,
                    builder.convert(builder.op(Op::Shr, {number, shift}), ir::Type::I32));
    } else {
      ir::Value* byte = builder.op(Op::And, {load_element(context, array, index, ir::Element::I8), builder.i32(0xFF)});
      number = builder.op(Op::Or, {number, builder.op(Op::Shl, {builder.convert(byte, type), shift})});
    }
  }
  call.give(is_store ? Slot() : Slot::of(builder.narrow(number, element)));
}

}  // namespace

bool serves_heap_buffers(const Class& type) {
  return type.name == "java/nio/ByteOrder" ||
         (extends(type, "java/nio/Buffer") && !extends(type, "java/nio/MappedByteBuffer")) ||
         type.name.starts_with("java/nio/Buffer$");
}

void add_byte_buffer_intrinsics(Intrinsics& table) {
  using enum ir::Element;
  for (const auto& [name, element] : {std::pair("Short", I16), {"Char", U16}, {"Int", I32}, {"Long", I64}}) {
    for (const std::string verb : {"get", "put"}) {
      table["jdk/internal/misc/ScopedMemoryAccess." + verb + name + "Unaligned"] =
          [element](Context& context, const Call& call) { access_bytes(context, call, element); };
    }
  }
}

}  // namespace landspout::frontend
