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
constexpr std::array kRoles = {"none"sv,     "accumulating"sv,     "formed"sv,          "unranked_checks"sv,
                               "ranked"sv,   "ends_in_one_item"sv, "leaves_together"sv, "table"sv,
                               "unshared"sv, "often_idle"sv};
constexpr std::array kFormats = {"half"sv, "bfloat16"sv, "int8"sv, "e4m3"sv, "e5m2"sv, "tf32"sv};
constexpr std::array kReasons = {"throw"sv, "bounds"sv, "null"sv, "divisor"sv, "cast"sv, "size"sv, "limit"sv};

}  // namespace landspout::ir::text_names
