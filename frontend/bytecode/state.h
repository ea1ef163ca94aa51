// What the walker knows at one point of the code: the frames of the inlined methods, and the objects that exist only
// as the values of their fields.
#pragma once
#include <memory>
#include <vector>

#include "frontend/bytecode/method_plan.h"
#include "frontend/host.h"
#include "ir/graph.h"

namespace landspout::frontend {

struct Method {
  const Class* owner = nullptr;
  const classfile::ClassFile* file = nullptr;
  const classfile::Method* info = nullptr;
  bool operator==(const Method&) const = default;
};

/// With the receiver.
size_t argument_count(const Method& method);

/// The contents of a local, a stack entry or a virtual object's field. A long or double takes one stack entry.
struct Slot {
  enum class Kind : uint8_t {
    Dead,
    Value,  ///< `value`: a number, never a Bool, or a real reference of Type::Ref.
    Null,
    Virtual,  ///< `id` is an index into State::objects. Every merge renumbers them.
    Opaque,   ///< A reference that the policy gives meaning to, by `id` and perhaps a run-time `value`.
    Choice,   ///< The one of `options`, none of them a Choice, that the I32 `value` counts to.
  };
  Kind kind = Kind::Dead;
  int id = 0;
  ir::Value* value = nullptr;
  std::shared_ptr<const std::vector<Slot>> options;

  static Slot of(ir::Value* value) { return {Kind::Value, 0, value}; }
  static Slot null() { return {Kind::Null}; }
  static Slot opaque(int id, ir::Value* value = nullptr) { return {Kind::Opaque, id, value}; }
  static Slot choice(ir::Value* selector, std::vector<Slot> options);

  bool is(Kind other) const { return kind == other; }
  bool is_wide() const { return is(Kind::Value) && (value->type == ir::Type::I64 || value->type == ir::Type::F64); }
  /// The options of a Choice, or else this slot alone.
  std::span<const Slot> alternatives() const { return options ? std::span<const Slot>(*options) : std::span(this, 1); }
};

/// Names an instruction together with the calls that led to it, in every walk over the same code.
using Site = uint64_t;

/// One step of a hash.
constexpr uint64_t mix(uint64_t hash, uint64_t part) {
  hash = (hash + part + 1) * 0x9E3779B97F4A7C15;
  return hash ^ hash >> 29;
}

/// A scalar-replaced object or array. Objects of one type, tag and size can stand in for each other at a merge.
struct VirtualObject {
  const Class* type = nullptr;
  int tag = 0;  ///< The policy's.
  std::vector<Slot> fields;
  Site site = 0;           ///< Where it was made.
  int serial = 0;          ///< Tells which objects of two states descend from one allocation.
  bool is_copied = false;  ///< The policy's. A merged object has it if any of its sources has.
};

inline bool are_alike(const VirtualObject& a, const VirtualObject& b) {
  return a.type == b.type && a.tag == b.tag && a.fields.size() == b.fields.size();
}

struct Frame {
  Method method;
  const MethodPlan* plan = nullptr;
  const Step* step = nullptr;  ///< The instruction being run; in a caller, its call, with the arguments popped.
  Site call = 0;
  ir::PositionRef caller;
  bool is_hidden = false;    ///< Its nodes take the caller's position.
  uint64_t note = 0;         ///< The policy's.
  std::vector<Slot> locals;  ///< Dead unless the code can still read them.
  std::vector<Slot> stack;
  std::vector<Slot> monitors;  ///< The policy's to keep.
};

struct State {
  /// The first has no method: its stack holds the arguments of the outermost call, and later the result.
  std::vector<Frame> frames = {{}};
  std::vector<std::shared_ptr<VirtualObject>> objects;  ///< Shared between states until one is changed.

  const VirtualObject& object(const Slot& reference) const { return *objects[reference.id]; }
  VirtualObject& edit(const Slot& reference);
};

}  // namespace landspout::frontend
