// The text of an OpenCL C program while it grows: names for values, helper functions and indented lines.
#pragma once
#include <fmt/format.h>

#include <set>

#include "backends/opencl/source.h"

namespace landspout::backends::opencl {

std::string_view type_name(ir::Type type);
std::string_view type_name(ir::Element element);
/// The unsigned integer of the same width.
std::string_view unsigned_name(ir::Type type);
std::string_view space_name(ir::Space space);

class Writer {
 public:
  Writer(const ir::Function& kernel, const Dialect& device) : dialect(device), names_(kernel.value_count()) {}

  const Dialect& dialect;

  /// A literal for a constant, else the value's variable.
  std::string name(const ir::Value* value);
  /// Makes `value` another name for the variable of `other`.
  void alias(const ir::Value* value, const ir::Value* other) { names_[value->id] = name(other); }
  std::string fresh_name(std::string_view stem) { return fmt::format("{}{}", stem, next_number_++); }

  template <typename... Arguments>
  void line(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
    add_line(fmt::format(format, std::forward<Arguments>(arguments)...));
  }
  void define(const ir::Value* value, std::string_view expression);

  /// Puts `text` before the kernel, unless it is there already.
  void add_to_prelude(const std::string& text);
  /// Defines a function for `type`, and returns its name. In `definition`, {name} stands for that name, {T} for the
  /// type and {U} for its unsigned_name().
  std::string helper(std::string_view stem, ir::Type type, std::string_view definition);

  std::string text() const { return prelude_ + "\n" + body_; }

 private:
  /// Indents by the braces at the ends of the lines.
  void add_line(std::string_view text);

  std::vector<std::string> names_;
  int next_number_ = 0;
  std::set<std::string> in_prelude_;
  std::string prelude_;
  std::string body_;
  size_t depth_ = 0;
};

}  // namespace landspout::backends::opencl
