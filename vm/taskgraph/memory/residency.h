// The model of a graph's data: for each leaf, where its value is, when it meets the host's, and how long it lives.
//
// Nothing here depends on a device, a size or an optimization, so a program cannot tell those apart. An execution
// begins each entry, which drops the values that are to be uploaded anew; runs the tasks; downloads; and ends each
// entry, which drops the values that the plan does not keep. Only then can the program look.
#pragma once
#include "vm/taskgraph/bind/binder.h"
#include "vm/taskgraph/bind/declarations.h"
#include "vm/taskgraph/memory/buffer.h"

namespace landspout::taskgraph {

/// Who may come to see a graph's data, beside its own tasks.
enum class Audience : uint8_t {
  Host,       ///< By downloads.
  Mappings,   ///< Also other arrays, should the program map them.
  Consumers,  ///< Also graphs that consume from it.
};

/// What decides, beside its tasks and declarations, which values a graph keeps.
struct Circumstances {
  Audience audience = Audience::Host;
  bool is_batched = false;
  bool has_run = false;
};

/// What the tasks and declarations do with a leaf, while the references stay as they are.
struct Usage {
  TransferRules rules;
  bool is_active = false;    ///< Executions look at it. Otherwise its value only waits for them.
  bool is_used = false;      ///< By a task.
  bool is_output = false;    ///< A task may write it.
  bool is_reloaded = false;  ///< Each execution starts from the host's value.
  bool is_reduced = false;   ///< It is a `@Reduce` target.
  bool needs_start = false;  ///< The first task to use it may depend on element 0.
};

struct Entry {
  LeafRef leaf;
  std::shared_ptr<Buffer> buffer;  ///< Shared with the entries that consume or map it.
  Usage usage;
  std::array<std::shared_ptr<Hold>, 2> holds;  ///< While it is active: of its leaf, and of its buffer's.

  bool is_mapped = false;
  bool is_map_source = false;
  uint64_t written_in = 0;     ///< The last execution that wrote it, if any has.
  uint64_t fetched_after = 0;  ///< The graph's last run before it was downloaded whole, on demand.
  /// Element 0 of a `@Reduce` target, when it first was one.
  std::optional<ir::Bits> reduction_start;
  bool has_warned_of_start = false;

  /// Whether another graph may have put its value there.
  bool is_borrowed() const { return is_mapped || usage.rules.consumption != nullptr; }
  void hold() { holds = {leaf->hold(), buffer->leaf()->hold()}; }
};

class Residency {
 public:
  /// Follows the tasks' operands and the declarations. No value is lost while the program can reach its object.
  void rebuild(const Declarations& declarations, std::span<const BoundTask> tasks, const Circumstances& circumstances);
  void clear();

  /// Active or not.
  Entry* find(const Leaf& leaf) const;
  Entry& find_or_add(const LeafRef& leaf);
  /// The active entries, in the order of first use.
  const std::vector<Entry*>& entries() const { return active_; }
  /// The others.
  const std::vector<Entry*>& waiting() const { return waiting_; }
  /// Of the active entries, with the arrays' headers.
  uint64_t bytes() const { return bytes_; }
  /// Arrays that share a segment have separate copies, which a download before the last task would join.
  bool has_overlapping_arrays() const;

  /// Before its upload.
  static void begin(Entry& entry);
  /// Whether the plan will still have the entry's value after an execution that has written it, or has not.
  bool keeps(const Entry& entry, bool is_written) const;
  /// After the downloads, or an exception.
  void end_execution();
  /// Hands the values in the field's columns to the leaves of their objects. It then needs rebuilding.
  void dissolve_columns(Heap& heap, const frontend::Field& field, Lanes& lanes);
  /// Moves the values that only wait to the host's memory. Returns whether that freed any on a device.
  bool evict_waiting(Lanes& lanes);

 private:
  Entry& activate(const LeafRef& leaf, const Declarations& declarations);
  void add_uses(const BoundTask& task, const Declarations& declarations);
  void add_outlined_effects(const BoundTask& task);
  bool is_needed_unused(const Leaf& leaf, const TransferRules& rules) const;
  void sort_out_waiting();

  std::unordered_map<const Leaf*, std::unique_ptr<Entry>> all_;
  std::vector<Entry*> active_;
  std::vector<Entry*> waiting_;
  Circumstances circumstances_;
  bool may_change_ = false;     // Which arrays the tasks use.
  bool has_obstacles_ = false;  // A task's code does not tell all that it uses.
  uint64_t bytes_ = 0;
};

}  // namespace landspout::taskgraph
