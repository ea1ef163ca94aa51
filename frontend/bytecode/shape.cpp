#include "frontend/bytecode/shape.h"

#include <algorithm>
#include <utility>

namespace landspout::frontend {
namespace {

using Kind = Slot::Kind;

/// Visits the frames' slots, ending with the locals of the last frame.
template <typename Frames, typename Visit>
void for_each_root(Frames& frames, const Visit& visit) {
  for (auto& frame : frames) {
    for (auto* slots : {&frame.monitors, &frame.stack, &frame.locals}) {
      for (auto& slot : *slots) visit(slot);
    }
  }
}

}  // namespace

int Shape::find_option(const Cell& cell, const Slot& slot, const Matching& matching) {
  const int id = slot.is(Kind::Virtual) ? matching[slot.id] : slot.id;
  const auto found = std::ranges::find_if(
      cell.options, [&](const Option& option) { return option.slot.kind == slot.kind && option.slot.id == id; });
  return found == cell.options.end() ? -1 : static_cast<int>(found - cell.options.begin());
}

/// Matches first the objects that are where they were before, so that the others take what is left.
class Shape::Widening {
 public:
  Widening(Shape& shape, const State& state, const ir::Node* scope, Matching& matching)
      : shape_(shape), state_(state), scope_(scope), matching_(matching), is_taken_(shape.objects_.size()) {
    matching.assign(state.objects.size(), -1);
  }

  bool run() {
    for_each_root(state_.frames, [&](const Slot& slot) { pairs_.push_back({&shape_.cells_[pairs_.size()], &slot}); });
    for (size_t visited = 0, placed = 0; visited < pairs_.size() || placed < moved_.size();) {
      if (visited < pairs_.size()) {
        visit(pairs_[visited++]);
      } else {
        place(moved_[placed++]);
      }
    }
    for (const Pair& pair : pairs_) compare_selectors(*pair.cell, *pair.slot);
    return has_grown_;
  }

 private:
  struct Pair {
    Cell* cell;
    const Slot* slot;
  };

  bool is_inside(const ir::Value* value) const {
    return value != nullptr && scope_ != nullptr && scope_->defines_inside(value);
  }

  void visit(Pair pair) {
    Cell& cell = *pair.cell;
    if (pair.slot->is(Kind::Dead) && !cell.is_dead) {
      has_grown_ = true;
      cell = {.is_dead = true};
    }
    if (cell.is_dead) return;
    if (cell.options.empty() && pair.slot->is(Kind::Choice)) cell.selector = pair.slot->value;
    for (const Slot& slot : pair.slot->alternatives()) {
      if (slot.is(Kind::Virtual) && matching_[slot.id] < 0 && !match_in(cell, slot, true)) {
        moved_.push_back({&cell, &slot});
      } else {
        include(cell, slot);
      }
    }
  }

  void place(Pair pair) {
    const Slot& slot = *pair.slot;
    if (matching_[slot.id] < 0 && !match_in(*pair.cell, slot, false)) {
      shape_.objects_.push_back({state_.objects[slot.id], shape_.cells_.size()});
      shape_.cells_.resize(shape_.cells_.size() + state_.object(slot).fields.size());
      is_taken_.push_back(false);
      match(slot, static_cast<int>(shape_.objects_.size()) - 1);
    }
    include(*pair.cell, slot);
  }

  bool match_in(const Cell& cell, const Slot& slot, bool same_allocation) {
    const VirtualObject& object = state_.object(slot);
    const auto found = std::ranges::find_if(cell.options, [&](const Option& option) {
      if (!option.slot.is(Kind::Virtual) || is_taken_[option.slot.id]) return false;
      const VirtualObject& model = *shape_.objects_[option.slot.id].model;
      return are_alike(model, object) && (!same_allocation || model.serial == object.serial);
    });
    if (found != cell.options.end()) match(slot, found->slot.id);
    return found != cell.options.end();
  }

  void match(const Slot& slot, int id) {
    matching_[slot.id] = id;
    is_taken_[id] = true;
    if (state_.object(slot).is_copied && !std::exchange(shape_.objects_[id].is_copied, true)) has_grown_ = true;
    size_t cell = shape_.objects_[id].first_cell;
    for (const Slot& field : state_.object(slot).fields) pairs_.push_back({&shape_.cells_[cell++], &field});
  }

  void include(Cell& cell, const Slot& slot) {
    const int index = find_option(cell, slot, matching_);
    if (index < 0) {
      cell.options.push_back({slot, is_inside(slot.value)});
      if (slot.is(Kind::Virtual)) cell.options.back().slot.id = matching_[slot.id];
      has_grown_ = true;
    } else if (Option& option = cell.options[index]; !option.varies && option.slot.value != slot.value) {
      option.varies = has_grown_ = true;
    }
  }

  void compare_selectors(Cell& cell, const Slot& slot) {
    if (cell.selector == nullptr) return;
    bool agrees = slot.is(Kind::Choice) && slot.value == cell.selector && !is_inside(slot.value) &&
                  slot.options->size() == cell.options.size();
    for (int i = 0; agrees && i < std::ssize(cell.options); ++i) {
      agrees = find_option(cell, (*slot.options)[i], matching_) == i;
    }
    if (agrees) return;
    cell.selector = nullptr;
    has_grown_ = true;
  }

