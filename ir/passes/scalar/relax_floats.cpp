#include "ir/passes/scalar/relax_floats.h"

#include "ir/strict_math.h"
#include "ir/walk.h"

namespace landspout::ir {

bool relax_floats(Function& function, PassContext& context) {
  if (!context.options.fast_math) return false;
  walk(function.body(), [](Node* node) {
    if (class_of(node->op) < OpClass::Compare && is_float(node->result()->type) && !is_strict_math(*node))
      node->attributes.relaxed = true;
  });
  return true;
}

}  // namespace landspout::ir
