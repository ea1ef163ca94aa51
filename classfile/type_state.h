// The types of the locals and operands at one instruction, and the rules for using and changing them.
#pragma once

#include "classfile/stack_map.h"
#include "classfile/verifier.h"

namespace landspout::classfile {

/// Throws VerifyError.
void expect(bool condition, const char* problem);

/// Every method throws VerifyError if a type does not fit.
class TypeState {
 public:
  TypeState(ClassHierarchy& hierarchy, Budget& budget, const Code& code, TypeFrame frame)
      : hierarchy_(hierarchy), budget_(budget), code_(code), frame_(std::move(frame)) {}

  TypeFrame& frame() { return frame_; }

  void expect_assignable(const VerificationType& from, const VerificationType& to) const;

  /// Checks that control may pass to `target` with the current locals and this stack.
  void expect_flow_into(const TypeFrame& target, const std::vector<VerificationType>& stack) const;

  void push(const VerificationType& type);
  VerificationType pop(const VerificationType& expected);

  /// The object may be uninitialized.
  VerificationType pop_any_reference();

  /// Pops that many slots and pushes copies of them as shuffle_pattern() says.
  void shuffle(size_t pops, std::string_view pattern);

  VerificationType local(size_t slot) const {
    return slot < frame_.locals.size() ? frame_.locals[slot] : VerificationType();
  }
  void set_local(size_t slot, const VerificationType& type);

  /// In locals and on the stack.
  void replace(const VerificationType& old_type, const VerificationType& new_type);

 private:
  bool is_assignable(const VerificationType& from, const VerificationType& to) const;
  bool is_subtype(std::string_view from, std::string_view to) const;

  ClassHierarchy& hierarchy_;
  Budget& budget_;
  const Code& code_;
  TypeFrame frame_;
};

}  // namespace landspout::classfile
