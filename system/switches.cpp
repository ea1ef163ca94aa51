#include "system/switches.h"

#include <algorithm>

namespace landspout::system {

std::string normalized(std::string_view text) {
  constexpr std::string_view kSpaces = " \t\r\n";
  text.remove_prefix(std::min(text.find_first_not_of(kSpaces), text.size()));
  std::string result(text.substr(0, text.find_last_not_of(kSpaces) + 1));
  for (char& letter : result) {
    if (letter >= 'A' && letter <= 'Z') letter += 'a' - 'A';
  }
  return result;
}

std::optional<Switch> parse_switch(std::string_view text, std::string_view more) {
  const std::string word = normalized(text);
  if (word.empty() || word == "false") return Switch::Off;
  if (word == "true") return Switch::On;
  return word == more ? std::optional(Switch::More) : std::nullopt;
}

}  // namespace landspout::system
