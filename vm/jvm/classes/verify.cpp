#include "vm/jvm/classes/verify.h"

#include "classfile/verifier.h"
#include "vm/jvm/classes/loader.h"
#include "vm/jvm/classes/lookup.h"
#include "vm/jvm/runtime/exceptions.h"

namespace landspout::jvm {
namespace {

bool is_enabled = true;

class LoadedHierarchy : public classfile::ClassHierarchy {
 public:
  explicit LoadedHierarchy(Class& klass) : class_(klass) {}

  bool is_assignable(std::string_view from, std::string_view to) override {
    const Class& target = load(to);
    return target.is_interface() || load(from).is_subtype_of(target);
  }

  bool is_protected_elsewhere(const classfile::MemberRef& ref) override {
    Class* named = class_.super;
    while (named && named->name != ref.class_name) named = named->super;
    if (!named) return false;
    const Member* member = lookup_field(*named, ref.name, ref.descriptor);
    if (!member) member = lookup_method(*named, ref.name, ref.descriptor);
    return member && member->is(classfile::kProtected) && !in_same_package(*member->owner, class_);
  }

 private:
  Class& load(std::string_view name) { return name == class_.file.name ? class_ : class_.loader->load(name); }

  Class& class_;
};

}  // namespace

void verify(Class& klass) {
  if (klass.is_verified || !is_enabled) return;
  verify(*klass.super);
  for (Class* interface : klass.interfaces) verify(*interface);
  try {
    LoadedHierarchy hierarchy(klass);
    classfile::verify_class(klass.file, hierarchy);
  } catch (const classfile::FormatError& error) {
    raise("java/lang/VerifyError", error.what());
  }
  klass.is_verified = true;
}

void set_verification_enabled(bool enabled) { is_enabled = enabled; }

}  // namespace landspout::jvm
