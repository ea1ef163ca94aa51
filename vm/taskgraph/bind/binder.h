// Finds a task's sketch, and in the Java heap what to pass for each of its parameters.
#pragma once
#include "vm/taskgraph/bind/bundles.h"
#include "vm/taskgraph/bind/code_cache.h"
#include "vm/taskgraph/bind/columns.h"
#include "vm/taskgraph/definition.h"

namespace landspout::taskgraph {

struct Operand {
  enum class Kind : uint8_t {
    Constant,  ///< `value`.
    Field,     ///< The one leaf, which held `value` when it was last read.
    Grid,      ///< A size of the task's grid, which the sketch's binding names.
    Storage,   ///< The one leaf, as a buffer. No leaf stands for null.
    Rows,      ///< A buffer that holds all the leaves.
    Starts,    ///< A buffer that says where each leaf, or 0 for null, begins in that one; or each row of a bundle.
    Table,     ///< `table`, as a buffer. If it numbers the rows of a column, that is its leaf.
  };
  Kind kind = Kind::Constant;
  ir::Bits value = 0;
  std::vector<LeafRef> leaves;
  std::vector<int32_t> table;
  bool is_static = false;  ///< It was reached from a static field.
  Effect effect;

  bool is_data() const { return kind == Kind::Storage || kind == Kind::Rows; }
};

struct BoundTask {
  /// Null for an external task, and if there are obstacles.
  std::shared_ptr<Code> code;
  std::vector<ir::Obstacle> obstacles;
  const frontend::Class* type = nullptr;  ///< Of the task's code.
  /// One for each parameter. With obstacles, one Storage for each array that the arguments reach.
  std::vector<Operand> operands;
  /// With obstacles, the code around them and its operands, which tell some of what the task does.
  std::shared_ptr<Code> outline;
  std::vector<Operand> outlined_operands;
  Watches watches;

  /// Whether its sketch shows all that it can do.
  bool is_fully_known() const { return code != nullptr && code->sketch().awaited_classes.empty(); }
  /// Whether it can cease to be current.
  bool may_change() const;
  /// Whether the references are still those that were bound.
  bool is_current(Heap& heap) const;
  /// Reads the Field operands again, and returns whether one has changed.
  bool refresh_fields();
};

/// `earlier` is the task's last binding, if it has one. Only a plain call has `bundles`.
BoundTask bind(Heap& heap, CodeCache& cache, Columns& columns, const Definition& definition, size_t task,
               const BoundTask* earlier, Bundles* bundles = nullptr);

}  // namespace landspout::taskgraph
