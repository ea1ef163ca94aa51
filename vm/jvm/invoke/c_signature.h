// A call between Java and C as java.lang.foreign arranges it: each value has a register or a place on the stack.
// To libffi every such function takes all the argument registers and then its stack words.
#pragma once

#include <ffi.h>

#include <array>
#include <vector>

#include "vm/jvm/heap/values.h"

namespace landspout::jvm {

class CSignature {
 public:
  /// The values that the JDK passes beside the C arguments, in the order of its StubLocations.
  enum Word : size_t { kTargetAddress, kReturnBuffer, kErrnoBuffer, kUnused, kFirstArgument };

  struct Parameter {
    BasicType type;
    size_t word;  // A Word, or kFirstArgument plus its position among libffi's arguments.
  };

  using ResultRegisters = std::array<Slot, 2>;

  /// Takes a MethodType and two VMStorage arrays.
  CSignature(Object* method_type, Object* argument_storages, Object* result_storages);
  CSignature(const CSignature&) = delete;
  CSignature& operator=(const CSignature&) = delete;

  const std::vector<Parameter>& parameters() const { return parameters_; }
  BasicType result() const { return result_; }
  size_t word_count() const { return kFirstArgument + argument_types_.size(); }
  ffi_cif* interface() { return &interface_; }

  /// A result in two registers passes through a buffer. This is where the second lies in it, or else 0.
  size_t second_result_offset() const { return second_result_offset_; }

 private:
  std::vector<Parameter> parameters_;
  BasicType result_;
  size_t second_result_offset_ = 0;
  std::vector<ffi_type*> argument_types_;
  std::array<ffi_type*, 3> result_fields_{&ffi_type_uint64, &ffi_type_uint64, nullptr};
  ffi_type result_type_{0, 0, FFI_TYPE_STRUCT, result_fields_.data()};
  ffi_cif interface_{.abi = FFI_DEFAULT_ABI};
};

}  // namespace landspout::jvm
