#include "classfile/type_state.h"

#include <algorithm>

#include "classfile/descriptor.h"

namespace landspout::classfile {

using enum VerificationType::Kind;

void expect(bool condition, const char* problem) {
  if (!condition) throw VerifyError(problem);
}

bool TypeState::is_subtype(std::string_view from, std::string_view to) const {
  if (from == to || to == "java/lang/Object") return true;
  if (!from.starts_with('[')) return !to.starts_with('[') && hierarchy_.is_assignable(from, to);
  if (!to.starts_with('[')) return to == "java/lang/Cloneable" || to == "java/io/Serializable";
  from.remove_prefix(1);
  to.remove_prefix(1);
  return from.size() > 1 && to.size() > 1 && is_subtype(class_name_of(from), class_name_of(to));
}

bool TypeState::is_assignable(const VerificationType& from, const VerificationType& to) const {
  if (to.kind != Reference) return to.kind == Top || from == to;
  return from.kind == Null || (from.kind == Reference && is_subtype(from.name, to.name));
}

void TypeState::expect_assignable(const VerificationType& from, const VerificationType& to) const {
  if (!is_assignable(from, to)) throw VerifyError("Expected " + to.describe() + ", but found " + from.describe());
}

void TypeState::expect_flow_into(const TypeFrame& target, const std::vector<VerificationType>& stack) const {
  budget_.spend(target.locals.size() + stack.size());
  expect(stack.size() == target.stack.size(), "The stack's height differs from the stack map frame's");
  expect(!frame_.is_this_uninitialized || target.is_this_uninitialized,
         "A stack map frame forgets that this is uninitialized");
  for (size_t i = 0; i < stack.size(); ++i) expect_assignable(stack[i], target.stack[i]);
  for (size_t i = 0; i < target.locals.size(); ++i) expect_assignable(local(i), target.locals[i]);
}

void TypeState::push(const VerificationType& type) {
  append_type(frame_.stack, type);
  expect(frame_.stack.size() <= code_.max_stack, "Operand stack overflow");
}

VerificationType TypeState::pop(const VerificationType& expected) {
  if (expected.is_wide()) pop({SecondHalf});
  expect(!frame_.stack.empty(), "Operand stack underflow");
  const VerificationType actual = frame_.stack.back();
  frame_.stack.pop_back();
  expect_assignable(actual, expected);
  return actual;
}

VerificationType TypeState::pop_any_reference() {
  const VerificationType actual = pop({Top});
  expect(actual.is_any_reference(), "Expected a reference");
  return actual;
}

void TypeState::shuffle(size_t pops, std::string_view pattern) {
  std::vector<VerificationType>& stack = frame_.stack;
  expect(stack.size() >= pops, "Operand stack underflow");
  const std::vector<VerificationType> popped(stack.end() - pops, stack.end());
  const size_t moved_first = pattern.empty() ? 0 : pattern[0] - '0';
  expect(popped[0].kind != SecondHalf && popped[moved_first].kind != SecondHalf, "A long or double is split");
  stack.resize(stack.size() - pops);
  for (const char index : pattern) stack.push_back(popped[index - '0']);
  expect(stack.size() <= code_.max_stack, "Operand stack overflow");
}

void TypeState::set_local(size_t slot, const VerificationType& type) {
  const size_t end = slot + (type.is_wide() ? 2 : 1);
  expect(end <= code_.max_locals, "Illegal local variable number");
  std::vector<VerificationType>& locals = frame_.locals;
  budget_.spend(end - std::min(locals.size(), end));
  locals.resize(std::max(locals.size(), end));
  if (locals[slot].kind == SecondHalf) locals[slot - 1] = {};
  if (local(end).kind == SecondHalf) locals[end] = {};
  locals[slot] = type;
  if (type.is_wide()) locals[slot + 1] = {SecondHalf};
}

void TypeState::replace(const VerificationType& old_type, const VerificationType& new_type) {
  budget_.spend(frame_.locals.size() + frame_.stack.size());
  std::replace(frame_.locals.begin(), frame_.locals.end(), old_type, new_type);
  std::replace(frame_.stack.begin(), frame_.stack.end(), old_type, new_type);
}

}  // namespace landspout::classfile
