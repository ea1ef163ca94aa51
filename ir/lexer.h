#pragma once
#include <algorithm>
#include <charconv>
#include <string>
#include <string_view>

namespace landspout::ir {

/// Cuts IR text into words, quoted strings and punctuation. A line's end is the token "\n"; `;` starts a comment.
class Lexer {
 public:
  explicit Lexer(std::string_view text) : rest_(text) { advance(); }

  std::string_view peek() const { return token_; }  ///< Empty at the end.
  std::string_view take();
  bool accept(std::string_view token);
  void expect(std::string_view token);
  void skip_blank_lines();
  bool at_string() const { return token_.starts_with('"'); }
  /// A quoted string, or a bare word as it is.
  std::string take_string();

  template <typename Number>
  Number to_number(std::string_view word) const {
    Number number{};
    const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), number);
    if (error != std::errc() || end != word.data() + word.size()) fail("bad number '" + std::string(word) + "'");
    return number;
  }

  template <typename Enum, typename Names>
  Enum to_enum(const Names& names, std::string_view word) const {
    const auto found = std::ranges::find(names, word);
    if (found == names.end()) fail("unknown word '" + std::string(word) + "'");
    return static_cast<Enum>(found - names.begin());
  }

  /// Throws ParseError with the line.
  [[noreturn]] void fail(const std::string& problem) const;

 private:
  void advance();
  std::string_view rest_;
  std::string_view token_;
  int line_ = 1;
};

}  // namespace landspout::ir
