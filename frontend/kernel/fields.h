// Fields of virtual objects, of the host's objects, and of classes.
#pragma once
#include "frontend/kernel/context.h"

namespace landspout::frontend {

/// A place in a buffer.
struct Location {
  ir::Value* buffer;
  ir::Value* index;
};

void access_field(Context& context, const Step& step);

// `holder` is neither null nor a Choice.
Slot read_field(Context& context, const Slot& holder, const DeclaredField& field);
Slot read_field(Context& context, const Slot& holder, std::string_view name);
void write_field(Context& context, const Slot& holder, const DeclaredField& field, const Slot& value);
void write_field(Context& context, const Slot& holder, std::string_view name, const Slot& value);
/// Of a primitive field that the task writes, in an object that is not virtual.
Location locate_for_writing(Context& context, const Slot& holder, const Field& field);

/// The buffer of the primitive array or field at `path`, and where it starts for `row`.
Location locate_storage(Context& context, int path, ir::Value* row, ir::Element element);

}  // namespace landspout::frontend
