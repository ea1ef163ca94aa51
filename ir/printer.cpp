#include <fmt/format.h>

#include <cmath>
#include <unordered_map>

#include "ir/text.h"
#include "ir/text_names.h"

namespace landspout::ir {
namespace {

using namespace text_names;

template <typename Names, typename Enum>
std::string_view word(const Names& names, Enum value) {
  return names[static_cast<size_t>(value)];
}

std::string in_quotes(std::string_view text) {
  std::string out = "\"";
  for (const unsigned char c : text) {
    if (c < ' ' || c == '"' || c == '\\') {
      out += fmt::format("\\{:02x}", c);
    } else {
      out += static_cast<char>(c);
    }
  }
  return out + '"';
}

std::string literal(const Value& value) {
  switch (value.type) {
    case Type::Bool: return value.bits != 0 ? "true" : "false";
    case Type::I32: return std::to_string(value.bits);
    case Type::I64: return std::to_string(value.bits) + "L";
    case Type::F32:
      if (std::isfinite(as_f32(value.bits))) return fmt::format("{}f", as_f32(value.bits));
      break;
    case Type::F64:
      if (std::isfinite(as_f64(value.bits))) return fmt::format("{}d", as_f64(value.bits));
      break;
    default: break;
  }
  return fmt::format("{}({})", word(kTypes, value.type), value.bits);
}

std::string type_text(const Value& value) {
  if (value.type != Type::Buffer) return std::string(word(kTypes, value.type));
  const BufferInfo& info = value.buffer;
  std::vector<std::string> facts;
  if (info.space != Space::Global) facts.emplace_back(word(kSpaces, info.space));
  if (info.alignment != 1) facts.push_back(fmt::format("align={}", info.alignment));
  if (info.alias_group != 0) facts.push_back(fmt::format("alias={}", info.alias_group));
  if (info.length_offset != 0) facts.push_back(fmt::format("length={}", info.length_offset));
  if (info.reduce) facts.emplace_back("reduce");
  if (info.row_starts) facts.emplace_back("row_starts");
  return fmt::format("{}[{}]", word(kElements, info.element), fmt::join(facts, " "));
}

std::vector<std::string> attribute_texts(const Attributes& attributes) {
  const Attributes plain;
  std::vector<std::string> texts;
  const auto add = [&](std::string_view key, std::string_view value) {
    texts.push_back(std::string(key).append("=").append(value));
  };
  if (attributes.loop != plain.loop) add("loop", word(kLoopKinds, attributes.loop));
  for (const Op combiner : attributes.combiners) add("reduce", name_of(combiner));
  if (attributes.number != 0) add("number", std::to_string(attributes.number));
  if (attributes.role != plain.role) add("role", word(kRoles, attributes.role));
  if (attributes.dimension != 0) add("dimension", std::to_string(attributes.dimension));
  if (attributes.format != plain.format) add("format", word(kFormats, attributes.format));
  if (attributes.combiner != plain.combiner) add("combiner", name_of(attributes.combiner));
  if (attributes.element != plain.element) add("element", word(kElements, attributes.element));
  if (attributes.reason != plain.reason) add("reason", word(kReasons, attributes.reason));
  if (attributes.sorted_bits != 0) add("sorted_bits", std::to_string(attributes.sorted_bits));
  if (attributes.unroll != 0) add("unroll", std::to_string(attributes.unroll));
  if (!attributes.symbol.empty()) add("symbol", in_quotes(attributes.symbol));
  if (!attributes.text.empty()) add("text", in_quotes(attributes.text));
  if (attributes.no_wrap) texts.emplace_back("no_wrap");
  if (attributes.relaxed) texts.emplace_back("relaxed");
  if (attributes.reassociable) texts.emplace_back("reassociable");
  if (attributes.ordered) texts.emplace_back("ordered");
  return texts;
}

class Printer {
 public:
  explicit Printer(PrintOptions options) : options_(options) {}

  std::string print(const Function& function) {
    out_ = fmt::format("{} {}({})", function.is_kernel ? "kernel" : "func", in_quotes(function.name),
                       define(function.parameters()));
    if (function.is_kernel) out_ += fmt::format(" group({})", fmt::join(function.group_size, ", "));
    for (const Type type : function.result_types) out_ += fmt::format(" gives {}", word(kTypes, type));
    print_region(function.body(), 0);
    return out_ + '\n';
  }

 private:
  std::string name(const void* thing) { return std::to_string(numbers_.emplace(thing, numbers_.size()).first->second); }

  std::string define(const Values& values) {
    std::string text;
    for (const Value* value : values) {
      text += (text.empty() ? "%" : ", %") + name(value) + ": " + type_text(*value);
      if (options_.with_source && !value->name.empty()) text += " " + in_quotes(value->name);
    }
    return text;
  }

  /// Capped, or the text of deeply nested code would grow with the square of its size.
  std::string& indent(int depth) { return out_.append(2 * std::min(depth, 40), ' '); }

  void print_region(const Region& region, int depth) {
    out_ += " {\n";
    for (const Node* node = region.first(); node != nullptr; node = node->next()) {
      if (node->op != Op::Yield || !node->operands().empty()) print_node(*node, depth + 1);
    }
    indent(depth) += '}';
  }

  void print_attributes(const Node& node) {
    std::vector<std::string> texts = attribute_texts(node.attributes);
    for (const Position* at = node.position.get(); at != nullptr && options_.with_source; at = at->caller.get()) {
      texts.push_back(fmt::format("at({} {} {} {})", in_quotes(at->class_name), in_quotes(at->method),
                                  in_quotes(at->file), at->line));
    }
    if (!texts.empty()) out_ += fmt::format(" [{}]", fmt::join(texts, " "));
  }

  void print_node(const Node& node, int depth) {
    indent(depth);
    if (!node.results().empty()) out_ += define(node.results()) + " = ";
    out_ += name_of(node.op);
    if (node.op == Op::Block || node.op == Op::Loop) out_ += " ^" + name(&node);
    if (node.op == Op::Break) out_ += " ^" + name(node.target);
    for (size_t i = 0; i < node.operands().size(); ++i) {
      const Value* operand = node.operand(i);
      out_ += (i == 0 ? " " : ", ") + (operand->is_constant() ? literal(*operand) : "%" + name(operand));
    }
    print_attributes(node);
    for (const Region* region : node.regions()) {
      if (region != node.regions().front()) {
        const Node* only = region->first();
        if (only != nullptr && only->op == Op::Yield && only->operands().empty()) break;
        out_ += " else";
      }
      if (!region->arguments().empty()) out_ += " (" + define(region->arguments()) + ")";
      print_region(*region, depth);
    }
    out_ += '\n';
  }

  PrintOptions options_;
  std::string out_;
  std::unordered_map<const void*, size_t> numbers_;
};

}  // namespace

std::string print(const Function& function, PrintOptions options) { return Printer(options).print(function); }

std::string print(const Module& module, PrintOptions options) {
  std::string text;
  for (const auto& function : module.functions) text += print(*function, options);
  return text;
}

}  // namespace landspout::ir
