// A loaded class, interface, array class or primitive type.
#pragma once

#include <array>
#include <atomic>
#include <memory>
#include <string>
#include <vector>

#include "vm/jvm/classes/lifetime.h"
#include "vm/jvm/classes/method.h"

namespace landspout::jvm {

class Loader;

/// Whether the collector has to look inside an object.
enum class Contents : uint8_t { References, Primitives };

/// How an instance holds its `referent`. Phantom references count as weak, since nothing is finalized.
enum class Strength : uint8_t { Strong, Soft, Weak };

enum class ClassState : uint8_t { Loaded, Initializing, Initialized, Failed };

struct InterfaceTable {
  Class* interface = nullptr;
  InterfaceTable* next = nullptr;            // In its chain.
  std::atomic<Method*>* selected = nullptr;  // By Method::index, filled on first use.
};

struct Class {
  static constexpr uint32_t kDisplaySize = 8;
  static constexpr int kChainBits = 5;

  /// The class and its superclasses by depth, so that most subtype tests are one comparison.
  std::array<Class*, kDisplaySize> display{};
  /// Where subclasses have this class in their display; kDisplaySize if they do not.
  uint32_t display_index = kDisplaySize;
  uint32_t instance_size = 0;
  Method** vtable = nullptr;
  Object* mirror = nullptr;  // The java.lang.Class, which also holds the static fields.
  Class* component = nullptr;
  mutable std::atomic<const Class*> last_supertype =
      nullptr;  // The last hit of a search for a deep class or an array class.
  std::atomic<ClassState> state = ClassState::Loaded;
  Contents contents = Contents::Primitives;
  Strength strength = Strength::Strong;
  uint8_t element_size = 0;
  BasicType type = BasicType::Reference;
  bool is_hidden = false;
  bool is_from_image = false;
  std::atomic<bool> is_verified = false;
  std::array<InterfaceTable*, 1 << kChainBits> interface_chains{};  // See chain_of().

  std::string name;  // `a/B`, `[I` or `int`.
  Loader* loader = nullptr;
  Class* super = nullptr;
  std::vector<Class*> interfaces;                       // The direct ones.
  std::vector<InterfaceTable> interface_tables;         // One for each direct or inherited interface.
  std::vector<std::atomic<Method*>> interface_methods;  // What those point to.
  std::vector<Method*> virtual_methods;                 // What `vtable` points to.
  std::vector<Field> fields;
  using Methods = std::vector<Method, MemberAllocator<Method>>;
  Methods methods;
  uint32_t instance_end = kFirstFieldOffset;  // Where a subclass's fields start.
  classfile::ClassFile file;

  /// What each constant has been resolved to, or null; see resolve.h.
  std::vector<std::atomic<void*>> resolved;
  std::atomic<Class*> array_class = nullptr;
  std::atomic<Class*> nest_host = nullptr;
  Thread* initializer = nullptr;
  Object* initialization_error = nullptr;
  Lifetime lifetime;

  explicit Class(bool can_unload) : lifetime(can_unload) {}

  bool is_array() const { return component != nullptr; }
  bool is_primitive() const { return type != BasicType::Reference; }
  bool is_interface() const { return file.is(classfile::kInterface); }
  bool is_record() const { return file.record_components && super && super->name == "java/lang/Record"; }
  bool is_initialized() const { return state.load(std::memory_order_acquire) == ClassState::Initialized; }

  bool is_subtype_of(const Class& other) const {
    if (other.display_index < kDisplaySize) return display[other.display_index] == &other;
    if (this == &other) return true;
    if (other.is_interface()) return table_for(other) != nullptr;
    return last_supertype.load(std::memory_order_relaxed) == &other || search_supertypes(other);
  }

  static size_t chain_of(const Class& interface) { return scatter(&interface) >> (64 - kChainBits); }

  /// Null unless the class implements the interface.
  const InterfaceTable* table_for(const Class& interface) const {
    const InterfaceTable* table = interface_chains[chain_of(interface)];
    while (table && table->interface != &interface) table = table->next;
    return table;
  }

  /// Among the members that this class declares.
  Method* find_method(std::string_view method_name, std::string_view descriptor);
  Field* find_field(std::string_view field_name, std::string_view descriptor = {});

  /// As Class.getName() gives it.
  std::string java_name() const;
  std::string descriptor() const;
  std::string_view package() const;

  /// The class's own entry in its InnerClasses attribute, if it is nested.
  const classfile::InnerClass* inner_class_entry() const;

 private:
  bool search_supertypes(const Class& other) const;
};

inline bool is_instance(const Object* object, const Class& klass) {
  return object && object->klass->is_subtype_of(klass);
}

/// Whether `klass` stays loaded for at least as long as `other`.
inline bool outlives(const Class& klass, const Class& other) {
  return !klass.lifetime.is_limited() || &klass == &other ||
         (klass.loader == other.loader && !klass.is_hidden && !klass.is_array());
}

std::string_view package_of(std::string_view class_name);

bool in_same_package(const Class& a, const Class& b);

}  // namespace landspout::jvm
