#include "vm/jvm/jni/buffers.h"

#include "vm/jvm/runtime/calls.h"

namespace landspout::jvm {
namespace {

constinit KnownClass direct_buffer{"sun/nio/ch/DirectBuffer"};
constinit KnownMethod constructor{"java/nio/DirectByteBuffer", "<init>", "(JJ)V"};
constinit KnownField<void*> address_field{"java/nio/Buffer", "address"};
constinit KnownField<int32_t> capacity_field{"java/nio/Buffer", "capacity"};

}  // namespace

Object* new_direct_buffer(void* address, int64_t capacity) {
  return constructor.construct(reinterpret_cast<int64_t>(address), capacity);
}

void* direct_buffer_address(Object* buffer) {
  return is_instance(buffer, *direct_buffer) ? address_field(buffer) : nullptr;
}

int64_t direct_buffer_capacity(Object* buffer) {
  return is_instance(buffer, *direct_buffer) ? capacity_field(buffer) : -1;
}

}  // namespace landspout::jvm
