// Where control flow meets, one state has to stand for several. Its shape says which values differ, and so become
// results of a Block or arguments of a Loop, and which references become choices.
//
// Each state's virtual objects are matched one to one with the shape's. Any such matching keeps identity and aliasing
// exact; a good one needs few choices. So fresh objects that meet in one variable simply become one object.
#pragma once
#include <deque>
#include <functional>
#include <set>

#include "frontend/bytecode/state.h"
#include "ir/builder.h"

namespace landspout::frontend {

class Shape {
 public:
  /// For each object of a state, the shape's object or -1.
  using Matching = std::vector<int>;
  /// Fields of virtual objects, by where the object was made.
  using FieldSet = std::set<std::pair<Site, size_t>>;

  /// Makes the shape stand for `state` too, and says whether it had to grow. Values defined inside `scope` vary.
  bool widen(const State& state, const ir::Node* scope, Matching& matching);
  /// Lets numbers in these locals of the last frame, and in these fields, vary from the start.
  void expect_changes(const LocalSet& locals, const FieldSet& fields);
  void add_varying_fields(FieldSet& fields) const;
  bool has_alternative(const std::function<bool(const Slot&)>& test) const;
  /// Roughly the work of matching one state.
  size_t cost() const;

  /// The state, with a new value for each that varies.
  State instantiate(const std::function<ir::Value*(ir::Type)>& make_value) const;
  /// What `state` has for those values, in the same order.
  ir::Values values_in(ir::Builder& builder, const State& state, const Matching& matching) const;

 private:
  class Widening;
  struct Option {
    Slot slot;
    bool varies = false;
  };
  struct Cell {
    std::vector<Option> options;
    ir::Value* selector = nullptr;  // Set while every state has this one.
    bool is_dead = false;
  };
  struct Object {
    std::shared_ptr<const VirtualObject> model;
    size_t first_cell;
    bool is_copied = false;
  };

  static int find_option(const Cell& cell, const Slot& slot, const Matching& matching);
  static void append_values(ir::Builder& builder, const Cell& cell, const Slot& slot, const Matching& matching,
                            ir::Values& values);

  std::vector<Frame> frames_;
  std::deque<Cell> cells_;  // Those of the frames, then those of each object.
  std::vector<Object> objects_;
};

}  // namespace landspout::frontend
