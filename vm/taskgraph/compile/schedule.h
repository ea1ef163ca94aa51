// A linked graph: its bytecode, and the steps that the bytecode launches.
#pragma once
#include <deque>

#include "vm/taskgraph/graph_state.h"

namespace landspout::taskgraph {

/// Where a buffer parameter points.
struct Place {
  std::shared_ptr<Allocation> allocation;
  size_t offset = 0;
  std::vector<int32_t> unwritten_table;  ///< Its contents, until the first launch.
};

/// A buffer that a parameter covers.
struct DataUse {
  Entry* entry = nullptr;
  std::shared_ptr<Copy> copy;
  size_t parameter = 0;
};

/// One task, or several adjacent ones that are fused.
struct Step {
  size_t first_task = 0;
  size_t task_count = 1;
  Device* device = nullptr;  ///< Null for plain Java.
  std::shared_ptr<Code> code;
  std::shared_ptr<Variant> variant;

  // One for each parameter.
  std::vector<const Operand*> operands;
  ir::Arguments arguments;
  std::vector<Place> places;

  std::vector<DataUse> data;
  std::vector<DataUse> mirrored;  ///< Outputs that it also stores to the host, through further parameters.
  bool owes_remainder = false;    ///< It has run, and its variant defers stores.
  std::map<const void*, std::unique_ptr<Allocation>> scratch;
  /// Shared by the graph's steps on this device, which run one after another.
  std::shared_ptr<std::deque<std::unique_ptr<Allocation>>> tables;
  /// Of a prebuilt task, with the group size that it was loaded for.
  std::shared_ptr<backends::Kernel> file_kernel;
  std::array<int32_t, 3> file_group_size{};

  /// An external task reads and writes as it declares.
  std::vector<ir::BufferUse> declared_uses;
  const ir::BufferUse& use_of(size_t parameter) const;
  /// Whether the earlier contents of that buffer cannot matter.
  bool overwrites(const DataUse& use) const;
};

enum class Opcode : uint8_t { Alloc, UploadOnce, UploadAlways, RestartReduction, Launch, Download, Persist, End };

struct Instruction {
  Opcode opcode = Opcode::End;
  Entry* entry = nullptr;
  std::shared_ptr<Copy> copy;  ///< To allocate or fill. Null stands for the host memory of the plan.
  Step* step = nullptr;
  bool is_needed = true;  ///< Of a transfer. If not, nobody can see the value, or a step has moved it.
};

struct Schedule {
  std::vector<Step> steps;
  std::vector<Instruction> bytecode;
  bool has_java = false;
  /// `@Reduce` targets that start from the host's value, which may be news to the program.
  std::vector<Entry*> running_totals;
};

/// Sets the step's scalars from the host's fields and the task's grid.
void set_scalars(GraphState& state, Step& step);

/// Whether one of its scalars is a field that the plan has its own copy of, so that the host's value may be stale.
bool reads_written_fields(const GraphState& state, const Step& step);

/// The launch of a task that takes a KernelContext. Warns if it cannot keep the grid's local size.
Shape shape_of(GraphState& state, size_t task, const ir::DeviceTraits& device, bool needs_whole_groups);

/// The settings', less what would need more memory than the graph's data leaves on the device.
ir::Options options_for(const GraphState& state, Device& device);

}  // namespace landspout::taskgraph
