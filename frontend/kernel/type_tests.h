// Questions about a reference's class and identity. Each alternative has a known class, so only choices cost anything.
#pragma once
#include "frontend/kernel/context.h"

namespace landspout::frontend {

void test_type(Context& context, const Step& step);
/// Runs a call site of SwitchBootstraps.typeSwitch.
void switch_on_type(Context& context, const classfile::BootstrapMethod& bootstrap);

ir::Value* is_null(Context& context, const Slot& reference);
void compare_references(Context& context);

/// Locking is harmless only on an object that no other thread can see.
void require_private_monitor(Context& context, const Slot& monitor);

}  // namespace landspout::frontend
