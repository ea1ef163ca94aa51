#include "frontend/bytecode/state.h"

namespace landspout::frontend {

size_t argument_count(const Method& method) {
  return classfile::parse_method_descriptor(method.info->descriptor).parameters.size() +
         (method.info->is(classfile::kStatic) ? 0 : 1);
}

Slot Slot::choice(ir::Value* selector, std::vector<Slot> options) {
  if (options.size() == 1) return options.front();
  if (selector->is_constant() && static_cast<size_t>(selector->bits) < options.size()) return options[selector->bits];
  return {Kind::Choice, 0, selector, std::make_shared<const std::vector<Slot>>(std::move(options))};
}

VirtualObject& State::edit(const Slot& reference) {
  std::shared_ptr<VirtualObject>& shared = objects[reference.id];
  if (shared.use_count() > 1) shared = std::make_shared<VirtualObject>(*shared);
  return *shared;
}

}  // namespace landspout::frontend
