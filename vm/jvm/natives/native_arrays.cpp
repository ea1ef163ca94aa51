#include "vm/jvm/natives/native_arrays.h"

#include "vm/jvm/classes/known.h"
#include "vm/jvm/interpreter/interpreter.h"
#include "vm/jvm/threads/frames.h"

namespace landspout::jvm {
namespace {

constinit KnownField<Object*> segment_scope{"jdk/internal/foreign/AbstractMemorySegmentImpl", "scope"};
constinit KnownField<Object*> scope_owner{"jdk/internal/foreign/MemorySessionImpl", "owner"};
constinit KnownField<int32_t> scope_state{"jdk/internal/foreign/MemorySessionImpl", "state"};

struct Layout {
  const Field* size;
  const Field* address;
  const Field* segment;
};

bool is_accessible(Object* segment, const Thread& thread) {
  Object* scope = segment_scope(segment);
  return atomic_load(scope_state(scope)) >= 0 && (!scope_owner(scope) || scope_owner(scope) == thread.object);
}

template <typename T, bool kIsStore>
Slot access(Thread& thread, Slot* args, Method& method) {
  const auto& layout = *static_cast<const Layout*>(method.native_code.load(std::memory_order_relaxed));
  auto* array = from_slot<Object*>(args[0]);
  const auto index = from_slot<uint32_t>(args[1]);
  if (index < field_at<uint32_t>(array, layout.size->offset)) {
    const NativeFrame frame(thread, method);  // Whoever closes the arena waits for this frame to end.
    if (is_accessible(field_at<Object*>(array, layout.segment->offset), thread)) {
      volatile T& element = field_at<T*>(array, layout.address->offset)[index];
      if (!kIsStore) return to_slot<T>(element);
      element = from_slot<T>(args[2]);
      return 0;
    }
  }
  return interpret(thread, args, method);  // It throws the exception.
}

void bind_method(Class& klass, Layout* layout, const std::string& name, const std::string& descriptor, Entry entry) {
  Method* method = klass.find_method(name, descriptor);
  if (!method) return;
  method->is_builtin = method->is_scoped = true;
  method->native_code = layout;
  method->set_code(entry);
}

template <typename T>
void bind_pair(Class& klass, Layout* layout, const std::string& type_name, const std::string& letter) {
  bind_method(klass, layout, "load" + type_name, "(I)" + letter, access<T, false>);
  bind_method(klass, layout, "store" + type_name, "(I" + letter + ")V", access<T, true>);
}

}  // namespace

void bind_native_array_intrinsics(Class& klass) {
  if (klass.name != kNativeArrayClass) return;
  const Layout found{klass.find_field("size", "I"), klass.find_field("address", "J"),
                     klass.find_field("segment", "Ljava/lang/foreign/MemorySegment;")};
  if (!found.size || !found.address || !found.segment) return;
  auto* layout = new Layout(found);
  bind_pair<int8_t>(klass, layout, "Byte", "B");
  bind_pair<int16_t>(klass, layout, "Short", "S");
  bind_pair<int32_t>(klass, layout, "Int", "I");
  bind_pair<int64_t>(klass, layout, "Long", "J");
  bind_pair<float>(klass, layout, "Float", "F");
  bind_pair<double>(klass, layout, "Double", "D");
}

}  // namespace landspout::jvm
