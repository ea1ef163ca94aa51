// Methods that become a few operations in place of a call.
#pragma once

#include "vm/jvm/jit/compiler/translator.h"

namespace landspout::jvm::jit {

class Intrinsics {
 public:
  Intrinsics(Translator& translator, const Call& call)
      : translator_(translator),
        builder_(translator.builder_),
        graph_(translator.graph_),
        call_(call),
        name_(call.target->name) {}

  /// Returns false, having changed no frame, if the call is not one of them. So do all the methods below.
  bool translate();

 private:
  // intrinsics.cpp
  bool math();
  bool bit_counts();
  bool float_bits();
  bool object();
  bool mirror();
  bool thread();
  bool check_index();
  bool method_handle();
  bool reference_object();
  bool utf16();

  // memory_intrinsics.cpp
  bool unsafe();
  bool unsafe_access();
  bool unsafe_swap();
  bool unsafe_allocation();
  bool native_array();
  bool guard_open_arena(Value* array);
  Value* read(Value* object, const Class& owner, std::string_view field);
  Place unsafe_place(BasicType type);

  Value* reference(size_t argument) { return translator_.value_of(call_.arguments[argument]); }
  Value* current_thread() { return graph_.load_pointer(translator_.thread_, offsetof(Thread, object)); }
  /// The class whose mirror the argument is, if that is a constant.
  Class* mirrored_class(size_t argument) const;
  bool give(Value* result);
  bool give(const Item& result = {});

  Translator& translator_;
  ir::Builder& builder_;
  Graph& graph_;
  const Call& call_;
  std::string_view name_;
};

}  // namespace landspout::jvm::jit
