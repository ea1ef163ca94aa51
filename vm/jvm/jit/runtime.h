// The border between the VM and its compiler. The compiler lives in the engine's library, beside the one copy of LLVM,
// and is not linked with the VM: it reads the VM's structures directly, and calls its functions through this table.
#pragma once

#include "vm/jvm/interpreter/interpreter.h"
#include "vm/jvm/invoke/linkers.h"
#include "vm/jvm/jit/code.h"

namespace landspout::jvm::jit {

/// None of these raises an exception or runs Java code, but for `leave`.
struct Runtime {
  // For the compiler.
  CallSite* (*call_site)(const Method& method, uint32_t bci);
  BranchProfile (*branch_profile)(const Method& method, uint32_t bci);
  Class* (*loaded_boot_class)(std::string_view name);
  Class* (*primitive_array_class)(BasicType element);
  bool (*is_trusted_final)(const Field& field);
  void (*keep_alive)(Code& code, const void* object_or_class);
  const LinkerOffsets& (*linker_offsets)();
  std::shared_ptr<uint8_t> (*allocate_code)(size_t bytes);
  bool (*was_wrong)(Guess guess);

  // For the compiler and for compiled code.
  const Object* null_stand_in;  // See ir::Op::Header.
  bool (*is_subtype)(const Class& klass, const Class& super);
  Method* (*select)(const Class& receiver, Method& declared);  // Null until the interpreter has made such a call.

  // For compiled code.
  Entry interpret;
  Object* (*allocate)(Class& klass, int32_t length);  // Null if there is no memory.
  void (*enter_monitor)(Thread& thread, Object* object);
  bool (*exit_monitor)(Thread& thread, Object* object);
  /// Finishes the frames in the interpreter. `caller` is the frame below the compiled one, and `args` are its Entry's.
  Slot (*leave)(const SideExit& exit, Guess guess, Slot* operands, Frame* caller, Slot* args);
};

/// Sets `code.entry`, or else `problem`.
using Compile = void (*)(const Runtime& runtime, Code& code, std::string& problem);
constexpr const char* kCompileSymbol = "landspout_compile_method";

const Runtime& runtime();

}  // namespace landspout::jvm::jit
