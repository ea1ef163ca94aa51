#include "vm/taskgraph/java_fallback.h"

#include <algorithm>
#include <set>

#include "vm/taskgraph/errors.h"
#include "vm/taskgraph/schedule.h"

namespace landspout::taskgraph {
namespace {

/// A leaf that holds the plan's contents for now.
struct Loan {
  Entry* entry = nullptr;
  bool is_named = false;                        ///< The task is known to reach it.
  std::optional<std::vector<std::byte>> hosts;  ///< The host's contents, if they differ.
};

/// Without a sketch, the task may reach any of the graph's data through captures and statics.
std::vector<Loan> loans_for(GraphState& state, const BoundTask& task) {
  std::set<const Leaf*> named;
  for (const Operand& operand : task.operands) {
    for (const LeafRef& leaf : operand.leaves) named.insert(leaf.get());
  }
  std::vector<Loan> loans;
  for (const auto& entry : state.data.entries()) {
    const bool is_named = named.contains(entry->leaf.get());
    if (is_named || !task.code) loans.push_back({entry.get(), is_named});
  }
  return loans;
}

void lend(Loan& loan, Lanes& lanes) {
  Buffer& buffer = *loan.entry->buffer;
  const Leaf& leaf = *loan.entry->leaf;
  // A field that no task has written is read anew at each execution.
  if (leaf.field() && !buffer.is_modified()) buffer.forget();
  const bool is_hosts = !buffer.has_contents();
  const std::span<const std::byte> plans = std::span(buffer.spill(lanes)).first(leaf.bytes());
  if (is_hosts) return;
  std::vector<std::byte> hosts = contents_of(leaf);
  if (std::ranges::equal(plans, hosts)) return;
  leaf.write(0, plans);
  loan.hosts = std::move(hosts);
}

void take_back(const Loan& loan, Lanes& lanes) {
  Buffer& buffer = *loan.entry->buffer;
  const Leaf& leaf = *loan.entry->leaf;
  const std::vector<std::byte>& before = buffer.spill(lanes);
  std::vector<std::byte> after = before;
  leaf.read(0, std::span(after).first(leaf.bytes()));
  const bool has_changed = after != before;
  if (loan.hosts || has_changed) leaf.write(0, std::span(loan.hosts ? *loan.hosts : before).first(leaf.bytes()));
  // An output may have been written with the values that it had.
  const bool may_be_written = loan.is_named && loan.entry->rules.is_downloaded && !buffer.is_modified();
  if (has_changed || may_be_written) buffer.assign(std::move(after), true);
}

bool captures_kernel_context(Heap& heap, const ObjectRef& code) {
  return std::ranges::any_of(heap.instance_fields(heap.class_of(code)), [&](const frontend::Field& field) {
    const ObjectRef captured = is_primitive(field) ? nullptr : heap.read_reference(code, field);
    return captured && is_kernel_context(heap.class_of(captured));
  });
}

std::optional<Shape> shape_for(GraphState& state, size_t index) {
  Heap& heap = state.runtime.heap;
  const Task& task = state.definition.tasks[index];
  const std::shared_ptr<Code>& code = state.tasks[index].code;
  if (code && !code->sketch().uses_grid) return std::nullopt;
  const auto is_context = [&](const ObjectRef& argument) {
    return argument && is_kernel_context(heap.class_of(argument));
  };
  if (std::ranges::any_of(task.arguments, is_context)) return shape_of(state, index, cpu_device().traits(), true);
  if (state.grids[index].dimensions > 0 && (code || captures_kernel_context(heap, task.code))) {
    throw api_error("TornadoBailoutRuntimeException",
                    "task {} cannot run as plain Java unless its KernelContext is one of its arguments", task.name);
  }
  return std::nullopt;
}

}  // namespace

void run_in_java(GraphState& state, size_t task, Lanes& lanes) {
  const std::optional<Shape> shape = shape_for(state, task);
  lanes.flush();
  lanes.note_side_effect();
  std::vector<Loan> loans = loans_for(state, state.tasks[task]);
  size_t lent = 0;
  std::exception_ptr thrown;
  try {
    for (; lent < loans.size(); ++lent) lend(loans[lent], lanes);
    state.runtime.heap.run_task(state.definition.tasks[task].code, state.definition.tasks[task].arguments, shape);
  } catch (...) {
    thrown = std::current_exception();
  }
  while (lent > 0) take_back(loans[--lent], lanes);
  if (thrown) std::rethrow_exception(thrown);
}

}  // namespace landspout::taskgraph
