// Steps that compute. This library is compiled with -fwrapv, so signed integers wrap as Java's do.
#include <cmath>
#include <functional>
#include <limits>

#include "vm/jvm/interpreter/handlers.h"

namespace landspout::jvm {
namespace {

using enum classfile::Opcode;

struct Divide {
  template <typename T>
  T operator()(T a, T b) const {
    return std::is_integral_v<T> && b == -1 ? -a : a / b;
  }
};

struct Remainder {
  template <typename T>
  T operator()(T a, T b) const {
    if constexpr (std::is_integral_v<T>) {
      return b == -1 ? 0 : a % b;
    } else {
      return std::fmod(a, b);
    }
  }
};

template <typename T>
constexpr int kShiftMask = 8 * sizeof(T) - 1;

struct ShiftLeft {
  template <typename T>
  T operator()(T a, T b) const {
    return a << (b & kShiftMask<T>);
  }
};

struct ShiftRight {
  template <typename T>
  T operator()(T a, T b) const {
    return a >> (b & kShiftMask<T>);
  }
};

template <int32_t kIfUnordered>
struct Compare {
  template <typename T>
  int32_t operator()(T a, T b) const {
    return a < b ? -1 : a > b ? 1 : a == b ? 0 : kIfUnordered;
  }
};

template <typename To>
struct Convert {
  template <typename From>
  To operator()(From value) const {
    if constexpr (std::is_floating_point_v<From> && std::is_integral_v<To>) {
      using Limits = std::numeric_limits<To>;
      if (std::isnan(value)) return 0;
      if (value >= -static_cast<From>(Limits::min())) return Limits::max();
      if (value <= static_cast<From>(Limits::min())) return Limits::min();
    }
    return static_cast<To>(value);
  }
};

HANDLER(throw_division_by_zero) {
  attempt(step, slots, raise_division_by_zero);
  RUN(unwind);
}

template <typename T, typename Operation, bool kHasConstant>
HANDLER(binary) {
  const T b = from_slot<T>(kHasConstant ? step->value : slots[step->b]);
  if constexpr (std::is_integral_v<T> && (std::is_same_v<Operation, Divide> || std::is_same_v<Operation, Remainder>)) {
    if (b == 0) RUN(throw_division_by_zero);
  }
  slots[step->result] = to_slot(Operation()(from_slot<T>(slots[step->a]), b));
  NEXT();
}

template <typename T, typename Operation>
HANDLER(unary) {
  slots[step->result] = to_slot(Operation()(from_slot<T>(slots[step->a])));
  NEXT();
}

/// Opcodes that differ only in type come in a row.
template <typename Operation, bool kHasConstant, typename... Types>
Handler binary_row(Opcode opcode, Opcode first) {
  constexpr std::array<Handler, sizeof...(Types)> kRow{binary<Types, Operation, kHasConstant>...};
  return kRow[static_cast<size_t>(opcode) - static_cast<size_t>(first)];
}

template <bool kHasConstant>
Handler binary_handler(Opcode opcode) {
  const auto for_numbers = [&]<typename Operation>(Operation, Opcode first) {
    return binary_row<Operation, kHasConstant, int32_t, int64_t, float, double>(opcode, first);
  };
  const auto for_integers = [&]<typename Operation>(Operation, Opcode first) {
    return binary_row<Operation, kHasConstant, int32_t, int64_t>(opcode, first);
  };
  if (opcode <= Dadd) return for_numbers(std::plus(), Iadd);
  if (opcode <= Dsub) return for_numbers(std::minus(), Isub);
  if (opcode <= Dmul) return for_numbers(std::multiplies(), Imul);
  if (opcode <= Ddiv) return for_numbers(Divide(), Idiv);
  if (opcode <= Drem) return for_numbers(Remainder(), Irem);
  if (opcode <= Lshl) return for_integers(ShiftLeft(), Ishl);
  if (opcode <= Lshr) return for_integers(ShiftRight(), Ishr);
  if (opcode <= Lushr) return binary_row<ShiftRight, kHasConstant, uint32_t, uint64_t>(opcode, Iushr);
  if (opcode <= Land) return for_integers(std::bit_and(), Iand);
  if (opcode <= Lor) return for_integers(std::bit_or(), Ior);
  if (opcode <= Lxor) return for_integers(std::bit_xor(), Ixor);
  if (opcode <= Fcmpl) return binary_row<Compare<-1>, kHasConstant, int64_t, float>(opcode, Lcmp);
  if (opcode == Fcmpg) return binary<float, Compare<1>, kHasConstant>;
  return opcode == Dcmpl ? binary<double, Compare<-1>, kHasConstant> : binary<double, Compare<1>, kHasConstant>;
}

Handler unary_handler(Opcode opcode) {
  switch (opcode) {
    case Ineg: return unary<int32_t, std::negate<>>;
    case Lneg: return unary<int64_t, std::negate<>>;
    case Fneg: return unary<float, std::negate<>>;
    case Dneg: return unary<double, std::negate<>>;
    case I2l: return unary<int32_t, Convert<int64_t>>;
    case I2f: return unary<int32_t, Convert<float>>;
    case I2d: return unary<int32_t, Convert<double>>;
    case L2i: return unary<int64_t, Convert<int32_t>>;
    case L2f: return unary<int64_t, Convert<float>>;
    case L2d: return unary<int64_t, Convert<double>>;
    case F2i: return unary<float, Convert<int32_t>>;
    case F2l: return unary<float, Convert<int64_t>>;
    case F2d: return unary<float, Convert<double>>;
    case D2i: return unary<double, Convert<int32_t>>;
    case D2l: return unary<double, Convert<int64_t>>;
    case D2f: return unary<double, Convert<float>>;
    case I2b: return unary<int32_t, Convert<int8_t>>;
    case I2c: return unary<int32_t, Convert<uint16_t>>;
    case I2s: return unary<int32_t, Convert<int16_t>>;
    default: return nullptr;
  }
}

}  // namespace

HANDLER(move) {
  slots[step->result] = slots[step->a];
  NEXT();
}

HANDLER(move_twice) {
  slots[step->result] = slots[step->a];
  slots[step->second_move.result] = slots[step->second_move.a];
  NEXT();
}

HANDLER(set_constant) {
  slots[step->result] = step->value;
  NEXT();
}

Handler arithmetic_handler(Opcode opcode, bool has_constant) {
  if (!classfile::is_between(opcode, Iadd, Dcmpg)) return nullptr;
  if (Handler handler = unary_handler(opcode)) return handler;
  return has_constant ? binary_handler<true>(opcode) : binary_handler<false>(opcode);
}

}  // namespace landspout::jvm
