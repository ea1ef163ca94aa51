// The verifier's types, and the frames that a method declares for its jump targets (JVMS 4.7.4).
#pragma once

#include <map>
#include <string>
#include <vector>

#include "classfile/class_file.h"

namespace landspout::classfile {

/// The code breaks a rule of JVMS 4.10.
struct VerifyError : FormatError {
  using FormatError::FormatError;
};

struct VerificationType {
  /// In the order of a stack map's tags. SecondHalf follows each Long and Double.
  enum Kind : uint8_t { Top, Int, Float, Double, Long, Null, UninitializedThis, Reference, Uninitialized, SecondHalf };

  Kind kind = Top;
  std::string_view name;  // Of a Reference's class.
  uint32_t new_bci = 0;   // Where an Uninitialized was created.

  static VerificationType of_class(std::string_view name) { return {Reference, name}; }
  static VerificationType of_descriptor(std::string_view descriptor);

  bool is_wide() const { return kind == Long || kind == Double; }
  bool is_array() const { return kind == Reference && name.starts_with('['); }
  bool is_any_reference() const { return kind >= Null && kind <= Uninitialized; }
  bool operator==(const VerificationType&) const = default;

  std::string describe() const;
};

struct TypeFrame {
  std::vector<VerificationType> locals;  // Those beyond the end are Top.
  std::vector<VerificationType> stack;
  bool is_this_uninitialized = false;
};

/// What verifying one class may cost, in slots copied or compared. A few bytes can declare billions of them.
class Budget {
 public:
  /// Throws VerifyError once it is spent.
  void spend(size_t slots);

 private:
  size_t left_ = size_t{1} << 29;
};

/// Appends the type's one or two slots.
void append_type(std::vector<VerificationType>& slots, const VerificationType& type);

TypeFrame entry_frame(const ClassFile& file, const Method& method);

/// By bci. Throws FormatError.
std::map<uint32_t, TypeFrame> read_stack_map(const ClassFile& file, const Method& method, Budget& budget);

}  // namespace landspout::classfile