  Shape& shape_;
  const State& state_;
  const ir::Node* scope_;
  Matching& matching_;
  std::vector<bool> is_taken_;
  std::vector<Pair> pairs_;
  std::vector<Pair> moved_;
  bool has_grown_ = false;
};

bool Shape::widen(const State& state, const ir::Node* scope, Matching& matching) {
  if (frames_.empty()) {
    frames_ = state.frames;
    for_each_root(frames_, [&](const Slot&) { cells_.emplace_back(); });
  }
  return Widening(*this, state, scope, matching).run();
}

void Shape::expect_changes(const LocalSet& locals, const FieldSet& fields) {
  const auto vary = [](Cell& cell) {
    for (Option& option : cell.options) option.varies |= option.slot.is(Kind::Value);
  };
  const size_t local_count = frames_.back().locals.size();
  const size_t first_local = (objects_.empty() ? cells_.size() : objects_.front().first_cell) - local_count;
  for (size_t i = 0; i < local_count; ++i) {
    if (locals.has(i)) vary(cells_[first_local + i]);
  }
  for (const Object& object : objects_) {
    for (size_t i = 0; i < object.model->fields.size(); ++i) {
      if (fields.contains({object.model->site, i})) vary(cells_[object.first_cell + i]);
    }
  }
}

void Shape::add_varying_fields(FieldSet& fields) const {
  for (const Object& object : objects_) {
    for (size_t i = 0; i < object.model->fields.size(); ++i) {
      if (std::ranges::any_of(cells_[object.first_cell + i].options, &Option::varies)) {
        fields.emplace(object.model->site, i);
      }
    }
  }
}

size_t Shape::cost() const {
  size_t cost = 0;
  for (const Cell& cell : cells_) cost += 1 + cell.options.size() * cell.options.size();
  return cost;
}

bool Shape::has_alternative(const std::function<bool(const Slot&)>& test) const {
  return std::ranges::any_of(cells_,
                             [&](const Cell& cell) { return std::ranges::any_of(cell.options, test, &Option::slot); });
}

State Shape::instantiate(const std::function<ir::Value*(ir::Type)>& make_value) const {
  const auto make_option = [&](const Option& option) {
    Slot slot = option.slot;
    if (option.varies) slot.value = make_value(slot.value->type);
    return slot;
  };
  auto next = cells_.begin();
  const auto fill = [&](Slot& slot) {
    const Cell& cell = *next++;
    if (cell.options.size() <= 1) {
      slot = cell.options.empty() ? Slot() : make_option(cell.options.front());
      return;
    }
    std::vector<Slot> options;
    for (const Option& option : cell.options) options.push_back(make_option(option));
    slot = Slot::choice(cell.selector != nullptr ? cell.selector : make_value(ir::Type::I32), std::move(options));
  };
  State state{.frames = frames_};
  for_each_root(state.frames, fill);
  for (const Object& object : objects_) {
    state.objects.push_back(std::make_shared<VirtualObject>(*object.model));
    state.objects.back()->is_copied = object.is_copied;
    std::ranges::for_each(state.objects.back()->fields, fill);
  }
  return state;
}

// Where the state has no such option or object, nothing will look at the value, and zero serves.
void Shape::append_values(ir::Builder& builder, const Cell& cell, const Slot& slot, const Matching& matching,
                          ir::Values& values) {
  const bool selector_varies = cell.options.size() > 1 && cell.selector == nullptr;
  if (!selector_varies && std::ranges::none_of(cell.options, &Option::varies)) return;
  ir::Values found(cell.options.size());
  std::vector<int> indexes;
  for (const Slot& alternative : slot.alternatives()) {
    const int index = find_option(cell, alternative, matching);
    if (index >= 0 && cell.options[index].varies) {
      ir::Value*& value = found[index];
      value = value == nullptr
                  ? alternative.value
                  : builder.select(builder.eq(slot.value, builder.i32(std::ssize(indexes))), alternative.value, value);
    }
    indexes.push_back(std::max(index, 0));
  }
  for (size_t i = 0; i < found.size(); ++i) {
    if (!cell.options[i].varies) continue;
    values.push_back(found[i] != nullptr ? found[i] : builder.constant(cell.options[i].slot.value->type, 0));
  }
  if (!selector_varies) return;
  ir::Value* selector = slot.is(Kind::Choice) ? slot.value : builder.i32(0);
  ir::Value* translated = selector;
  for (int i = 0; i < std::ssize(indexes); ++i) {
    if (indexes[i] == i) continue;
    translated = builder.select(builder.eq(selector, builder.i32(i)), builder.i32(indexes[i]), translated);
  }
  values.push_back(translated);
}

ir::Values Shape::values_in(ir::Builder& builder, const State& state, const Matching& matching) const {
  ir::Values values;
  auto next = cells_.begin();
  const auto append = [&](const Slot& slot) { append_values(builder, *next++, slot, matching, values); };
  for_each_root(state.frames, append);
  std::vector<const VirtualObject*> sources(objects_.size());
  for (size_t i = 0; i < matching.size(); ++i) {
    if (matching[i] >= 0) sources[matching[i]] = state.objects[i].get();
  }
  for (size_t id = 0; id < objects_.size(); ++id) {
    for (size_t i = 0; i < objects_[id].model->fields.size(); ++i) {
      append(sources[id] != nullptr ? sources[id]->fields[i] : Slot());
    }
  }
  return values;
}

}  // namespace landspout::frontend
