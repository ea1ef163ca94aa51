// The classes, fields and methods of the JDK that the VM itself uses. Each is looked up on first use.
#pragma once

#include "vm/jvm/classes/class.h"

namespace landspout::jvm {

class KnownClass {
 public:
  explicit constexpr KnownClass(const char* name) : name_(name) {}

  /// Loaded, but perhaps not initialized.
  Class& operator*() {
    Class* klass = class_.load(std::memory_order_acquire);
    return klass ? *klass : load();
  }
  Class* operator->() { return &**this; }

  /// Loads nothing, so it also works while the heap is full.
  bool has_instance(const Object* object);

 private:
  Class& load();

  const char* name_;
  std::atomic<Class*> class_ = nullptr;
};

uint32_t known_field_offset(const char* class_name, const char* field_name);

template <typename T>
class KnownField {
 public:
  constexpr KnownField(const char* class_name, const char* name) : class_name_(class_name), name_(name) {}

  uint32_t offset() {
    if (offset_.load(std::memory_order_relaxed) == 0) offset_ = known_field_offset(class_name_, name_);
    return offset_.load(std::memory_order_relaxed);
  }
  T& operator()(Object* object) { return field_at<T>(object, offset()); }

 private:
  const char* class_name_;
  const char* name_;
  std::atomic<uint32_t> offset_ = 0;
};

/// A field by name, for code that runs seldom. For a static field, `object` is its class's mirror.
template <typename T>
T& named_field(const Class& owner, Object* object, const char* name) {
  return field_at<T>(object, known_field_offset(owner.name.c_str(), name));
}

/// The pointer-sized field that the VM adds to a few classes; see create_fields().
constexpr const char* kVmField = "<vm>";

namespace known {
inline constinit KnownClass object{"java/lang/Object"};
inline constinit KnownClass class_class{"java/lang/Class"};
inline constinit KnownClass string{"java/lang/String"};
inline constinit KnownClass throwable{"java/lang/Throwable"};
inline constinit KnownClass cloneable{"java/lang/Cloneable"};
inline constinit KnownClass thread{"java/lang/Thread"};
inline constinit KnownClass byte_array{"[B"};
inline constinit KnownClass long_array{"[J"};
inline constinit KnownClass object_array{"[Ljava/lang/Object;"};
inline constinit KnownClass class_array{"[Ljava/lang/Class;"};
inline constinit KnownClass string_array{"[Ljava/lang/String;"};
inline constinit KnownField<Class*> mirrored_class{"java/lang/Class", kVmField};
}  // namespace known

inline Class* class_of_mirror(Object* mirror) { return mirror ? known::mirrored_class(mirror) : nullptr; }

}  // namespace landspout::jvm
