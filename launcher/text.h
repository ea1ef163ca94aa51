// Small text and file helpers that the commands share.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace landspout::launcher {

using Words = std::vector<std::string>;

/// The non-empty parts of `text` between any of `separators`.
Words split(std::string_view text, std::string_view separators);

std::string join(const Words& words, std::string_view separator);

void append(Words& words, const Words& more);

std::string to_lower_ascii(std::string text);

/// The value of an environment variable; empty if it is not set.
std::string environment(const char* name);

/// Nothing if `path` is not a readable file.
std::optional<std::string> read_file(const std::filesystem::path& path);

/// Replaces the file. Throws UserError if it cannot be written.
void write_file(const std::filesystem::path& path, std::string_view content);

}  // namespace landspout::launcher
