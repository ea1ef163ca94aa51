// The VM's side of java.lang.foreign.Linker.
#include "vm/jvm/invoke/c_signature.h"
#include "vm/jvm/invoke/upcall.h"
#include "vm/jvm/natives/builtins.h"

namespace landspout::jvm {
namespace {

constinit KnownField<Object*> argument_registers{"jdk/internal/foreign/abi/UpcallLinker$CallRegs", "argRegs"};
constinit KnownField<Object*> result_registers{"jdk/internal/foreign/abi/UpcallLinker$CallRegs", "retRegs"};

}  // namespace

void add_foreign_builtins() {
  Builtins("jdk/internal/foreign/abi/NativeEntryPoint")
      .ignore({"registerNatives"})
      .add("makeDowncallStub", [](Object* type, Object*, Object* arguments,
                                  Object* results) { return new CSignature(type, arguments, results); })
      .add("freeDowncallStub0", [](CSignature* signature) {
        delete signature;
        return true;
      });
  Builtins("jdk/internal/foreign/abi/UpcallLinker")
      .ignore({"registerNatives"})
      .add("makeUpcallStub", [](Object* handle, Object*, Object* registers) {
        return create_upcall(handle, argument_registers(registers), result_registers(registers));
      });
  Builtins("jdk/internal/foreign/abi/UpcallStubs").ignore({"registerNatives"}).add("freeUpcallStub0", destroy_upcall);
}

}  // namespace landspout::jvm
