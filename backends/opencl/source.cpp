#include "backends/opencl/source.h"

#include <algorithm>
#include <map>
#include <utility>

#include "backends/kernel_facts.h"
#include "backends/opencl/arithmetic.h"
#include "backends/opencl/memory.h"
#include "ir/error.h"
#include "ir/walk.h"

namespace landspout::backends::opencl {
namespace {

using ir::Op;
using ValueSpan = std::span<ir::Value* const>;

std::string string_literal(std::string_view text) {
  std::string literal = "\"";
  for (const char c : text) {
    const bool is_plain = c >= ' ' && c <= '~' && c != '"' && c != '\\' && c != '?';  // "??/" is a backslash.
    literal += is_plain ? std::string(1, c) : c == '\n' ? "\\n" : fmt::format("\\{:03o}", static_cast<uint8_t>(c));
  }
  return literal + '"';
}

bool is_written(const ir::Value* buffer) {
  return std::ranges::any_of(buffer->uses, [](const ir::Use& use) { return use.node->op != Op::Load; });
}

class KernelEmitter {
 public:
  KernelEmitter(const ir::Function& kernel, const Dialect& dialect) : kernel_(kernel), writer_(kernel, dialect) {}

  std::string emit() {
    writer_.add_to_prelude("#pragma OPENCL FP_CONTRACT OFF");
    if (writer_.dialect.has_doubles) writer_.add_to_prelude("#pragma OPENCL EXTENSION cl_khr_fp64 : enable");
    emit_header();
    // Local memory can only be declared at the top.
    for (const ir::Node* alloc : ir::collect(kernel_.body(), Op::Alloc)) {
      const ir::BufferInfo& buffer = alloc->result()->buffer;
      writer_.line("{} {} {}[{}] __attribute__((aligned(16)));", space_name(buffer.space), type_name(buffer.element),
                   writer_.name(alloc->result()), allocated_bytes(*alloc) / ir::size_of(buffer.element));
    }
    emit_region(kernel_.body());
    writer_.line("}}");
    return writer_.text();
  }

 private:
  void emit_header() {
    std::vector<std::string> parameters;
    std::vector<std::string> pointers;
    // A compiler may move the accesses of a restricted pointer across a barrier.
    const bool meet = std::ranges::any_of(kernel_.body().nodes(),
                                          [](const ir::Node* node) { return ir::effects_of(*node).synchronizes; });
    for (const ir::Value* parameter : kernel_.parameters()) {
      const std::string name = writer_.name(parameter);
      if (parameter->type != ir::Type::Buffer) {
        parameters.push_back(fmt::format("{} {}", type_name(ir::element_of(parameter->type)), name));
        continue;
      }
      const ir::BufferInfo& buffer = parameter->buffer;
      const std::string_view space = is_written(parameter) ? "__global" : "__global const";
      const std::string_view exclusive = buffer.alias_group == 0 && !(meet && is_written(parameter)) ? " restrict" : "";
      parameters.push_back(fmt::format("{0} char*{1} base_{2}, ulong offset_{2}", space, exclusive, name));
      pointers.push_back(
          fmt::format("{0} {1}* {2} = ({0} {1}*)(base_{2} + offset_{2});", space, type_name(buffer.element), name));
    }
    writer_.line("__kernel __attribute__((reqd_work_group_size({})))", fmt::join(kernel_.group_size, ", "));
    writer_.line("void {}(\n    {}) {{", entry_name(kernel_), fmt::join(parameters, ",\n    "));
    for (const std::string& pointer : pointers) writer_.line("{}", pointer);
  }

  void emit_region(const ir::Region& region) {
    for (const ir::Node* node = region.first(); node != nullptr; node = node->next()) emit_node(*node);
  }

  void emit_node(const ir::Node& node) {
    if (ir::is_pure(node.op)) return writer_.define(node.result(), expression_for(writer_, node));
    switch (node.op) {
      case Op::Alloc:
      case Op::Unreachable: return;
      case Op::Load: return emit_load(writer_, node);
      case Op::Store: return emit_store(writer_, node);
      case Op::Atomic:
      case Op::CompareAndSwap: return emit_atomic(writer_, node);
      case Op::Barrier: return writer_.line("barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);");
      case Op::Fence: return emit_fence(writer_);
      case Op::Shuffle: return emit_shuffle(writer_, node);
      case Op::MatrixMultiply: return emit_matrix_multiply(writer_, node);
      case Op::Print: return emit_print(node);
      case Op::If: return emit_if(node);
      case Op::Block: return emit_block(node);
      case Op::Loop: return emit_loop(node);
      case Op::For: return emit_for(node);
      case Op::Yield: return emit_yield(node);
      case Op::Break: return emit_break(node);
      case Op::Return:
        if (node.owner() != nullptr) writer_.line("return;");
        return;
      default: throw ir::InternalError(fmt::format("a kernel contains {}", ir::name_of(node.op)));
    }
  }

