#include "ir/passes/scalar/forward_memory.h"

#include <algorithm>

#include "ir/analysis/access.h"
#include "ir/builder.h"
#include "ir/walk.h"

namespace landspout::ir {
namespace {

/// Keeps the pass linear.
constexpr size_t kMaxRemembered = 128;

/// An index as a value plus a constant, which is how peephole() leaves it.
struct Place {
  explicit Place(const Node& access) : buffer(access.operand(0)), base(access.operand(1)) {
    if (const Node* sum = base->defined_by(Op::Add); sum != nullptr && sum->operand(1)->is_constant()) {
      base = sum->operand(0);
      offset = sum->operand(1)->bits;
    } else if (base->is_constant()) {
      offset = base->bits;
      base = nullptr;
    }
  }

  bool may_overlap(const Place& other) const {
    return may_alias(buffer, other.buffer) && (buffer != other.buffer || base != other.base || offset == other.offset);
  }
  bool operator==(const Place&) const = default;

  const Value* buffer;
  const Value* base;
  int64_t offset = 0;
};

struct Cell {
  Place place;
  Value* value;
  Node* unseen_store = nullptr;  ///< The store that put it there, while nothing can have read it from memory.
};
using Cells = std::vector<Cell>;

class Forwarder {
 public:
  bool changed = false;

  void visit(const Region& region, Cells cells) {
    for (Cell& cell : cells) cell.unseen_store = nullptr;
    for (Node* node : region.nodes()) {
      if (is_pure(node->op)) continue;
      if (cells.size() > kMaxRemembered) cells.erase(cells.begin());
      if (!is_single_access(*node)) {
        visit_other(node, cells);
      } else if (node->op == Op::Load) {
        visit_load(node, cells);
      } else {
        visit_store(node, cells);
      }
    }
  }

 private:
  void visit_load(Node* load, Cells& cells) {
    const Place place(*load);
    if (const auto known = std::ranges::find(cells, place, &Cell::place); known != cells.end()) {
      load->replace_with({Builder(load).narrow(known->value, place.buffer->buffer.element)});
      changed = true;
      return;
    }
    for (Cell& cell : cells) {
      if (cell.place.may_overlap(place)) cell.unseen_store = nullptr;
    }
    cells.push_back({place, load->result()});
  }

  void visit_store(Node* store, Cells& cells) {
    const Place place(*store);
    if (const auto known = std::ranges::find(cells, place, &Cell::place); known != cells.end() && known->unseen_store) {
      known->unseen_store->erase();
      changed = true;
    }
    std::erase_if(cells, [&](const Cell& cell) { return cell.place.may_overlap(place); });
    cells.push_back({place, store->operand(2), store});
  }

  void visit_other(const Node* node, Cells& cells) {
    const Effects effects = effects_of(*node);
    const bool branches_once = node->op == Op::If || node->op == Op::Block;
    for (const Region* region : node->regions()) {
      if (branches_once) visit(*region, cells);
    }
    std::erase_if(cells, [&](const Cell& cell) {
      const bool is_shared = cell.place.buffer->buffer.space != Space::Private;
      return effects.may_write(cell.place.buffer) || (is_shared && effects.synchronizes);
    });
    // A value from outside would have to be passed to a kernel, and perhaps be read back first.
    const bool starts_kernel =
        node->op == Op::Grid || (node->attributes.loop != LoopKind::Sequential && !runs_on_device(node));
    if (!branches_once && !node->regions().empty()) visit(node->region(), starts_kernel ? Cells{} : cells);
    const bool may_leave = effects.may_throw || escapes(*node);
    for (Cell& cell : cells) {
      if (may_leave || effects.may_read(cell.place.buffer)) cell.unseen_store = nullptr;
    }
  }
};

}  // namespace

bool forward_memory(Function& function, PassContext& /*context*/) {
  Forwarder forwarder;
  forwarder.visit(function.body(), {});
  return forwarder.changed;
}

}  // namespace landspout::ir
