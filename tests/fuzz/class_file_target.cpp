// Any bytes either parse and verify as a class file, or are refused with one of the errors that say so.
#include "classfile/annotations.h"
#include "classfile/stack_flow.h"
#include "classfile/verifier.h"

namespace {

using namespace landspout::classfile;

/// Lets the verifier get as far as it can.
class LenientHierarchy : public ClassHierarchy {
  bool is_assignable(std::string_view /*from*/, std::string_view /*to*/) override { return true; }
  bool is_protected_elsewhere(const MemberRef& /*member*/) override { return false; }
};

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  try {
    const ClassFile file = parse_class_file({data, size});
    LenientHierarchy hierarchy;
    verify_class(file, hierarchy);
    for (const Method& method : file.methods) {
      annotation_types(file.pool, method);
      parameter_annotation_types(file.pool, method);
      if (method.code) analyze_flow(file.pool, *method.code);
    }
  } catch (const FormatError&) {
    return 0;
  }
  return 0;
}
