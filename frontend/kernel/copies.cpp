#include "frontend/kernel/copies.h"

#include <algorithm>

namespace landspout::frontend {
namespace {

using Kind = Slot::Kind;

/// How many levels of objects within objects are copied. It also ends cycles.
constexpr int kMaxDepth = 4;

bool is_same_slot(const Slot& a, const Slot& b) {
  return a.kind == b.kind && a.id == b.id && a.value == b.value && a.options == b.options;
}

/// A slot that is whichever of `slots` the selector counts to, with the selectors of choices among them combined.
Slot choose(Context& context, ir::Value* selector, const std::vector<Slot>& slots) {
  ir::Builder& builder = context.builder;
  if (std::ranges::all_of(slots, [&](const Slot& slot) { return is_same_slot(slot, slots.front()); }))
    return slots.front();
  Slot all = Slot::choice(selector, slots);
  if (slots.front().is(Kind::Value))
    return Slot::of(context.walker.select(all, [](const Slot& slot) { return slot.value; }));
  if (std::ranges::count(slots, Kind::Choice, &Slot::kind) == 0) return all;
  std::vector<Slot> options;
  ir::Value* combined = context.walker.select(all, [&](const Slot& slot) {
    const int64_t first = std::ssize(options);
    options.insert(options.end(), slot.alternatives().begin(), slot.alternatives().end());
    return builder.add(slot.is(Kind::Choice) ? slot.value : builder.i32(0), first);
  });
  return Slot::choice(combined, std::move(options));
}

/// The first of at least two objects, if the other options are like it or null.
const Slot* common_model(const Context& context, const Slot& choice) {
  const Slot* model = nullptr;
  bool has_several = false;
  for (const Slot& option : *choice.options) {
    if (option.is(Kind::Null)) continue;
    if (!option.is(Kind::Virtual) || (model != nullptr && !are_alike(context.object(*model), context.object(option)))) {
      return nullptr;
    }
    has_several |= model != nullptr && model->id != option.id;
    if (model == nullptr) model = &option;
  }
  return has_several && !context.lessons.exact_classes.contains(context.object(*model).type) ? model : nullptr;
}

Slot copy_if_possible(Context& context, const Slot& choice, int depth) {
  const Slot* model = choice.is(Kind::Choice) && depth < kMaxDepth ? common_model(context, choice) : nullptr;
  if (model == nullptr) return choice;
  State& state = context.walker.state;
  for (const Slot& option : *choice.options) {
    if (option.is(Kind::Virtual)) state.edit(option).is_copied = true;
  }
  const VirtualObject like = state.object(*model);
  const Slot copy = context.walker.add_object(*like.type, {}, like.tag);
  state.edit(copy).site = like.site;
  state.edit(copy).is_copied = true;
  for (size_t i = 0; i < like.fields.size(); ++i) {
    std::vector<Slot> candidates;
    for (const Slot& option : *choice.options)
      candidates.push_back(state.object(option.is(Kind::Null) ? *model : option).fields[i]);
    const Slot field = copy_if_possible(context, choose(context, choice.value, candidates), depth + 1);
    state.edit(copy).fields.push_back(field);
  }
  ir::Builder& builder = context.builder;
  ir::Value* is_null =
      context.walker.select(choice, [&](const Slot& option) { return builder.boolean(option.is(Kind::Null)); });
  return Slot::choice(builder.convert(is_null, ir::Type::I32), {copy, Slot::null()});
}

}  // namespace

void copy_chosen_objects(Context& context) {
  State& state = context.walker.state;
  const int object_count = static_cast<int>(state.objects.size());
  for (Frame& frame : state.frames) {
    for (std::vector<Slot>* slots : {&frame.locals, &frame.stack}) {
      for (Slot& slot : *slots) slot = copy_if_possible(context, slot, 0);
    }
  }
  for (Slot holder{Kind::Virtual}; holder.id < object_count; ++holder.id) {
    for (size_t i = 0; i < state.object(holder).fields.size(); ++i) {
      const Slot field = state.object(holder).fields[i];
      if (!field.is(Kind::Choice)) continue;
      const Slot copy = copy_if_possible(context, field, 0);
      state.edit(holder).fields[i] = copy;
    }
  }
}

void rely_on_identity(Context& context, const Slot& reference) {
  if (!reference.is(Kind::Virtual) || !context.object(reference).is_copied) return;
  context.lessons.exact_classes.insert(context.object(reference).type);
  context.must_restart = true;
}

std::vector<Slot>& fields_to_write(Context& context, const Slot& reference) {
  rely_on_identity(context, reference);
  return context.walker.state.edit(reference).fields;
}

}  // namespace landspout::frontend
