// The handler for each kind of step.
#pragma once

#include <algorithm>
#include <array>

#include "vm/jvm/interpreter/step.h"

namespace landspout::jvm {

using classfile::Opcode;

HANDLER(move);
HANDLER(move_twice);
HANDLER(set_constant);
HANDLER(load_constant);
HANDLER(count_loop);
HANDLER(rejoin_loop);
HANDLER(invoke_empty);
HANDLER(link_and_invoke);
HANDLER(link_and_access_field);

/// These return null for an opcode of another kind. With `has_constant`, operand b is a constant in the step.
Handler arithmetic_handler(Opcode opcode, bool has_constant);
Handler control_handler(Opcode opcode, bool has_constant);
Handler array_handler(Opcode opcode);
Handler object_handler(Opcode opcode);

/// Whether a step with this handler has yet to resolve its constant, or to see its class initialized.
inline bool is_unlinked(Handler handler) {
  using enum Opcode;
  static const std::array kLinkers{load_constant,          link_and_invoke,           link_and_access_field,
                                   object_handler(New),    object_handler(Checkcast), object_handler(Instanceof),
                                   array_handler(Newarray)};
  return std::ranges::find(kLinkers, handler) != kLinkers.end();
}

}  // namespace landspout::jvm
