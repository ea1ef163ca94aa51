#include "ir/passes/scalar/remove_breaks.h"

#include <algorithm>
#include <unordered_set>

#include "ir/edit.h"
#include "ir/walk.h"

namespace landspout::ir {
namespace {

/// Each Break nests the rest one level deeper.
constexpr size_t kMaxBreaks = 64;
/// Each Block that goes may add a flag and its results to the Ifs in it, which in a long switch would add up.
constexpr size_t kMaxResults = 256;
constexpr int kMaxFlags = 8;

bool is_crowded(const Node& branch) {
  return branch.results().size() > kMaxResults ||
         std::ranges::count(branch.results(), Type::Bool, &Value::type) > kMaxFlags;
}

std::vector<Type> types_of(const Values& values) {
  std::vector<Type> types;
  for (const Value* value : values) types.push_back(value->type);
  return types;
}

class BreakRemover {
 public:
  explicit BreakRemover(Node* block) : block_(block), break_types_(types_of(block->results())) {}

  bool run(const std::vector<Node*>& breaks) {
    if (breaks.size() > kMaxBreaks) return false;
    for (const Node* exit : breaks) {
      for (const Node* owner = exit->owner(); owner != block_; owner = owner->owner()) {
        if (owner->op != Op::If || is_crowded(*owner)) return false;
        holders_.insert(owner);
      }
    }
    rewrite(block_->region(), break_types_, false);
    return true;
  }

 private:
  /// Afterwards the region yields `types` and, if `flagged`, also whether it broke and with what.
  void rewrite(Region& region, const std::vector<Type>& types, bool flagged) {
    Node* node = region.first();
    while (!is_terminator(node->op) && !holders_.contains(node)) node = node->next();
    if (is_terminator(node->op)) return rewrite_end(node, types, flagged);
    if (node->region(0).last()->op == Op::Yield && node->region(1).last()->op == Op::Yield) node = lift(node);

    Region& going_on = node->region(node->region(0).last()->op == Op::Yield ? 0 : 1);
    if (Node* end = going_on.last(); end->op == Op::Yield) {
      for (Value* result : node->results()) result->replace_with(end->operand(result->index));
      end->erase();
      move_rest(node, going_on);
    }
    erase_after(node);
    while (!node->results().empty()) node->remove_result(node->results().size() - 1);
    for (const Type type : types) node->add_result(type);
    if (flagged) add_flag_results(node);
    for (Region* branch : node->regions()) rewrite(*branch, types, flagged);
    Builder(region).yield(node->results());
  }

  /// For each result of the Block, the value from before `node` that all Breaks within it give, or null.
  Values agreed_results(const Node& node) const {
    const std::vector<Node*> breaks = collect_if(node, [&](const Node* inner) { return inner->target == block_; });
    Values agreed(break_types_.size());
    for (size_t i = 0; i < agreed.size() && !breaks.empty(); ++i) {
      Value* value = breaks.front()->operand(i);
      const auto agrees = [&](const Node* exit) { return exit->operand(i) == value; };
      if (!node.defines_inside(value) && std::ranges::all_of(breaks, agrees)) agreed[i] = value;
    }
    return agreed;
  }

  /// Makes an If report its Breaks, and returns a new If after it that does the breaking. What needs no report gets
  /// none: beside a filler, the count in `if (a || b) count++` would look as if it could start again.
  Node* lift(Node* node) {
    const std::vector<Type> types = types_of(node->results());
    Values results = agreed_results(*node);
    for (Region* branch : node->regions()) rewrite(*branch, types, true);
    add_flag_results(node);
    for (size_t i = 0; i < results.size(); ++i) {
      if (results[i] == nullptr) results[i] = node->result(types.size() + 1 + i);
    }
    Builder builder(node->next());
    builder.if_then(node->result(types.size()), [&] { builder.break_to(block_, results); });
    return node->next();
  }

  void add_flag_results(Node* node) const {
    node->add_result(Type::Bool);
    for (const Type type : break_types_) node->add_result(type);
  }

  void rewrite_end(Node* end, const std::vector<Type>& types, bool flagged) const {
    const bool breaks = end->target == block_;
    if (!breaks && end->op != Op::Yield) return;
    end->op = Op::Yield;
    end->target = nullptr;
    if (!flagged) return;
    Values values = end->operands();
    Values filler;
    for (const Type type : breaks ? types : break_types_) filler.push_back(end->function().constant(type, 0));
    if (breaks) std::swap(values, filler);
    values.push_back(end->function().constant(Type::Bool, breaks));
    values.insert(values.end(), filler.begin(), filler.end());
    end->set_operands(values);
  }

  Node* block_;
  std::vector<Type> break_types_;
  std::unordered_set<const Node*> holders_;
};

}  // namespace

bool remove_breaks(Node* block, const std::vector<Node*>& breaks) { return BreakRemover(block).run(breaks); }

}  // namespace landspout::ir
