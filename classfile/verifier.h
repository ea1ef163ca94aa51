// Verification by type checking (JVMS 4.10.1): one pass over each method, against the frames that it declares.
#pragma once

#include "classfile/class_file.h"

namespace landspout::classfile {

/// What the verifier has to know of other classes, as the verified class's loader sees them. No name is an array's.
class ClassHierarchy {
 public:
  virtual ~ClassHierarchy() = default;

  /// Whether `to` is an interface, which takes any object, or a superclass of `from`.
  virtual bool is_assignable(std::string_view from, std::string_view to) = 0;

  /// Whether the reference goes through a superclass to a protected member of another run-time package.
  virtual bool is_protected_elsewhere(const MemberRef& member) = 0;
};

/// Throws VerifyError, or FormatError. Passes over class files older than Java 7, which need have no stack maps.
void verify_class(const ClassFile& file, ClassHierarchy& hierarchy);

}  // namespace landspout::classfile
