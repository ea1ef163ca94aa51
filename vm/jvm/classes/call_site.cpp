#include "vm/jvm/classes/call_site.h"

#include <fmt/core.h>

#include <mutex>
#include <unordered_map>

#include "classfile/opcodes.h"
#include "vm/jvm/classes/lookup.h"
#include "vm/jvm/classes/resolve.h"
#include "vm/jvm/heap/heap.h"
#include "vm/jvm/invoke/constants.h"
#include "vm/jvm/invoke/linkers.h"
#include "vm/jvm/runtime/exceptions.h"

namespace landspout::jvm {
namespace {

using classfile::Opcode;

std::mutex mutex;

struct Link {
  CallKind kind;
  Invoker invoker;
};

/// `super.m()` starts its search at the direct superclass, whichever ancestor the constant names.
Method& select_special(Class& from, size_t index, Method& resolved) {
  const Class& named = resolve_class(from, from.file.pool.member_ref(index).class_index);
  if (resolved.is_constructor() || named.is_interface() || &named == &from || !from.is_subtype_of(named))
    return resolved;
  return *lookup_method(*from.super, resolved.name, resolved.descriptor);
}

Link link(Class& from, const classfile::Instruction& instruction) {
  const size_t index = instruction.operand;
  if (instruction.opcode == Opcode::Invokedynamic) return {CallKind::Dynamic, link_dynamic_call(from, index)};
  Method& method = resolve_method(from, index);
  if (method.is_static() != (instruction.opcode == Opcode::Invokestatic)) {
    raise("java/lang/IncompatibleClassChangeError",
          fmt::format("Expected {}static method '{}'", method.is_static() ? "non-" : "", describe(method)));
  }
  if (method.is_static()) return {CallKind::Static, {&method}};
  if (is_signature_polymorphic(method)) return {CallKind::Handle, link_handle_call(from, index)};
  if (instruction.opcode == Opcode::Invokespecial) return {CallKind::Direct, {&select_special(from, index, method)}};
  if (method.is_final()) return {CallKind::Direct, {&method}};
  return {method.owner->is_interface() ? CallKind::Interface : CallKind::Virtual, {&method}};
}

/// A site that has failed to link fails the same way ever after, without running its bootstrap method again.
Link link_or_repeat_failure(Method& caller, const CallSite& site) {
  static constinit KnownClass linkage_error{"java/lang/LinkageError"};
  static std::unordered_map<const CallSite*, Object*> failures;
  std::unique_lock lock(mutex);
  if (const auto earlier = failures.find(&site); earlier != failures.end()) raise(earlier->second);
  lock.unlock();
  Link result{};
  Object* error = catch_java(linkage_error, [&] {
    result = link(*caller.owner, classfile::decode_instruction(caller.code()->bytecode, site.bci));
  });
  if (!error) return result;
  keep_forever(error);
  lock.lock();
  raise(failures.try_emplace(&site, error).first->second);
}

}  // namespace

void link_call_site(Method& caller, CallSite& site) {
  if (site.kind != CallKind::Unlinked) return;
  const Link result = link_or_repeat_failure(caller, site);
  if (result.invoker.appendix) keep_forever(result.invoker.appendix);

  const std::lock_guard lock(mutex);
  if (site.kind != CallKind::Unlinked) return;
  site.target = result.invoker.method;
  site.appendix = result.invoker.appendix;
  site.kind = result.kind;
}

}  // namespace landspout::jvm
