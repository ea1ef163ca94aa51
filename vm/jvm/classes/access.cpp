#include "vm/jvm/classes/access.h"

#include <fmt/core.h>

#include <algorithm>

#include "vm/jvm/classes/loader.h"
#include "vm/jvm/classes/modules.h"
#include "vm/jvm/runtime/calls.h"
#include "vm/jvm/runtime/exceptions.h"

namespace landspout::jvm {
namespace {

constexpr const char* kAccessError = "java/lang/IllegalAccessError";

constinit KnownClass linkage_error{"java/lang/LinkageError"};
constinit KnownMethod verify_module_access{"jdk/internal/reflect/Reflection", "verifyModuleAccess",
                                           "(Ljava/lang/Module;Ljava/lang/Class;)Z"};

bool lists_member(const Class& host, const Class& member) {
  return std::any_of(host.file.nest_members.begin(), host.file.nest_members.end(),
                     [&](uint16_t index) { return host.file.pool.class_name(index) == member.name; });
}

Class& find_nest_host(Class& klass) {
  if (klass.file.nest_host == 0) return klass;
  Class* host = nullptr;
  catch_java(linkage_error, [&] { host = &klass.loader->load(klass.file.pool.class_name(klass.file.nest_host)); });
  return host && in_same_package(*host, klass) && lists_member(*host, klass) ? *host : klass;
}

bool is_exported(Class& from, Class& target) {
  if (module_of(from) == module_of(target) || target.package() == "java/lang") return true;
  return verify_module_access.call<bool>(module_of(from), target.mirror);
}

bool can_access(Class& from, const Member& member) {
  Class& owner = *member.owner;
  if (member.is(classfile::kPublic) || &from == &owner) return true;
  if (member.is(classfile::kPrivate)) return &nest_host_of(from) == &nest_host_of(owner);
  return in_same_package(from, owner) || (member.is(classfile::kProtected) && from.is_subtype_of(owner));
}

}  // namespace

Class& nest_host_of(Class& klass) {
  if (!klass.nest_host) klass.nest_host = &find_nest_host(klass);
  return *klass.nest_host;
}

void check_access(Class& from, Class& target) {
  if (target.is_array()) return check_access(from, *target.component);
  if (from.loader->is_boot() || target.is_primitive() || in_same_package(from, target)) return;
  if (!target.file.is(classfile::kPublic)) {
    raise(kAccessError, fmt::format("failed to access class {} from class {} ({})", target.java_name(),
                                    from.java_name(), describe_modules_of(target, from)));
  }
  if (is_exported(from, target)) return;
  raise(kAccessError,
        fmt::format("class {} cannot access class {} because module {} does not export {} to it", from.java_name(),
                    target.java_name(), module_name(module_of(target)), classfile::dotted_name(target.package())));
}

void check_access(Class& from, const Member& member) {
  if (from.loader->is_boot() || can_access(from, member)) return;
  const char* level = member.is(classfile::kPrivate)     ? "private "
                      : member.is(classfile::kProtected) ? "protected "
                                                         : "";
  const std::string what = member.descriptor.starts_with('(')
                               ? "method '" + describe_method(*member.owner, member.name, member.descriptor) + "'"
                               : fmt::format("field {}.{}", member.owner->java_name(), member.name);
  raise(kAccessError, fmt::format("class {} tried to access {}{} ({})", from.java_name(), level, what,
                                  describe_modules_of(from, *member.owner)));
}

}  // namespace landspout::jvm
