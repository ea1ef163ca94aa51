// The IR: an SSA graph whose nodes nest in regions. Structured nodes (If, Block, Loop, For, Grid) own regions, so the
// nesting is the loop tree, and a value is visible after its definition in its own region and the regions within.
#pragma once
#include <array>
#include <deque>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "ir/op.h"
#include "ir/position.h"
#include "ir/types.h"

namespace landspout::ir {

class Function;
class Node;
class Region;
struct Value;
using Values = std::vector<Value*>;

struct Use {
  Node* node;
  int operand;
};

/// A constant, a node's result, or a region's argument. A buffer is always a parameter or the result of an Alloc.
struct Value {
  Type type = Type::I32;
  int id = 0;                ///< Below Function::value_count(), for side tables.
  Node* node = nullptr;      ///< Set for a result.
  Region* region = nullptr;  ///< Set for an argument.
  int index = 0;             ///< Among the node's results or the region's arguments.
  Bits bits = 0;             ///< Of a constant.
  BufferInfo buffer;         ///< Of a buffer.
  std::string name;          ///< What the user calls it, for messages only; often empty.
  std::vector<Use> uses;

  bool is_constant() const { return node == nullptr && region == nullptr; }
  bool is_constant(Bits value) const { return is_constant() && bits == value; }
  /// The defining node if it performs `op`, else null.
  Node* defined_by(Op op) const;
  /// The region in which it becomes visible; null for a constant.
  Region* scope() const;
  void replace_with(Value* other);
};

/// Running a loop in order is always right; the other kinds are permissions.
enum class LoopKind : uint8_t {
  Sequential,
  Annotated,  ///< The user wrote `@Parallel`, and nobody has looked for dependences yet.
  /// Iterations may run at once. Each carried value is a reduction: parts of the range may start from the identity of
  /// its combiner, and their results be combined with the initial value.
  Parallel,
  Lanes,  ///< As Parallel, and the CPU back end runs neighbouring iterations in the lanes of a vector.
};

/// Why a guard exists.
enum class Reason : uint8_t {
  Throw,  ///< A `throw` or `assert` in the source.
  Bounds,
  Null,
  Divisor,
  Cast,
  Size,
  Limit,  ///< Not Java's check but a limit of ours, such as the depth of recursion.
};

/// What one pass has established about a node for a later one. Each role belongs to one operation.
enum class Role : uint8_t {
  None,
  /// A sequential For with `@Parallel`: only its carried values need the order, and they are accumulations.
  Accumulating,
  Formed,  ///< A For that form_nests() made part of a nest.
  /// A Lanes For whose checks have the same rank in every iteration, so that only running in order finds the first
  /// failure. They come before the loop's writes.
  UnrankedChecks,
  Ranked,          ///< A Guard whose last operand is the number of iterations that Java runs before it.
  EndsInOneItem,   ///< A Grid whose last Store is run by one work-item, after all others have finished.
  LeavesTogether,  ///< A Grid whose work-items trust integers that others have checked: after a failure all stop.
  Table,           ///< A Global Alloc that each run writes before it reads, so that programs may share it.
  Unshared,        ///< An Atomic whose element no other group touches, on a device whose groups are one thread.
  OftenIdle,       ///< A For that the CPU back end runs as idle_blocks.h says.
};

/// What a node knows beside its operands. op.h says which operation uses what.
struct Attributes {
  int64_t number = 0;  ///< Only for the VM's compiler, which gives it its meaning.
  Role role = Role::None;
  int dimension = 0;
  MatrixFormat format = MatrixFormat::Half;
  std::string symbol;
  std::string text;
  Op combiner = Op::Add;
  Element element = Element::I32;
  Reason reason = Reason::Throw;
  LoopKind loop = LoopKind::Sequential;
  std::vector<Op> combiners;  ///< One for each carried value of a Parallel or Lanes loop.
  int unroll = 0;             ///< Asks the back end to unroll a loop by this factor; 0 leaves it the choice.
  int sorted_bits = 0;        ///< A Sort may trust its integers to ascend in so many low bits already.
  bool no_wrap = false;       ///< This Add, Sub, Mul or Shl does not overflow wherever its result is used.
  bool relaxed = false;       ///< Fast math: this float operation may be fused, reassociated or approximated.
  bool reassociable = false;  ///< This float operation updates a `@Reduce` local, so its order is free.
  bool ordered = false;       ///< A volatile access.
  bool operator==(const Attributes&) const = default;
};

class Node {
 public:
  Op op = Op::Unreachable;
  Attributes attributes;
  PositionRef position;
  Node* target = nullptr;  ///< Of a Break.

