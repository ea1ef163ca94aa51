#pragma once
#include <functional>

#include "ir/graph.h"

namespace landspout::ir {

/// Adds nodes at one place. Pure operations are simplified as they are made (see peephole.h), so the value that comes
/// back may be a constant or one that existed before.
class Builder {
 public:
  /// Appends to `region`, which has no terminator yet.
  explicit Builder(Region& region) : region_(&region) {}
  /// Inserts before `node`, and takes its position.
  explicit Builder(Node* node) : position(node->position), region_(node->parent()), before_(node) {}

  PositionRef position;  ///< Given to each new node.

  Function& function() const { return region_->function(); }
  Region& region() const { return *region_; }
  void move_to_end(Region& region) { region_ = &region, before_ = nullptr; }
  void move_before(Node* node) { region_ = node->parent(), before_ = node; }

  Value* constant(Type type, Bits bits) const { return function().constant(type, bits); }
  Value* boolean(bool value) const { return constant(Type::Bool, value); }
  Value* i32(int32_t value) const { return constant(Type::I32, value); }
  Value* i64(int64_t value) const { return constant(Type::I64, value); }
  Value* f32(float value) const { return constant(Type::F32, bits_of(value)); }
  Value* f64(double value) const { return constant(Type::F64, bits_of(value)); }

  /// Any node, as it is.
  Node* node(Op op, const Values& operands = {}, const std::vector<Type>& result_types = {});
  /// Moves an existing node here.
  void insert(Node* node);

  Value* pure(Op op, Type type, const Values& operands);
  /// A pure operation whose result type follows from its operands.
  Value* op(Op op, const Values& operands);
  Value* add(Value* a, Value* b) { return op(Op::Add, {a, b}); }
  Value* sub(Value* a, Value* b) { return op(Op::Sub, {a, b}); }
  Value* mul(Value* a, Value* b) { return op(Op::Mul, {a, b}); }
  Value* min(Value* a, Value* b) { return op(Op::Min, {a, b}); }
  Value* max(Value* a, Value* b) { return op(Op::Max, {a, b}); }
  Value* add(Value* integer, int64_t b) { return add(integer, constant(integer->type, b)); }
  Value* mul(Value* integer, int64_t b) { return mul(integer, constant(integer->type, b)); }
  Value* eq(Value* a, Value* b) { return op(Op::Eq, {a, b}); }
  Value* lt(Value* a, Value* b) { return op(Op::Lt, {a, b}); }
  Value* le(Value* a, Value* b) { return op(Op::Le, {a, b}); }
  Value* both(Value* a, Value* b) { return op(Op::And, {a, b}); }
  Value* either(Value* a, Value* b) { return op(Op::Or, {a, b}); }
  Value* negate(Value* condition) { return op(Op::Xor, {condition, boolean(true)}); }
  Value* select(Value* condition, Value* a, Value* b) { return op(Op::Select, {condition, a, b}); }
  Value* convert(Value* value, Type type) { return pure(Op::Convert, type, {value}); }
  Value* bitcast(Value* value, Type type) { return pure(Op::Bitcast, type, {value}); }
  /// What `value` reads back as after a store to an `element`.
  Value* narrow(Value* value, Element element);
  /// For a count that is not negative and a positive divisor. Never overflows.
  Value* divide_rounding_up(Value* count, Value* divisor);
  /// The number of iterations of a For with these operands, as an I64.
  Value* trip_count(Value* low, Value* high, Value* step);

  Value* alloc(Element element, Space space, Value* count);
  Value* load(Value* buffer, Value* index);
  Node* store(Value* buffer, Value* index, Value* value);
  Value* atomic(Op combiner, Value* buffer, Value* index, Value* value);
  /// `exception` is a binary class name, with dots. Adds nothing if the condition is the constant true.
  void guard(Value* condition, Reason reason, std::string exception, std::string message, const Values& details = {});

  Node* yield(const Values& values = {}) { return node(Op::Yield, values); }
  Node* break_to(Node* target, const Values& values = {});

  // The callbacks below fill a region through this same builder. What they return is yielded, unless they have ended
  // the region themselves.
  using Branch = std::function<Values()>;
  using LoopBody = std::function<Values(Value* index, const Values& carried)>;
  using GridBody = std::function<void(const Values& group_ids, const Values& local_ids)>;

  Values if_else(Value* condition, const Branch& then, const Branch& otherwise);
  void if_then(Value* condition, const std::function<void()>& then);
  ForLoop for_loop(Value* low, Value* high, Value* step, const Values& initials, const LoopBody& body);
  /// A loop in steps of one that carries nothing.
  ForLoop for_each(Value* low, Value* high, const std::function<void(Value* index)>& body);
  /// Counts and sizes that are left out are 1.
  Node* grid(Values group_counts, Values group_sizes, const GridBody& body);
  void fill(Region& region, const Branch& contents);

 private:
  Region* region_;
  Node* before_ = nullptr;
};

}  // namespace landspout::ir
