#include <unordered_map>

#include "ir/lexer.h"
#include "ir/text.h"
#include "ir/text_names.h"

namespace landspout::ir {
namespace {

using namespace text_names;

constexpr int kMaxDepth = 500;

struct Declaration {
  std::string_view label;
  std::optional<Type> type;
  BufferInfo buffer;
  std::string name;
};

/// Spares hand-written files the types that are plain to see.
std::optional<Type> inferred_type(const Node& node, size_t result) {
  const Values& operands = node.operands();
  if (class_of(node.op) == OpClass::Compare) return Type::Bool;
  if (node.op == Op::GroupId || node.op == Op::LocalId || node.op == Op::FloatToHalf) return Type::I32;
  if (node.op == Op::HalfToFloat) return Type::F32;
  if (operands.empty()) return std::nullopt;
  if (is_access(node.op)) return type_of(operands[0]->buffer.element);
  if (node.op == Op::Shuffle) return operands[0]->type;
  if (node.op == Op::For && ForLoop::kFirstInitial + result < operands.size()) {
    return operands[ForLoop::kFirstInitial + result]->type;
  }
  if (class_of(node.op) < OpClass::Compare || node.op == Op::Select || node.op == Op::Fma) return operands.back()->type;
  return std::nullopt;
}

std::optional<Type> inferred_argument_type(const Node* owner, size_t argument) {
  if (owner == nullptr) return std::nullopt;
  if (owner->op == Op::Grid) return Type::I32;
  const size_t operand = owner->op == Op::For ? argument + ForLoop::kFirstInitial - 1 : argument;
  return operand < owner->operands().size() ? std::optional(owner->operand(operand)->type) : std::nullopt;
}

class Parser {
 public:
  explicit Parser(std::string_view text) : in_(text) {}

  Module parse() {
    Module module;
    for (in_.skip_blank_lines(); module.functions.empty() || !in_.peek().empty(); in_.skip_blank_lines()) {
      parse_function(module);
    }
    return module;
  }

 private:
  int take_int() { return in_.to_number<int>(in_.take()); }

  Op take_op() {
    const std::string_view word = in_.take();
    const std::optional<Op> op = op_named(word);
    if (!op) in_.fail("unknown operation '" + std::string(word) + "'");
    return *op;
  }

  void parse_function(Module& module) {
    const bool is_kernel = in_.accept("kernel");
    if (!is_kernel) in_.expect("func");
    function_ = &module.add(in_.take_string());
    function_->is_kernel = is_kernel;
    values_.clear();
    labels_.clear();
    parse_arguments(function_->body());
    if (in_.accept("group")) {
      in_.expect("(");
      for (int& size : function_->group_size) {
        size = take_int();
        in_.accept(",");
      }
      in_.expect(")");
    }
    while (in_.accept("gives")) function_->result_types.push_back(in_.to_enum<Type>(kTypes, in_.take()));
    parse_region(function_->body(), 0);
  }

  void parse_buffer_facts(BufferInfo& info) {
    while (!in_.accept("]")) {
      const std::string_view word = in_.take();
      if (word == "align" || word == "alias") {
        in_.expect("=");
        (word == "align" ? info.alignment : info.alias_group) = take_int();
      } else if (word == "length") {
        in_.expect("=");
        info.length_offset = take_int();
      } else if (word == "reduce" || word == "row_starts") {
        (word == "reduce" ? info.reduce : info.row_starts) = true;
      } else {
        info.space = in_.to_enum<Space>(kSpaces, word);
      }
    }
  }

  std::vector<Declaration> parse_declarations() {
    std::vector<Declaration> declarations;
    while (in_.peek().starts_with('%')) {
      Declaration& declared = declarations.emplace_back(Declaration{.label = in_.take()});
      if (in_.accept(":")) {
        const std::string_view word = in_.take();
        declared.type = in_.accept("[") ? Type::Buffer : in_.to_enum<Type>(kTypes, word);
        if (declared.type == Type::Buffer) {
          declared.buffer.element = in_.to_enum<Element>(kElements, word);
          parse_buffer_facts(declared.buffer);
        }
      }
      if (in_.at_string()) declared.name = in_.take_string();
      if (!in_.accept(",")) break;
      in_.skip_blank_lines();
    }
    return declarations;
  }

  Type type_for(const Declaration& declared, std::optional<Type> inferred) const {
    if (!declared.type && !inferred) in_.fail(std::string(declared.label) + " needs a type");
    return declared.type ? *declared.type : *inferred;
  }

  void bind(const Declaration& declared, Value* value) {
    value->buffer = declared.buffer;
    value->name = declared.name;
    values_[declared.label] = value;
  }

  void parse_arguments(Region& region) {
    if (!in_.accept("(")) return;
    for (const Declaration& declared : parse_declarations()) {
      bind(declared,
           region.add_argument(type_for(declared, inferred_argument_type(region.owner(), region.arguments().size()))));
    }
    in_.expect(")");
  }

