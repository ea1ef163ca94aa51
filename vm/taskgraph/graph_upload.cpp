// Uploads that the program asks for between executions.
#include <unordered_set>

#include "vm/taskgraph/execute/remainders.h"
#include "vm/taskgraph/graph.h"

namespace landspout::taskgraph {

void Graph::upload(const Request& request, const std::vector<LeafRef>* leaves) {
  if (schedule_ && is_owed(*schedule_)) drop_schedule();
  compile(request);
  repetition_.reset();
  std::unordered_set<const Entry*> wanted;
  for (const LeafRef& leaf : leaves != nullptr ? std::span(*leaves) : std::span<const LeafRef>()) {
    Entry* entry = state_.data.find(*leaf);
    if (entry == nullptr || entry->usage.rules.consumption != nullptr) continue;
    entry->buffer->reset();
    wanted.insert(entry);
  }
  Lanes lanes(state_.runtime.channels);
  for (const Instruction& instruction : schedule_->bytecode) {
    Entry* entry = instruction.entry;
    if (entry == nullptr || entry->buffer->has_value()) continue;
    if (leaves == nullptr && instruction.opcode == Opcode::UploadOnce && !entry->is_borrowed()) wanted.insert(entry);
    if (!wanted.contains(entry) || !instruction.copy || state_.batch_bytes > 0) continue;
    try {
      entry->buffer->fill(*instruction.copy, lanes);
    } catch (const backends::DeviceError& error) {
      if (error.kind != backends::DeviceError::Kind::OutOfMemory) throw;
    }
  }
  lanes.flush();
  // What has no place on a device yet waits in the host's memory.
  for (const Entry* entry : state_.data.entries()) {
    if (wanted.contains(entry) && !entry->buffer->has_value()) entry->buffer->spill(lanes);
  }
}

}  // namespace landspout::taskgraph
