#include "ir/passes/lower/place_serial_code.h"

#include <algorithm>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include "ir/clone.h"
#include "ir/transform/exports.h"
#include "ir/transform/rewrite.h"
#include "ir/walk.h"

namespace landspout::ir {
namespace {

using Nodes = std::vector<Node*>;

bool has_grid(const Node& node) {
  return any_within(node, [](const Node* inner) { return inner->op == Op::Grid; });
}

/// Turns the Breaks and Returns that leave `node` into results of a Block around it, and repeats them after that.
void contain_escapes(Node* node) {
  const Nodes exits = collect_if(*node, [&](const Node* inner) {
    return inner->op == Op::Return || (inner->op == Op::Break && !node->contains(inner->target));
  });
  Builder builder(node);
  // The Block gives the number of the exit taken, the node's own results, and the operands of each exit.
  Values blank = {builder.i32(0)};
  const auto reserve = [&](const Values& values) {
    for (Value* zero : zeros_like(builder, values)) blank.push_back(zero);
  };
  reserve(node->results());
  for (const Node* exit : exits) reserve(exit->operands());
  Node* block = builder.node(Op::Block);
  for (const Value* value : blank) block->add_result(value->type);
  for (size_t i = 0; i < node->results().size(); ++i) node->result(i)->replace_with(block->result(1 + i));

  size_t place = 1;
  const auto fill_in = [&](int number, const Values& values) {
    Values all = blank;
    all[0] = builder.i32(number);
    std::ranges::copy(values, all.begin() + place);
    place += values.size();
    return all;
  };
  builder.fill(block->add_region(), [&] { return builder.insert(node), fill_in(0, node->results()); });
  builder.move_before(block->next());
  int number = 0;
  for (Node* exit : exits) {
    const Values operands(block->results().begin() + place, block->results().begin() + place + exit->operands().size());
    Builder(exit).break_to(block, fill_in(++number, exit->operands()));
    exit->set_operands(operands);
    builder.if_then(builder.eq(block->result(0), builder.i32(number)), [&] { builder.insert(exit); });
  }
}

/// The guard on the size may end up in a kernel, and so come later.
void make_scratch(Node* alloc) {
  Builder builder(alloc);
  alloc->set_operand(0, builder.max(alloc->operand(0), builder.i32(1)));
  alloc->result()->buffer.space = Space::Global;
}

class Placer {
 public:
  explicit Placer(PassContext& context) : context_(context) {}

  void place(Region& region) {
    const Nodes tail = final_serial_code(region);
    const std::unordered_set<const Node*> may_return(tail.begin(), tail.end());
    for (Node* node : region.nodes()) {
      if (!may_return.contains(node) && has_loop(*node) && !has_grid(*node) && escapes(*node)) contain_escapes(node);
    }
    for (Node* node : region.nodes()) {
      if (node->op == Op::If && has_grid(*node) && !escapes(*node)) leave_results_on_device(node);
      if (node->op == Op::Alloc) make_scratch(node);
    }
    Nodes segment;
    for (Node* node : region.nodes()) {
      const bool stays = is_terminator(node->op) || has_grid(*node) || (escapes(*node) && !may_return.contains(node));
      if (!stays) {
        segment.push_back(node);
        continue;
      }
      place_segment(std::exchange(segment, {}));
      if (node->op == Op::Grid) {
        repeat_loads_in({node});
      } else {
        for (Region* inner : node->regions()) place(*inner);
      }
    }
  }

 private:
  /// In the code after a function's last Grid, a Return may as well end the work-item.
  static Nodes final_serial_code(const Region& region) {
    Nodes tail;
    if (region.owner() != nullptr || !region.function().result_types.empty()) return tail;
    for (Node* node = region.last()->previous(); node != nullptr && !has_grid(*node); node = node->previous()) {
      tail.push_back(node);
    }
    return tail;
  }

  /// Whether host code could know `value` only by reading from the device.
  bool is_loaded(const Value* value) {
    if (value->node == nullptr) return false;
    if (const auto known = loaded_.find(value); known != loaded_.end()) return known->second;
    const bool loaded =
        value->node->op == Op::Load || (is_pure(value->node->op) && any_loaded(value->node->operands()));
    return loaded_[value] = loaded;
  }

  bool any_loaded(const Values& values) {
    return std::ranges::any_of(values, [&](const Value* value) { return is_loaded(value); });
  }