  const Values& operands() const { return operands_; }
  const Values& results() const { return results_; }
  const std::vector<Region*>& regions() const { return regions_; }
  Value* operand(size_t i) const { return operands_[i]; }
  Value* result(size_t i = 0) const { return results_[i]; }
  Region& region(size_t i = 0) const { return *regions_[i]; }
  Function& function() const { return *function_; }
  Region* parent() const { return parent_; }  ///< Null while unlinked.
  Node* owner() const;                        ///< The node whose region holds this one; null at the top.
  Node* previous() const { return previous_; }
  Node* next() const { return next_; }

  void set_operand(size_t i, Value* value);
  void set_operands(const Values& values);
  void add_operand(Value* value);
  void remove_operand(size_t i);
  Value* add_result(Type type);
  void remove_result(size_t i);
  Region& add_region();
  void swap_regions() { std::swap(regions_[0], regions_[1]); }

  void move_before(Node* other);
  void move_to_end(Region& region);
  /// Removes the node and everything in it. Its memory lives as long as the function, so pointers stay comparable.
  void erase();
  /// Redirects every use of the results, then erases the node.
  void replace_with(const Values& values);

  /// Whether `other` is this node or lies within it.
  bool contains(const Node* other) const;
  /// Whether `value` is defined within this node's regions.
  bool defines_inside(const Value* value) const;

 private:
  friend class Function;
  friend struct Value;
  void link(Region& region, Node* before);
  void unlink();
  void drop_use(size_t i);

  Function* function_ = nullptr;
  Region* parent_ = nullptr;
  Node* previous_ = nullptr;
  Node* next_ = nullptr;
  Values operands_;
  std::vector<int> use_slots_;  // Where each operand's Use is in its value's list, so that dropping one is O(1).
  Values results_;
  std::vector<Region*> regions_;
};

/// A list of nodes that ends in a terminator.
class Region {
 public:
  Node* owner() const { return owner_; }  ///< Null for a function's body.
  Function& function() const { return *function_; }
  const Values& arguments() const { return arguments_; }
  Value* argument(size_t i) const { return arguments_[i]; }
  Node* first() const { return first_; }
  Node* last() const { return last_; }
  /// A copy of the list, so that the caller may change the region while it iterates.
  std::vector<Node*> nodes() const;

  Value* add_argument(Type type);
  void remove_argument(size_t i);

 private:
  friend class Function;
  friend class Node;
  Function* function_ = nullptr;
  Node* owner_ = nullptr;
  Node* first_ = nullptr;
  Node* last_ = nullptr;
  Values arguments_;
};

class Function {
 public:
  explicit Function(std::string function_name);
  Function(const Function&) = delete;
  Function& operator=(const Function&) = delete;

  std::string name;
  std::vector<Type> result_types;
  bool is_kernel = false;                     ///< Runs once for each work-item of a Launch.
  std::array<int, 3> group_size = {1, 1, 1};  ///< Of a kernel.

  Region& body() const { return *body_; }
  const Values& parameters() const { return body_->arguments(); }
  int value_count() const { return static_cast<int>(values_.size()); }

  /// Equal constants are one Value, which belongs to no region.
  Value* constant(Type type, Bits bits);
  /// A node in no region yet, without results.
  Node* create(Op op, const Values& operands = {});

 private:
  friend class Node;
  friend class Region;
  Value* new_value(Type type);
  Region* new_region(Node* owner);

  std::deque<Value> values_;
  std::deque<Node> nodes_;
  std::deque<Region> regions_;
  std::map<std::pair<Type, Bits>, Value*> constants_;
  Region* body_;
};

/// Functions that refer to each other by name. The first is the entry.
struct Module {
  std::vector<std::unique_ptr<Function>> functions;

  Function& entry() const { return *functions.front(); }
  Function& add(std::string name);
  Function* find(std::string_view name) const;
};

/// Names for the parts of a For node.
struct ForLoop {
  static constexpr int kFirstInitial = 3;
  Node* node;

  Value* low() const { return node->operand(0); }
  Value* high() const { return node->operand(1); }
  Value* step() const { return node->operand(2); }
  Region& body() const { return node->region(); }
  Value* index() const { return body().argument(0); }
  size_t carried_count() const { return node->results().size(); }
  Value* initial(size_t i) const { return node->operand(kFirstInitial + i); }
  Value* carried(size_t i) const { return body().argument(1 + i); }
  Values initials() const { return {node->operands().begin() + kFirstInitial, node->operands().end()}; }
  LoopKind kind() const { return node->attributes.loop; }
};

}  // namespace landspout::ir
