// The words of the text form, in the order of their enums.
#pragma once
#include <array>
#include <string_view>

namespace landspout::ir::text_names {

using namespace std::string_view_literals;
constexpr std::array kTypes = {"bool"sv, "i32"sv, "i64"sv, "f32"sv, "f64"sv, "ref"sv, "buffer"sv, "state"sv};
constexpr std::array kElements = {"i8"sv, "i16"sv, "u16"sv, "i32"sv, "i64"sv, "f32"sv, "f64"sv, "ref"sv};
constexpr std::array kSpaces = {"global"sv, "local"sv, "private"sv};
constexpr std::array kLoopKinds = {"sequential"sv, "annotated"sv, "parallel"sv, "lanes"sv};
constexpr std::array kReasons = {"throw"sv, "bounds"sv, "null"sv, "divisor"sv, "cast"sv, "size"sv, "limit"sv};

}  // namespace landspout::ir::text_names
