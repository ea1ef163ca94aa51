// The `equals` and `hashCode` that javac leaves to ObjectMethods, built from those of the components.
#pragma once
#include "frontend/kernel/context.h"

namespace landspout::frontend {

void hash_record(Context& context);
void compare_records(Context& context);

}  // namespace landspout::frontend
