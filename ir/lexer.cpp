#include "ir/lexer.h"

#include "ir/text.h"

namespace landspout::ir {

void Lexer::advance() {
  if (token_ == "\n") ++line_;
  const auto skip_to = [&](size_t at) { rest_.remove_prefix(std::min(at, rest_.size())); };
  skip_to(rest_.find_first_not_of(" \t\r"));
  if (rest_.starts_with(';')) skip_to(rest_.find('\n'));
  size_t length = std::max<size_t>(rest_.find_first_of(" \t\r\n;\"()[]{},:="), 1);
  if (rest_.starts_with('"')) {
    length = rest_.find('"', 1);
    if (length++ == std::string_view::npos) fail("the string does not end");
  }
  token_ = rest_.substr(0, length);
  skip_to(length);
}

std::string_view Lexer::take() {
  const std::string_view token = token_;
  if (token.empty()) fail("unexpected end");
  advance();
  return token;
}

bool Lexer::accept(std::string_view token) {
  if (token_ != token) return false;
  advance();
  return true;
}

void Lexer::expect(std::string_view token) {
  if (!accept(token)) fail("expected '" + std::string(token) + "', not '" + std::string(token_) + "'");
}

void Lexer::skip_blank_lines() {
  while (token_ == "\n") advance();
}

std::string Lexer::take_string() {
  if (!at_string()) return std::string(take());
  const std::string_view token = take();
  std::string text;
  for (size_t i = 1; i + 1 < token.size(); ++i) {
    unsigned char c = token[i];
    if (c == '\\') {
      const char* digits = token.data() + i + 1;
      if (i + 3 >= token.size() || std::from_chars(digits, digits + 2, c, 16).ptr != digits + 2) fail("bad escape");
      i += 2;
    }
    text += static_cast<char>(c);
  }
  return text;
}

void Lexer::fail(const std::string& problem) const {
  throw ParseError("line " + std::to_string(line_) + ": " + problem);
}

}  // namespace landspout::ir
