// Fields and methods as objects of java.lang.reflect, and back.
#pragma once

#include "vm/jvm/classes/class.h"

namespace landspout::jvm {

Object* reflect(const Field& field);

/// A Method or a Constructor.
Object* reflect(const Method& method);

bool is_reflected_field(Object* member);
Field& reflected_field(Object* field);
Method& reflected_method(Object* executable);

/// The Class[] of a reflected method's parameters.
Object* reflected_parameter_types(Object* executable);

/// A Utf8 constant as a String; null for index 0.
Object* text_or_null(const Class& klass, uint16_t index);

}  // namespace landspout::jvm
