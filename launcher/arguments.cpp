#include "launcher/arguments.h"

#include <fmt/core.h>

#include <algorithm>

#include "launcher/user_error.h"

namespace landspout::launcher {
namespace {

constexpr std::string_view kWhiteSpace = " \t\f\r\n";
constexpr std::string_view kLineEnds = "\r\n";
constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
constexpr int kMaxArgumentFiles = 100;

bool is_one_of(char letter, std::string_view set) { return set.find(letter) != std::string_view::npos; }

void skip_to(std::string_view& text, size_t position) { text.remove_prefix(std::min(position, text.size())); }

char next(std::string_view& text) {
  const char letter = text.front();
  text.remove_prefix(1);
  return letter;
}

void read_escape(std::string_view& text, std::string& word) {
  switch (const char letter = next(text)) {
    case 'n': word += '\n'; break;
    case 'r': word += '\r'; break;
    case 't': word += '\t'; break;
    case 'f': word += '\f'; break;
    case '\r':
    case '\n': skip_to(text, text.find_first_not_of(kWhiteSpace)); break;
    default: word += letter;
  }
}

// As in Java, the end of the line closes a quote that was left open.
void read_quoted(std::string_view& text, char mark, std::string& word) {
  while (!text.empty() && !is_one_of(text.front(), kLineEnds)) {
    const char letter = next(text);
    if (letter == mark) return;
    if (letter == '\\' && !text.empty()) {
      read_escape(text, word);
    } else {
      word += letter;
    }
  }
}

std::string read_word(std::string_view& text) {
  std::string word;
  while (!text.empty() && !is_one_of(text.front(), kWhiteSpace)) {
    const char letter = next(text);
    if (is_one_of(letter, "\"'")) {
      read_quoted(text, letter, word);
    } else {
      word += letter;
    }
  }
  return word;
}

Words read_words(std::string_view text, std::string_view comment_marks) {
  Words words;
  while (skip_to(text, text.find_first_not_of(kWhiteSpace)), !text.empty()) {
    if (is_one_of(text.front(), comment_marks)) {
      skip_to(text, text.find_first_of(kLineEnds));
    } else {
      words.push_back(read_word(text));
    }
  }
  return words;
}

}  // namespace

Words parse_argument_file(std::string_view text) {
  if (text.starts_with(kByteOrderMark)) text.remove_prefix(kByteOrderMark.size());
  return read_words(text, "#");
}

Words split_words(std::string_view text) { return read_words(text, ""); }

std::string quote(const std::string& word) {
  if (!word.empty() && word.find_first_of(" \t\"'\\#$`;&|<>()*?") == std::string::npos) return word;
  std::string quoted = "\"";
  for (const char letter : word) {
    if (is_one_of(letter, "\"\\$`")) quoted += '\\';
    quoted += letter;
  }
  return quoted + '"';
}

std::string Arguments::take() {
  std::string word = std::move(words_.front());
  words_.pop_front();
  return word;
}

Words Arguments::take_rest() {
  Words rest(words_.begin(), words_.end());
  words_.clear();
  return rest;
}

bool Arguments::take_flag(Names names) {
  if (std::ranges::find(names, peek()) == names.end()) return false;
  take();
  return true;
}

std::optional<std::string> Arguments::take_value(Names names) {
  for (const std::string_view name : names) {
    if (take_flag({name})) {
      if (empty()) throw UsageError(fmt::format("{} needs a value", name));
      return take();
    }
    if (peek().starts_with(name) && peek()[name.size()] == '=') return take().substr(name.size() + 1);
  }
  return std::nullopt;
}

bool Arguments::take_argument_file() {
  if (!peek().starts_with('@')) return false;
  const std::string path = take().substr(1);
  if (++files_read_ > kMaxArgumentFiles) {
    throw UserError(fmt::format("more than {} argument files: does {} name itself?", kMaxArgumentFiles, path));
  }
  const auto text = read_file(path);
  if (!text) throw UserError(fmt::format("cannot read the argument file {}", path));
  if (text->find('\0') != std::string::npos) {
    throw UserError(fmt::format("the argument file {} is not UTF-8 text", path));
  }
  insert(parse_argument_file(*text));
  return true;
}

void Arguments::insert(const Words& words) { words_.insert(words_.begin(), words.begin(), words.end()); }

}  // namespace landspout::launcher
