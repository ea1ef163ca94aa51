#include "vm/taskgraph/failure.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include "classfile/descriptor.h"

namespace landspout::taskgraph {
namespace {

/// As Float.toString and Double.toString write it.
template <class Float>
std::string java_text(Float value) {
  if (std::isnan(value)) return "NaN";
  if (std::isinf(value)) return value < 0 ? "-Infinity" : "Infinity";
  const auto with_point = [](const std::string& digits) {
    return digits.find('.') == std::string::npos ? digits + ".0" : digits;
  };
  if (value == 0 || (std::abs(value) >= Float(1e-3) && std::abs(value) < Float(1e7))) {
    return with_point(fmt::format("{}", value));
  }
  std::array<char, 32> buffer{};
  const std::string text(buffer.data(),
                         std::to_chars(buffer.begin(), buffer.end(), value, std::chars_format::scientific).ptr);
  const size_t exponent = text.find('e');
  return fmt::format("{}E{}", with_point(text.substr(0, exponent)), std::stoi(text.substr(exponent + 1)));
}

/// In the JVM's UTF-8, where a surrogate stands alone.
std::string char_text(ir::Bits code) {
  const auto tail = [&](int shift) { return static_cast<char>(0x80 | (code >> shift & 0x3F)); };
  if (code > 0 && code < 0x80) return {static_cast<char>(code)};
  if (code < 0x800) return {static_cast<char>(0xC0 | code >> 6), tail(0)};
  return {static_cast<char>(0xE0 | (code >> 12 & 0xF)), tail(6), tail(0)};
}

std::string detail_text(std::string_view form, ir::Type type, ir::Bits bits) {
  if (form == "c") return char_text(bits & 0xFFFF);
  if (form == "z") return bits != 0 ? "true" : "false";
  if (type == ir::Type::F32) return java_text(ir::as_f32(bits));
  if (type == ir::Type::F64) return java_text(ir::as_f64(bits));
  return fmt::format("{}", bits);
}

/// `Owner.name.descriptor`.
Thrown::Field field_of(std::string_view path, ir::Bits value) {
  const size_t first = path.find('.');
  const size_t last = path.rfind('.');
  return {std::string(path.substr(0, first)), std::string(path.substr(first + 1, last - first - 1)),
          std::string(path.substr(last + 1)), value};
}

/// In a check's message, `{}`, `{c}` and `{z}` print the next detail, `{field 2 Owner.name.I}` stores the next or an
/// earlier one in the exception, and `{cause Class}` goes on to that exception's cause.
std::vector<Thrown> chain_of(const ir::Failure& failure) {
  constexpr std::string_view kField = "field ";
  constexpr std::string_view kCause = "cause ";
  const std::string_view pattern = failure.check.message;
  std::vector<Thrown> chain = {{failure.check.exception}};
  std::ranges::replace(chain.front().type, '.', '/');
  size_t detail = 0;
  for (size_t at = 0; at < pattern.size(); ++at) {
    Thrown& thrown = chain.back();
    const bool is_brace = pattern[at] == '{' || pattern[at] == '}';
    if (!is_brace || (at + 1 < pattern.size() && pattern[at + 1] == pattern[at])) {
      thrown.message += pattern[at];
      at += is_brace ? 1 : 0;
      continue;
    }
    const size_t end = std::min(pattern.find('}', at), pattern.size());
    const std::string_view form = pattern.substr(at + 1, end - at - 1);
    at = end;
    if (form.starts_with(kCause)) {
      chain.push_back({std::string(form.substr(kCause.size()))});
    } else if (form.starts_with(kField)) {
      const size_t number = std::stoul(std::string(form.substr(kField.size())));
      thrown.fields.push_back(field_of(form.substr(form.find(' ', kField.size()) + 1), failure.details.at(number)));
      detail = std::max(detail, number + 1);
    } else if (detail >= failure.details.size() || detail >= failure.check.detail_types.size()) {
      thrown.message += "?";
    } else {
      thrown.message += detail_text(form, failure.check.detail_types[detail], failure.details[detail]);
      ++detail;
    }
  }
  return chain;
}

}  // namespace

KernelError::KernelError(std::vector<Thrown> its_chain)
    : JavaError(classfile::dotted_name(its_chain.front().type), its_chain.front().message),
      chain(std::move(its_chain)) {}

KernelError to_java_error(const ir::Failure& failure, const frontend::Class& referrer) {
  KernelError error(chain_of(failure));
  error.position = failure.check.position;
  error.referrer = &referrer;
  error.is_kernel_limit = failure.check.reason == ir::Reason::Limit;
  return error;
}

}  // namespace landspout::taskgraph