  Value* parse_operand() {
    const std::string_view word = in_.take();
    if (word.starts_with('%')) {
      const auto found = values_.find(word);
      if (found == values_.end()) in_.fail(std::string(word) + " is not defined");
      return found->second;
    }
    if (word == "true" || word == "false") return function_->constant(Type::Bool, word == "true");
    if (std::ranges::count(kTypes, word) != 0) {
      in_.expect("(");
      Value* raw = function_->constant(in_.to_enum<Type>(kTypes, word), in_.to_number<Bits>(in_.take()));
      in_.expect(")");
      return raw;
    }
    const std::string_view digits = word.substr(0, word.size() - 1);
    switch (word.back()) {
      case 'L': return function_->constant(Type::I64, in_.to_number<int64_t>(digits));
      case 'f': return function_->constant(Type::F32, bits_of(in_.to_number<float>(digits)));
      case 'd': return function_->constant(Type::F64, bits_of(in_.to_number<double>(digits)));
      default: return function_->constant(Type::I32, in_.to_number<int32_t>(word));
    }
  }

  static bool* flag_named(std::string_view key, Attributes& attributes) {
    if (key == "no_wrap") return &attributes.no_wrap;
    if (key == "relaxed") return &attributes.relaxed;
    if (key == "reassociable") return &attributes.reassociable;
    return key == "ordered" ? &attributes.ordered : nullptr;
  }

  void parse_attribute(std::string_view key, Attributes& attributes) {
    if (bool* flag = flag_named(key, attributes)) {
      *flag = true;
      return;
    }
    in_.expect("=");
    if (key == "loop") {
      attributes.loop = in_.to_enum<LoopKind>(kLoopKinds, in_.take());
    } else if (key == "reduce") {
      attributes.combiners.push_back(take_op());
    } else if (key == "number") {
      attributes.number = in_.to_number<int64_t>(in_.take());
    } else if (key == "role") {
      attributes.role = in_.to_enum<Role>(kRoles, in_.take());
    } else if (key == "dimension") {
      attributes.dimension = take_int();
    } else if (key == "format") {
      attributes.format = in_.to_enum<MatrixFormat>(kFormats, in_.take());
    } else if (key == "combiner") {
      attributes.combiner = take_op();
    } else if (key == "element") {
      attributes.element = in_.to_enum<Element>(kElements, in_.take());
    } else if (key == "reason") {
      attributes.reason = in_.to_enum<Reason>(kReasons, in_.take());
    } else if (key == "sorted_bits") {
      attributes.sorted_bits = take_int();
    } else if (key == "unroll") {
      attributes.unroll = take_int();
    } else if (key == "symbol" || key == "text") {
      (key == "symbol" ? attributes.symbol : attributes.text) = in_.take_string();
    } else {
      in_.fail("unknown attribute '" + std::string(key) + "'");
    }
  }

  void parse_attributes(Node& node) {
    PositionRef* next_position = &node.position;
    for (int calls = 0; !in_.accept("]");) {
      const std::string_view key = in_.take();
      if (key != "at") {
        parse_attribute(key, node.attributes);
        continue;
      }
      if (++calls > kMaxDepth) in_.fail("too long a chain of calls");
      in_.expect("(");
      auto position =
          std::make_shared<Position>(Position{in_.take_string(), in_.take_string(), in_.take_string(), take_int()});
      in_.expect(")");
      *next_position = position;
      next_position = &position->caller;
    }
  }

  void parse_label(Node& node) {
    const std::string_view label = in_.take();
    if (node.op != Op::Break) labels_[label] = &node;
    if (!labels_.contains(label)) in_.fail(std::string(label) + " is not defined");
    if (node.op == Op::Break) node.target = labels_[label];
  }

  void parse_node(Region& region, int depth) {
    const std::vector<Declaration> results = parse_declarations();
    if (!results.empty()) in_.expect("=");
    Node* node = function_->create(take_op());
    node->move_to_end(region);
    if (in_.peek().starts_with('^')) parse_label(*node);
    if (in_.peek().find_first_of("\n[({}") != 0) {
      do node->add_operand(parse_operand());
      while (in_.accept(","));
    }
    if (in_.accept("[")) parse_attributes(*node);
    if (class_of(node->op) == OpClass::Structure) {
      parse_arguments(node->add_region());
      parse_region(node->region(), depth + 1);
    }
    if (node->op == Op::If) {
      Region& otherwise = node->add_region();
      if (in_.accept("else")) parse_region(otherwise, depth + 1);
      terminate(otherwise);
    }
    for (const Declaration& declared : results) {
      bind(declared, node->add_result(type_for(declared, inferred_type(*node, node->results().size()))));
    }
  }

  void terminate(Region& region) {
    if (region.last() != nullptr && is_terminator(region.last()->op)) return;
    function_->create(region.owner() != nullptr ? Op::Yield : Op::Return)->move_to_end(region);
  }

  void parse_region(Region& region, int depth) {
    if (depth > kMaxDepth) in_.fail("regions nest too deeply");
    in_.expect("{");
    for (in_.skip_blank_lines(); !in_.accept("}"); in_.skip_blank_lines()) parse_node(region, depth);
    terminate(region);
  }

  Lexer in_;
  Function* function_ = nullptr;
  std::unordered_map<std::string_view, Value*> values_;
  std::unordered_map<std::string_view, Node*> labels_;
};

}  // namespace

Module parse(std::string_view text) { return Parser(text).parse(); }

}  // namespace landspout::ir
