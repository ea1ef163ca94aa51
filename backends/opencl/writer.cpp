#include "backends/opencl/writer.h"

#include <cmath>

#include "backends/kernel_facts.h"
#include "ir/error.h"

namespace landspout::backends::opencl {
namespace {

using ir::Type;

constexpr size_t kMaxIndentation = 40;

/// The shortest digits that read back as the same number.
template <typename Float>
std::string float_literal(Float number, std::string_view suffix) {
  std::string digits = fmt::format("{}", number);
  if (digits.find_first_of(".e") == std::string::npos) digits += ".0";
  return fmt::format("{}{}", digits, suffix);
}

std::string bare_literal(Type type, ir::Bits bits) {
  switch (type) {
    case Type::Bool: return bits != 0 ? "true" : "false";
    case Type::I32: return bits == INT32_MIN ? "INT_MIN" : fmt::format("{}", bits);
    case Type::I64: return bits == INT64_MIN ? "LONG_MIN" : fmt::format("{}L", bits);
    case Type::F32:
      if (std::isfinite(ir::as_f32(bits))) return float_literal(ir::as_f32(bits), "f");
      return fmt::format("as_float({:#x}U)", static_cast<uint32_t>(bits));
    default:
      if (std::isfinite(ir::as_f64(bits))) return float_literal(ir::as_f64(bits), "");
      return fmt::format("as_double({:#x}UL)", static_cast<uint64_t>(bits));
  }
}

}  // namespace

std::string_view type_name(Type type) {
  ir::require(type <= Type::F64, "a kernel has a value that is not a number");
  constexpr std::string_view kNames[] = {"bool", "int", "long", "float", "double"};
  return kNames[static_cast<int>(type)];
}

std::string_view type_name(ir::Element element) {
  switch (element) {
    case ir::Element::I8: return "char";
    case ir::Element::I16: return "short";
    case ir::Element::U16: return "ushort";
    default: return type_name(ir::type_of(element));
  }
}

std::string_view unsigned_name(Type type) { return ir::bit_width(type) == 64 ? "ulong" : "uint"; }

std::string_view space_name(ir::Space space) {
  return space == ir::Space::Global ? "__global" : space == ir::Space::Local ? "__local" : "__private";
}

std::string Writer::name(const ir::Value* value) {
  if (value->is_constant()) {
    const std::string literal = bare_literal(value->type, value->bits);
    return literal.starts_with('-') ? "(" + literal + ")" : literal;
  }
  std::string& variable = names_[value->id];
  // The prefix keeps users' names apart from the language's.
  if (variable.empty()) variable = fresh_name("v") + (value->name.empty() ? "" : "_" + identifier_from(value->name));
  return variable;
}

void Writer::define(const ir::Value* value, std::string_view expression) {
  line("{} {} = {};", type_name(value->type), name(value), expression);
}

void Writer::add_to_prelude(const std::string& text) {
  if (in_prelude_.insert(text).second) prelude_ += text + "\n";
}

std::string Writer::helper(std::string_view stem, Type type, std::string_view definition) {
  std::string function = fmt::format("{}_{}", type_name(type), stem);
  add_to_prelude("\nstatic inline " + fmt::format(fmt::runtime(definition), fmt::arg("name", function),
                                                  fmt::arg("T", type_name(type)), fmt::arg("U", unsigned_name(type))));
  return function;
}

void Writer::add_line(std::string_view text) {
  if (text.starts_with('}')) --depth_;
  body_.append(2 * std::min(depth_, kMaxIndentation), ' ').append(text) += '\n';
  if (text.ends_with('{')) ++depth_;
}

}  // namespace landspout::backends::opencl
