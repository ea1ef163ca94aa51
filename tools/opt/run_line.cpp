#include "tools/opt/run_line.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <random>
#include <sstream>

#include "ir/error.h"
#include "ir/evaluator.h"
#include "ir/fold.h"
#include "ir/lexer.h"

namespace landspout::ir::testing {
namespace {

Bits from_double(Type type, double value) { return *fold(Op::Convert, type, Type::F64, std::array{bits_of(value)}); }

Bits take_scalar(Lexer& in, Type type) {
  return is_float(type) ? from_double(type, in.to_number<double>(in.take())) : in.to_number<Bits>(in.take());
}

std::vector<Bits> take_buffer(Lexer& in, Type type, unsigned seed) {
  std::vector<Bits> values;
  if (in.accept("[")) {
    for (; !in.accept("]"); in.accept(",")) values.push_back(take_scalar(in, type));
    return values;
  }
  const std::string_view kind = in.take();
  in.expect("(");
  values.resize(in.to_number<size_t>(in.take()));
  const double scale = in.accept(",")                         ? in.to_number<double>(in.take())
                       : kind == "random" && is_integer(type) ? 100
                                                              : 1;
  in.expect(")");
  std::mt19937 random(seed);
  for (size_t i = 0; i < values.size() && kind != "zeros"; ++i) {
    if (kind != "random" && kind != "iota") in.fail("unknown contents");
    values[i] = from_double(type, scale * (kind == "iota" ? static_cast<double>(i) : random() / 0x1p32));
  }
  return values;
}

}  // namespace

std::vector<std::string> directives(const std::string& text, const std::string& name) {
  std::vector<std::string> found;
  const std::string prefix = "; " + name + ": ";
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with(prefix)) found.push_back(line.substr(prefix.size()));
  }
  return found;
}

std::vector<std::string> words(const std::string& text, const std::string& name) {
  std::vector<std::string> found;
  for (const std::string& line : directives(text, name)) {
    for (Lexer in(line); !in.peek().empty(); in.accept(",")) found.emplace_back(in.take());
  }
  return found;
}

Options options_in(const std::string& text) {
  const std::vector<std::string> flags = words(text, "options");
  return {.fast_math = std::ranges::count(flags, "fast-math") != 0,
          .unchecked = std::ranges::count(flags, "unchecked") != 0,
          .disabled = words(text, "without")};
}

std::string describe(const Remark& remark) {
  return fmt::format("{} {}: {}", remark.pass,
                     std::array{"applied", "declined", "warning"}[static_cast<int>(remark.kind)], remark.message);
}

std::string difference(const std::vector<Bits>& expected, const std::vector<Bits>& actual, Element element,
                       double tolerance) {
  if (expected.size() != actual.size()) return fmt::format("{} elements, not {}", actual.size(), expected.size());
  for (size_t i = 0; i < expected.size(); ++i) {
    if (expected[i] == actual[i]) continue;
    if (!is_float(type_of(element))) return fmt::format("element {} is {}, not {}", i, actual[i], expected[i]);
    const double want = element == Element::F32 ? as_f32(expected[i]) : as_f64(expected[i]);
    const double got = element == Element::F32 ? as_f32(actual[i]) : as_f64(actual[i]);
    const bool is_close =
        (std::isnan(want) && std::isnan(got)) || std::abs(want - got) < tolerance * std::max(1.0, std::abs(want));
    if (!is_close) return fmt::format("element {} is {}, not {}", i, got, want);
  }
  return {};
}

std::string difference(const Function& entry, const Observation& expected, const Observation& actual,
                       double tolerance) {
  if (expected.exception != actual.exception)
    return fmt::format("the exception is \"{}\", not \"{}\"", actual.exception, expected.exception);
  if (expected.results != actual.results) return "it gives another result";
  for (size_t i = 0; i < expected.buffers.size() && expected.exception.empty(); ++i) {
    const std::string text =
        difference(expected.buffers[i], actual.buffers[i], entry.parameters()[i]->buffer.element, tolerance);
    if (!text.empty()) return fmt::format("in parameter {}, {}", i, text);
  }
  return {};
}

