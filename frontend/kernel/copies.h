// Most small objects never change once they are shared, and nobody asks for their identity. A choice among such objects
// can be one copy with chosen fields: it needs no branch at each use, and loops that pass objects around stay bounded.
//
// That is a guess. Both the copy and its originals are marked, and if one is later written or compared, the next
// attempt leaves choices among objects of that class alone.
#pragma once
#include "frontend/kernel/context.h"

namespace landspout::frontend {

/// Replaces the choices among virtual objects of one class, anywhere in the state.
void copy_chosen_objects(Context& context);

/// Call it when a reference's identity matters.
void rely_on_identity(Context& context, const Slot& reference);

/// The fields of a virtual object, to be changed.
std::vector<Slot>& fields_to_write(Context& context, const Slot& reference);

}  // namespace landspout::frontend