  /// To choose between loaded values, the host would have to wait for them.
  void leave_results_on_device(Node* branch) {
    for (Value* result : branch->results()) {
      const auto yielded = [&](size_t side) { return branch->region(side).last()->operand(result->index); };
      if (!any_loaded({yielded(0), yielded(1)})) continue;
      Builder builder(branch);
      Value* cell = builder.alloc(cell_of(result->type), Space::Global, builder.i32(1));
      for (const size_t side : {0, 1}) {
        builder.move_before(branch->region(side).last());
        builder.store(cell, builder.i32(0), to_cell(builder, yielded(side)));
        branch->region(side).last()->set_operand(result->index, builder.constant(result->type, 0));
      }
      builder.move_before(branch->next());
      result->replace_with(from_cell(builder, builder.load(cell, builder.i32(0)), result->type));
      loaded_.clear();
    }
  }

  /// Whether whoever needs the result can still load it then.
  static bool is_repeatable(const Node& load) {
    for (const Node* later = load.next(); later != nullptr; later = later->next()) {
      if (!is_pure(later->op) && effects_of(*later).may_write(load.operand(0))) return false;
    }
    return true;
  }

  bool needs_device(const Node& node) {
    if (is_pure(node.op) || node.op == Op::Alloc) return false;
    if (node.op == Op::Load) return !is_repeatable(node);
    const auto touches_device = [&](const Node* inner) {
      const bool is_scalar = is_pure(inner->op) || is_terminator(inner->op) || inner->op == Op::Guard ||
                             inner->op == Op::If || inner->op == Op::Block;
      return !is_scalar || escapes(*inner) || any_loaded(inner->operands());
    };
    return any_within(node, touches_device);
  }

  /// Where code can follow the one work-item that ends the Grid before `segment`; null if there is no such Grid.
  static Node* last_step_before(const Nodes& segment) {
    const Node* grid = segment.front()->previous();
    if (grid == nullptr || grid->op != Op::Grid || grid->attributes.role != Role::EndsInOneItem) return nullptr;
    return collect(*grid, Op::Store).back()->parent()->last();
  }

  void place_segment(const Nodes& segment) {
    const auto is_needy = [&](const Node* node) { return needs_device(*node); };
    auto first = std::ranges::find_if(segment, is_needy);
    if (first == segment.end()) return;
    const auto end = std::find_if(segment.rbegin(), segment.rend(), is_needy).base();
    const bool has_allocation_to_wait_for = std::any_of(
        segment.begin(), end, [&](const Node* node) { return node->op == Op::Alloc && is_loaded(node->operand(0)); });
    Node* inside = has_allocation_to_wait_for ? nullptr : last_step_before(segment);
    if (inside != nullptr) {
      first = segment.begin();
    } else {
      Builder builder(*first);
      context_.applied(*first, "serial code runs in one work-item");
      inside = builder.grid({}, {}, [](const Values&, const Values&) {})->region().last();
    }
    const Grid grid{enclosing(inside, Op::Grid)};
    const Nodes rest = move_into({first, end}, grid, inside);
    repeat_loads_in(grid);
    if (!rest.empty()) place_segment(rest);
  }

  /// Moves `nodes` before `inside`, but for those that the host can run before the Grid. An allocation whose size
  /// comes from one of them ends the Grid: the nodes from there on are returned.
  Nodes move_into(const Nodes& nodes, Grid grid, Node* inside) {
    Nodes moved;
    auto next = nodes.begin();
    for (; next != nodes.end(); ++next) {
      Node* node = *next;
      const bool waits = std::ranges::any_of(node->operands(), [&](Value* v) { return grid.node->defines_inside(v); });
      if (node->op == Op::Alloc && waits) break;
      if (!waits && (is_pure(node->op) || node->op == Op::Alloc)) {
        node->move_before(grid.node);
      } else {
        node->move_before(inside);
        moved.push_back(node);
      }
    }
    export_values(values_leaving(moved), grid, inside);
    loaded_.clear();
    return {next, nodes.end()};
  }

  Value* repeat(Value* value, Builder& builder, Cloner& cloner) {
    if (is_loaded(value) && cloner.lookup(builder, value) == value) {
      for (Value* operand : value->node->operands()) repeat(operand, builder, cloner);
      cloner.clone(builder, *value->node);
    }
    return cloner.lookup(builder, value);
  }

  void repeat_loads_in(Grid grid) {
    Builder builder(grid.body().first());
    Cloner cloner;
    for (Value* value : captures_of(*grid.node)) {
      if (!is_loaded(value)) continue;
      replace_uses_if(value, repeat(value, builder, cloner),
                      [&](const Node* user) { return user != grid.node && grid.node->contains(user); });
    }
  }

  PassContext& context_;
  std::unordered_map<const Value*, bool> loaded_;
};

}  // namespace

bool place_serial_code(Function& function, PassContext& context) {
  Placer(context).place(function.body());
  return true;
}

}  // namespace landspout::ir
