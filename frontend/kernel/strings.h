// Strings that a task makes: constant text with primitive details, which can become a Guard's message or a format.
#pragma once
#include "frontend/kernel/intrinsics.h"

namespace landspout::frontend {

Slot new_string(Context& context, const Text& text, const ir::Values& details = {});
Slot new_constant_string(Context& context, std::string_view constant);
/// The text of a virtual string without details.
std::optional<std::string> constant_text(Context& context, const Slot& string);
Slot new_string_builder(Context& context, const Class& type);

/// Runs a call site of StringConcatFactory.
void concatenate(Context& context, const classfile::DynamicRef& site, const classfile::BootstrapMethod& bootstrap);

void add_string_intrinsics(Intrinsics& table);

}  // namespace landspout::frontend
