// The values of properties, as users type them.
#pragma once
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace landspout::system {

/// Without the spaces around it, and with ASCII letters in lower case.
std::string normalized(std::string_view text);

/// Some switches have a word beside `true` that turns on more.
enum class Switch : uint8_t { Off, On, More };

/// Empty is off. Nothing for any other word.
std::optional<Switch> parse_switch(std::string_view text, std::string_view more = {});

}  // namespace landspout::system
