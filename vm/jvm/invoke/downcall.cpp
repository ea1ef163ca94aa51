#include "vm/jvm/invoke/downcall.h"

#include <cerrno>
#include <forward_list>

#include "vm/jvm/classes/known.h"
#include "vm/jvm/heap/fixed_heap.h"
#include "vm/jvm/invoke/c_signature.h"
#include "vm/jvm/threads/world.h"

namespace landspout::jvm {
namespace {

constinit KnownField<CSignature*> signature_field{"jdk/internal/foreign/abi/NativeEntryPoint", "downcallStubAddress"};

}  // namespace

Slot link_to_native(Thread& thread, Slot* args, Method& linker) {
  CSignature& signature = *signature_field(from_slot<Object*>(args[linker.argument_slots - 1]));
  const size_t count = signature.word_count();
  auto* words = static_cast<Slot*>(__builtin_alloca(count * sizeof(Slot)));
  auto** pointers = static_cast<void**>(__builtin_alloca(count * sizeof(void*)));
  for (size_t i = 0; i < count; ++i) pointers[i] = &(words[i] = 0);
  std::forward_list<system::Exposure> arrays;  // A critical function may be given segments of the heap.
  for (const auto& [type, word] : signature.parameters()) {
    if (type == BasicType::Reference && *args != 0)
      arrays.emplace_front(fixed_heap(), bytes_in(from_slot<Object*>(*args)));
    words[word] += *args;
    args += classfile::slot_count(type);
  }

  CSignature::ResultRegisters result{};
  run_outside(thread, [&] {
    ffi_call(signature.interface(), from_slot<void (*)()>(words[CSignature::kTargetAddress]), result.data(),
             pointers + CSignature::kFirstArgument);
    if (const Slot state = words[CSignature::kErrnoBuffer]) field_at<int32_t>(nullptr, state) = errno;
  });
  if (const size_t offset = signature.second_result_offset()) {
    field_at<Slot>(nullptr, words[CSignature::kReturnBuffer]) = result[0];
    field_at<Slot>(nullptr, words[CSignature::kReturnBuffer] + offset) = result[1];
  }
  return normalize(signature.result(), result[0]);
}

}  // namespace landspout::jvm