  void emit_print(const ir::Node& print) {
    std::vector<std::string> arguments = {string_literal(opencl_format(print))};
    for (const ir::Value* operand : print.operands()) arguments.push_back(writer_.name(operand));
    writer_.line("printf({});", fmt::join(arguments, ", "));
  }

  void emit_if(const ir::Node& branch) {
    declare(branch.results());
    writer_.line("if ({}) {{", writer_.name(branch.operand(0)));
    emit_region(branch.region(0));
    if (branch.region(1).first()->op != Op::Yield || !branch.results().empty()) {
      writer_.line("}} else {{");
      emit_region(branch.region(1));
    }
    writer_.line("}}");
  }

  void emit_block(const ir::Node& block) {
    declare(block.results());
    writer_.line("{{");
    emit_region(block.region());
    close(block);
  }

  void emit_loop(const ir::Node& loop) {
    declare(loop.results());
    initialize(loop.region().arguments(), loop.operands());
    emit_repetition(loop, "while (true)");
  }

  void emit_for(const ir::Node& node) {
    const auto carried = ValueSpan(node.region().arguments()).subspan(1);
    initialize(carried, ValueSpan(node.operands()).subspan(ir::ForLoop::kFirstInitial));
    const ir::Value* index = node.region().argument(0);
    emit_repetition(
        node, fmt::format("for ({0} {1} = {2}; {1} < {3}; {1} += {4})", type_name(index->type), writer_.name(index),
                          writer_.name(node.operand(0)), writer_.name(node.operand(1)), writer_.name(node.operand(2))));
    for (size_t i = 0; i < carried.size(); ++i) writer_.alias(node.result(i), carried[i]);
  }

  void emit_repetition(const ir::Node& loop, const std::string& head) {
    if (loop.attributes.unroll > 0) writer_.line("#pragma unroll {}", loop.attributes.unroll);
    writer_.line("{} {{", head);
    const ir::Node* outer = std::exchange(innermost_loop_, &loop);
    emit_region(loop.region());
    innermost_loop_ = outer;
    close(loop);
  }

  void close(const ir::Node& structure) {
    writer_.line("}}");
    if (const auto label = labels_.find(&structure); label != labels_.end()) writer_.line("{}:;", label->second);
  }

  void emit_yield(const ir::Node& yield) {
    const ir::Node& owner = *yield.owner();
    if (!ir::is_loop(owner.op)) return assign(owner.results(), yield.operands());
    assign(ValueSpan(owner.region().arguments()).last(yield.operands().size()), yield.operands());
  }

  void emit_break(const ir::Node& exit) {
    assign(exit.target->results(), exit.operands());
    if (exit.target == innermost_loop_) return writer_.line("break;");
    std::string& label = labels_[exit.target];
    if (label.empty()) label = writer_.fresh_name("done");
    writer_.line("goto {};", label);
  }

  void declare(ValueSpan variables) {
    for (const ir::Value* variable : variables)
      writer_.line("{} {};", type_name(variable->type), writer_.name(variable));
  }

  void initialize(ValueSpan variables, ValueSpan values) {
    for (size_t i = 0; i < variables.size(); ++i) writer_.define(variables[i], writer_.name(values[i]));
  }

  /// All at once: a value may be one of the variables.
  void assign(ValueSpan variables, ValueSpan values) {
    std::vector<std::string> sources;
    for (size_t i = 0; i < values.size(); ++i) {
      sources.push_back(writer_.name(values[i]));
      if (values[i] == variables[i] || values[i]->region == nullptr || values[i]->region != variables[i]->region)
        continue;
      const std::string copy = writer_.fresh_name("old");
      writer_.line("{} {} = {};", type_name(values[i]->type), copy, std::exchange(sources.back(), copy));
    }
    for (size_t i = 0; i < values.size(); ++i) {
      if (values[i] != variables[i]) writer_.line("{} = {};", writer_.name(variables[i]), sources[i]);
    }
  }

  const ir::Function& kernel_;
  Writer writer_;
  const ir::Node* innermost_loop_ = nullptr;
  std::map<const ir::Node*, std::string> labels_;
};

}  // namespace

std::string emit_source(const ir::Function& kernel, const Dialect& dialect) {
  dialect.require_for(kernel);
  return KernelEmitter(kernel, dialect).emit();
}

}  // namespace landspout::backends::opencl
