#include "ir/clone.h"
#include "ir/error.h"
#include "ir/program.h"
#include "ir/walk.h"

namespace landspout::ir {
namespace {

/// Copies the functions that a sketch calls, under names of their own, and points the copied calls at them.
void adopt_callees(Module& joined, const Module& sketch, const Node& body, const std::string& prefix) {
  std::vector<Node*> calls = collect(body, Op::Call);
  for (size_t i = 1; i < sketch.functions.size(); ++i) {
    Function& callee = clone_into(joined, *sketch.functions[i]);
    callee.name.insert(0, prefix);
    for (Node* call : collect(callee.body(), Op::Call)) calls.push_back(call);
  }
  for (Node* call : calls) call->attributes.symbol.insert(0, prefix);
}

}  // namespace

Module sequence(std::span<const Module* const> sketches) {
  require(!sketches.empty(), "a sequence is empty");
  Module joined;
  Function& entry = joined.add(sketches.front()->entry().name);
  Builder builder(entry.body());
  for (size_t i = 0; i < sketches.size(); ++i) {
    const Region& source = sketches[i]->entry().body();
    Cloner cloner;
    cloner.clone_arguments(source, entry.body());
    Node* block = builder.node(Op::Block);
    builder.fill(block->add_region(), [&] { return cloner.clone_body(builder, source); });
    for (Node* exit : collect(*block, Op::Return)) {
      if (enclosing(exit, Op::Grid) != nullptr) continue;
      exit->op = Op::Break;
      exit->target = block;
    }
    adopt_callees(joined, *sketches[i], *block, std::to_string(i) + ".");
  }
  builder.node(Op::Return);
  return joined;
}

}  // namespace landspout::ir
