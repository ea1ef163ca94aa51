// Reads command lines in Java's syntax, which option libraries do not speak: long options with one dash, values joined
// without a separator (-J-Xmx1g), and argument files.
#pragma once

#include <deque>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>

#include "launcher/text.h"

namespace landspout::launcher {

/// Splits at white space, with the quotes, escapes and comments of `java @file`.
Words parse_argument_file(std::string_view text);

/// Splits an option's value at white space. Quotes keep a word together.
Words split_words(std::string_view text);

/// `word` as an argument file or a shell reads it back.
std::string quote(const std::string& word);

/// The arguments not yet read. Each `take_` function consumes the first ones if they match.
class Arguments {
 public:
  using Names = std::initializer_list<std::string_view>;

  explicit Arguments(const Words& words) : words_(words.begin(), words.end()) {}

  bool empty() const { return words_.empty(); }
  const std::string& peek() const { return words_.front(); }

  std::string take();
  Words take_rest();
  bool take_flag(Names names);

  /// Matches `name value` and `name=value`.
  std::optional<std::string> take_value(Names names);

  /// Replaces `@file` by the words in the file.
  bool take_argument_file();

  /// Makes `words` the next to be read.
  void insert(const Words& words);

 private:
  std::deque<std::string> words_;
  int files_read_ = 0;
};

}  // namespace landspout::launcher