DeviceTraits device_named(const std::string& name) {
  if (name == "cpu")
    return {.has_work_groups = false, .compute_units = 4, .local_memory_bytes = 16 << 20, .vector_bytes = 32};
  if (name == "basic") return {.compute_units = 4, .max_group_size = 256, .local_memory_bytes = 32 * 1024};
  DeviceTraits gpu{.compute_units = 4, .has_shuffle = true, .has_device_fence = true, .has_early_return = true};
  if (name == "gpu") return gpu;
  require(name == "tensor" || name == "panel" || name == "h100",
          "the devices are gpu, basic, tensor, panel, h100 and cpu");
  gpu.compute_units = name == "h100" ? 132 : 1;
  gpu.local_memory_bytes = 227 * 1024;
  gpu.has_matrix_pipeline = true;
  gpu.has_panel_products = name != "tensor";
  gpu.gpu_kind = GpuKind::Datacenter;
  return gpu;
}

RunLine::RunLine(const Function& entry, std::string_view text) {
  Lexer in(text);
  const Values& parameters = entry.parameters();
  arguments = {std::vector<Bits>(parameters.size()), std::vector<BufferFacts>(parameters.size())};
  inputs.resize(parameters.size());
  for (size_t i = 0; i < parameters.size(); ++i, in.accept(",")) {
    if (parameters[i]->type != Type::Buffer) {
      arguments.scalars[i] = take_scalar(in, parameters[i]->type);
    } else if (in.accept("same")) {
      arguments.buffers[i].same_as = in.to_number<int>(in.take());
    } else {
      arguments.buffers[i].is_deferrable = in.accept("deferrable");
      inputs[i] = take_buffer(in, type_of(parameters[i]->buffer.element), i);
    }
  }
  while (!in.peek().empty()) {
    if (in.accept("throws")) {
      expected_exception = in.take_string();
    } else if (in.accept("within")) {
      tolerance = in.to_number<double>(in.take());
    } else if (in.accept("gives")) {
      expected_results.push_back(take_scalar(in, entry.result_types.at(expected_results.size())));
    } else {
      in.expect("leaves");
      const int parameter = in.to_number<int>(in.take());
      in.expect("=");
      expected_buffers.emplace_back(parameter,
                                    take_buffer(in, type_of(parameters.at(parameter)->buffer.element), parameter));
    }
  }
}

Observation RunLine::observe(const Program& program, HostMachine&& machine) const {
  const Values& parameters = program.module.entry().parameters();
  std::vector<Bits> handles = arguments.scalars;
  std::vector<std::vector<char>> memory(inputs.size());
  for (size_t i = 0; i < inputs.size(); ++i) {
    if (parameters[i]->type != Type::Buffer) continue;
    const Element element = parameters[i]->buffer.element;
    memory[i].resize(inputs[i].size() * size_of(element));
    for (size_t k = 0; k < inputs[i].size(); ++k)
      write_element(element, &memory[i][k * size_of(element)], inputs[i][k]);
    const int same_as = arguments.buffers[i].same_as;
    handles[i] = same_as >= 0 ? handles[same_as] : machine.add_buffer(element, memory[i].data(), std::ssize(inputs[i]));
  }
  std::array<int64_t, kFailureWords> record{};
  if (!program.checks.empty()) handles.push_back(machine.add_buffer(Element::I64, record.data(), kFailureWords));

  Outcome outcome = evaluate(program.module, handles, machine);
  if (auto failure = read_failure(program, record)) outcome.failure = std::move(failure);
  if (program.remainder) evaluate(*program.remainder, handles, machine);
  Observation seen{inputs, outcome.results, outcome.failure ? outcome.failure->check.exception : ""};
  for (size_t i = 0; i < inputs.size(); ++i) {
    const Element element = parameters[i]->buffer.element;
    for (size_t k = 0; k < inputs[i].size(); ++k)
      seen.buffers[i][k] = read_element(element, &memory[i][k * size_of(element)]);
  }
  return seen;
}

}  // namespace landspout::ir::testing
