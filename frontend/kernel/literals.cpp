#include "frontend/kernel/literals.h"

#include <algorithm>

#include "classfile/modified_utf8.h"
#include "frontend/kernel/allocation.h"
#include "frontend/kernel/arrays.h"
#include "frontend/kernel/strings.h"

namespace landspout::frontend {
namespace {

Slot bytes_of(Context& context, const std::u16string& letters, int bytes_each) {
  ir::Builder& builder = context.builder;
  ir::Value* length = builder.i32(std::ssize(letters) * bytes_each);
  const Slot array = new_array(context, context.find("[B"), {&length, 1});
  for (int i = 0; i < length->bits; ++i) {
    const auto byte = static_cast<int8_t>(letters[i / bytes_each] >> 8 * (i % bytes_each));
    store_element(context, array, builder.i32(i), ir::Element::I8, builder.i32(byte));
  }
  return array;
}

}  // namespace

std::optional<Slot> read_literal(Context& context, const Slot& string, const Field& field) {
  const std::optional<std::string> text = constant_text(context, string);
  if (!text) return std::nullopt;
  const std::u16string letters = classfile::decode_modified_utf8(*text);
  const bool is_latin1 = context.host.read_scalar({}, context.classes.field(*field.owner, "COMPACT_STRINGS")) != 0 &&
                         std::ranges::all_of(letters, [](char16_t letter) { return letter < 256; });
  if (field.name == "coder") return Slot::of(context.builder.i32(is_latin1 ? 0 : 1));
  if (field.name == "value") return bytes_of(context, letters, is_latin1 ? 1 : 2);
  return std::nullopt;
}

}  // namespace landspout::frontend
