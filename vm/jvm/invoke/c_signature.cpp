#include "vm/jvm/invoke/c_signature.h"

#include <algorithm>

#include "vm/jvm/classes/known.h"
#include "vm/jvm/invoke/constants.h"

namespace landspout::jvm {
namespace {

enum class StorageType : uint8_t { Integer, Vector, X87, Stack, Placeholder };

constinit KnownField<StorageType> storage_type{"jdk/internal/foreign/abi/VMStorage", "type"};
constinit KnownField<int32_t> storage_index{"jdk/internal/foreign/abi/VMStorage", "indexOrOffset"};

/// By their encodings: rdi, rsi, rdx, rcx, r8 and r9.
constexpr std::array<int32_t, 6> kIntegerRegisters{7, 6, 2, 1, 8, 9};
constexpr size_t kVectorRegisters = 8;
constexpr size_t kVectorBytes = 16;
constexpr size_t kFirstVector = CSignature::kFirstArgument + kIntegerRegisters.size();
constexpr size_t kFirstStackWord = kFirstVector + kVectorRegisters;

size_t word_of(Object* storage) {
  const int32_t index = storage_index(storage);
  switch (storage_type(storage)) {
    case StorageType::Placeholder: return index;
    case StorageType::Vector: return kFirstVector + index;
    case StorageType::Stack: return kFirstStackWord + index / sizeof(Slot);
    default: {
      // The one other register is rax, which libffi sets itself for a variadic function.
      const size_t position =
          std::find(kIntegerRegisters.begin(), kIntegerRegisters.end(), index) - kIntegerRegisters.begin();
      return position < kIntegerRegisters.size() ? CSignature::kFirstArgument + position : CSignature::kUnused;
    }
  }
}

}  // namespace

CSignature::CSignature(Object* method_type, Object* argument_storages, Object* result_storages)
    : argument_types_(kIntegerRegisters.size(), &ffi_type_uint64) {
  const std::string descriptor = descriptor_of_method_type(method_type);
  const classfile::MethodDescriptor type = classfile::parse_method_descriptor(descriptor);
  result_ = classfile::basic_type(type.result);
  argument_types_.resize(kFirstStackWord - kFirstArgument, &ffi_type_double);
  for (Object* storage : elements<Object*>(argument_storages)) {
    // An offset into a heap array has no storage. It is added to the array before it.
    const size_t word = storage ? word_of(storage) : parameters_.back().word;
    parameters_.push_back({classfile::basic_type(type.parameters[parameters_.size()]), word});
    if (word >= word_count()) argument_types_.resize(word + 1 - kFirstArgument, &ffi_type_uint64);
  }
  const std::span<Object*> results = elements<Object*>(result_storages);
  for (size_t i = 0; i < results.size(); ++i) {
    if (storage_type(results[i]) == StorageType::Vector) result_fields_.at(i) = &ffi_type_double;
  }
  if (results.size() > 1) second_result_offset_ = result_fields_[0] == &ffi_type_double ? kVectorBytes : sizeof(Slot);
  ffi_prep_cif(&interface_, FFI_DEFAULT_ABI, argument_types_.size(), &result_type_, argument_types_.data());
}

}  // namespace landspout::jvm
