// The handler for each kind of step.
#pragma once

#include "vm/jvm/interpreter/step.h"

namespace landspout::jvm {

using classfile::Opcode;

HANDLER(move);
HANDLER(move_twice);
HANDLER(set_constant);
HANDLER(load_constant);
HANDLER(count_loop);
HANDLER(link_and_invoke);
HANDLER(link_and_access_field);

/// These return null for an opcode of another kind. With `has_constant`, operand b is a constant in the step.
Handler arithmetic_handler(Opcode opcode, bool has_constant);
Handler control_handler(Opcode opcode, bool has_constant);
Handler array_handler(Opcode opcode);
Handler object_handler(Opcode opcode);

}  // namespace landspout::jvm
