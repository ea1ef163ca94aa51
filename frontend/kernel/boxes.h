// Integer and its kin. A box that a task makes is a virtual object.
#pragma once
#include "frontend/kernel/intrinsics.h"

namespace landspout::frontend {

/// Tags a box that stands for a KernelContext's field, which `==` compares by value.
constexpr int kComparedByValue = 1;
/// The tag of one that `new` has made, which is never the cached one.
constexpr int kMadeWithNew = 2;

bool is_box(const Class& type);
std::string_view box_class_name(char descriptor);
/// Boxes a primitive of this descriptor.
Slot box(Context& context, ir::Value* value, char descriptor, int tag = 0);
/// A Bool: whether two boxes of one class, which are not known to be one object, are so through `valueOf`'s cache.
/// `may_confuse_equals` says that the code goes on alike for boxes that are only equal.
ir::Value* is_same_box(Context& context, const Slot& a, const Slot& b, bool may_confuse_equals);

void add_box_intrinsics(Intrinsics& table);

}  // namespace landspout::frontend
