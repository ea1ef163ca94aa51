#include "backends/opencl/memory.h"

#include "backends/nvidia.h"
#include "backends/opencl/arithmetic.h"
#include "ir/error.h"

namespace landspout::backends::opencl {
namespace {

using ir::Op;
using ir::Type;

const ir::BufferInfo& buffer_of(const ir::Node& access) { return access.operand(0)->buffer; }

std::string address(Writer& writer, const ir::Node& access) {
  return fmt::format("{} + {}", writer.name(access.operand(0)), writer.name(access.operand(1)));
}

/// The type of `count` consecutive elements.
std::string vector_name(const ir::Node& access, size_t count) {
  return fmt::format("{}{}", type_name(buffer_of(access).element), count > 1 ? std::to_string(count) : "");
}

std::string cells(Writer& writer, const ir::Node& access, size_t count) {
  if (count == 1 && !access.attributes.ordered) {
    return fmt::format("{}[{}]", writer.name(access.operand(0)), writer.name(access.operand(1)));
  }
  std::string type = vector_name(access, count);
  if (count > 1) {  // C lets a compiler assume that a float4 is never the same memory as a float.
    writer.add_to_prelude(fmt::format("typedef {0} __attribute__((may_alias)) any_{0};", type));
    type = "any_" + type;
  }
  return fmt::format("*({}{} {}*)({})", access.attributes.ordered ? "volatile " : "",
                     space_name(buffer_of(access).space), type, address(writer, access));
}

/// What an atomic stores when it finds `old`.
std::string updated(Writer& writer, const ir::Node& atomic, const std::string& old) {
  const Type type = atomic.result()->type;
  std::string operand = writer.name(atomic.operand(2));
  if (atomic.op == Op::CompareAndSwap) {
    return fmt::format("as_{0}({1}) == as_{0}({2}) ? {3} : {1}", unsigned_name(type), old, operand,
                       writer.name(atomic.operand(3)));
  }
  const Op combiner = atomic.attributes.combiner;
  return combiner == Op::Store ? operand : combination(writer, combiner, type, old, operand);
}

/// Retries a compare-and-swap. Assigns the result, which has been declared.
void emit_swap_loop(Writer& writer, const ir::Node& atomic) {
  const Type type = atomic.result()->type;
  const std::string old = writer.name(atomic.result());
  const std::string_view word = unsigned_name(type);
  writer.line("volatile {0} {1}* word = (volatile {0} {1}*)({2});", space_name(buffer_of(atomic).space), word,
              address(writer, atomic));
  const std::string_view prefix = ir::bit_width(type) == 64 ? "atom" : "atomic";
  // By OpenCL's rules a plain load would race with the other updates.
  const std::string first = writer.dialect.nvidia_architecture != 0 ? "*word" : fmt::format("{}_add(word, 0)", prefix);
  writer.line("{} seen, found = {};", word, first);
  writer.line("do {{");
  writer.line("seen = found;");
  writer.line("{} = as_{}(seen);", old, type_name(type));
  writer.line("{0} next = as_{0}({1});", word, updated(writer, atomic, old));
  writer.line("if (next != seen) found = {}_cmpxchg(word, seen, next);", prefix);
  writer.line("}} while (found != seen);");
}

/// Empty if OpenCL 1.2 has no function for it.
std::string builtin_for(const ir::Node& atomic) {
  const ir::Element element = buffer_of(atomic).element;
  if (element != ir::Element::I32 && element != ir::Element::I64) return {};
  const std::string prefix = element == ir::Element::I32 ? "atomic_" : "atom_";
  const Op combiner = atomic.attributes.combiner;
  if (atomic.op == Op::CompareAndSwap) return prefix + "cmpxchg";
  if (combiner == Op::Store) return prefix + "xchg";
  const bool exists = element == ir::Element::I32 ? combiner != Op::Mul : combiner == Op::Add;
  return exists ? prefix + std::string(ir::name_of(combiner)) : "";
}

void emit_nvidia_float_add(Writer& writer, const ir::Node& atomic) {
  const bool is_wide = atomic.result()->type == Type::F64;
  const bool is_global = buffer_of(atomic).space == ir::Space::Global;
  const std::string operand = writer.name(atomic.operand(2));
  const std::string instruction = fmt::format(
      R"(__asm__ volatile("atom.{0}.add.{1} %0, [%1], %2;" : "={2}"({3}) : "l"((ulong)({4})), "{2}"({5}) : "memory");)",
      is_global ? "global" : "shared", is_wide ? "f64" : "f32", is_wide ? 'd' : 'f', writer.name(atomic.result()),
      address(writer, atomic), operand);
  if (is_wide || !is_global || atomic.attributes.relaxed) return writer.line("{}", instruction);
  writer.line("if (fabs({}) >= {}f) {{", operand, kSmallestAddendImmuneToFlushing);
  writer.line("{}", instruction);
  writer.line("}} else {{");
  emit_swap_loop(writer, atomic);
  writer.line("}}");
}

}  // namespace

void emit_load(Writer& writer, const ir::Node& load) {
  const size_t count = load.results().size();
  if (count == 1) return writer.define(load.result(), cells(writer, load, 1));
  const std::string vector = writer.fresh_name("wide");
  writer.line("{} {} = {};", vector_name(load, count), vector, cells(writer, load, count));
  for (size_t i = 0; i < count; ++i) writer.define(load.result(i), fmt::format("{}.s{:x}", vector, i));
}

void emit_store(Writer& writer, const ir::Node& store) {
  std::vector<std::string> values;
  for (const ir::Value* value : std::span(store.operands()).subspan(2)) values.push_back(writer.name(value));
  const std::string target = cells(writer, store, values.size());
  if (values.size() == 1) return writer.line("{} = {};", target, values[0]);
  writer.line("{} = ({})({});", target, vector_name(store, values.size()), fmt::join(values, ", "));
}

void emit_atomic(Writer& writer, const ir::Node& atomic) {
  const ir::Value* result = atomic.result();
  if (buffer_of(atomic).space == ir::Space::Private) {
    writer.define(result, cells(writer, atomic, 1));
    return writer.line("{} = {};", cells(writer, atomic, 1), updated(writer, atomic, writer.name(result)));
  }
  if (ir::bit_width(result->type) == 64) {
    writer.add_to_prelude("#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable");
  }
  if (const std::string builtin = builtin_for(atomic); !builtin.empty()) {
    const std::string second = atomic.op == Op::CompareAndSwap ? ", " + writer.name(atomic.operand(3)) : "";
    return writer.define(
        result, fmt::format("{}({}, {}{})", builtin, address(writer, atomic), writer.name(atomic.operand(2)), second));
  }
  writer.line("{} {};", type_name(result->type), writer.name(result));
  const bool adds_floats =
      atomic.op == Op::Atomic && atomic.attributes.combiner == Op::Add && ir::is_float(result->type);
  if (adds_floats && writer.dialect.nvidia_architecture >= 60) return emit_nvidia_float_add(writer, atomic);
  writer.line("{{");
  emit_swap_loop(writer, atomic);
  writer.line("}}");
}

void emit_fence(Writer& writer) {
  // NVIDIA's mem_fence reaches no further than the group.
  if (writer.dialect.nvidia_architecture != 0) return writer.line(R"(__asm__ volatile("membar.gl;" ::: "memory");)");
  writer.line("mem_fence(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);");
}

void emit_shuffle(Writer& writer, const ir::Node& shuffle) {
  ir::require(writer.dialect.nvidia_architecture != 0, "a shuffle on a device without them");
  std::string function = writer.helper("shuffle", Type::I32, R"(int {name}(int x, int lane) {{
  int result;
  __asm__ volatile("shfl.sync.idx.b32 %0, %1, %2, 31, -1;" : "=r"(result) : "r"(x), "r"(lane));
  return result;
}})");
  const Type type = shuffle.result()->type;
  if (type == Type::F32) {
    function = writer.helper("shuffle", type,
                             "float {name}(float x, int lane) {{ return as_float(int_shuffle(as_int(x), lane)); }}");
  } else if (ir::bit_width(type) == 64) {
    function = writer.helper("shuffle", type, R"({T} {name}({T} x, int lane) {{
  return as_{T}((int2)(int_shuffle(as_int2(x).lo, lane), int_shuffle(as_int2(x).hi, lane)));
}})");
  }
  writer.define(shuffle.result(),
                fmt::format("{}({}, {})", function, writer.name(shuffle.operand(0)), writer.name(shuffle.operand(1))));
}

void emit_matrix_multiply(Writer& writer, const ir::Node& product) {
  const auto bound = [&](const ir::Values& values, std::string_view mode) {
    std::vector<std::string> bindings;
    for (const ir::Value* value : values) {
      bindings.push_back(fmt::format(R"("{}{}"({}))", mode, value->type == Type::F32 ? 'f' : 'r', writer.name(value)));
    }
    return fmt::to_string(fmt::join(bindings, ", "));
  };
  for (const ir::Value* sum : product.results()) writer.line("{} {};", type_name(sum->type), writer.name(sum));
  writer.line(R"(__asm__ volatile("{}" : {} : {});)", matrix_instruction(product, '%'), bound(product.results(), "="),
              bound(product.operands(), ""));
}

}  // namespace landspout::backends::opencl
