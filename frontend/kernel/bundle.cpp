#include "frontend/kernel/bundle.h"

#include <algorithm>

namespace landspout::frontend {
namespace {

Slot translate(Slot slot, const std::function<int(int)>& map_object, const ValueMap& map_value) {
  if (slot.value != nullptr) slot.value = map_value(slot.value);
  if (slot.is(Slot::Kind::Virtual)) slot.id = map_object(slot.id);
  if (!slot.is(Slot::Kind::Choice)) return slot;
  std::vector<Slot> options;
  for (const Slot& option : *slot.options) options.push_back(translate(option, map_object, map_value));
  slot.options = std::make_shared<const std::vector<Slot>>(std::move(options));
  return slot;
}

}  // namespace

Bundle make_bundle(const State& state, std::span<const Slot> arguments, const ValueMap& map) {
  Bundle bundle;
  const auto number = [&](int id) {
    const auto index = std::ranges::find(bundle.origins, id) - bundle.origins.begin();
    if (index == std::ssize(bundle.origins)) bundle.origins.push_back(id);
    return static_cast<int>(index);
  };
  const auto take = [&](const Slot& original) {
    Slot slot = translate(original, number, map);
    for (const Slot& option : slot.alternatives()) {
      bundle.signature = mix(bundle.signature, uint64_t{8} * option.id + static_cast<uint64_t>(option.kind));
    }
    bundle.signature = mix(bundle.signature, slot.alternatives().size());
    return slot;
  };
  std::vector<Slot> taken;
  for (const Slot& argument : arguments) {
    if (!argument.is(Slot::Kind::Dead)) taken.push_back(take(argument));
  }
  std::vector<Slot>& stack = bundle.state.frames.front().stack;
  while (stack.size() < bundle.origins.size()) {
    auto object = std::make_shared<VirtualObject>(*state.objects[bundle.origins[stack.size()]]);
    bundle.signature =
        mix(mix(bundle.signature, reinterpret_cast<uint64_t>(object->type)), 2 * object->tag + object->is_copied);
    for (Slot& field : object->fields) field = take(field);
    stack.push_back({Slot::Kind::Virtual, static_cast<int>(stack.size())});
    bundle.state.objects.push_back(std::move(object));
  }
  stack.insert(stack.end(), taken.begin(), taken.end());
  return bundle;
}

Slot unbundle(State& state, const Bundle& bundle, const State& outcome, const ValueMap& map) {
  const std::vector<Slot>& stack = outcome.frames.front().stack;
  std::vector<int> places(outcome.objects.size(), -1);
  for (size_t i = 0; i < bundle.origins.size(); ++i) places[stack[i].id] = bundle.origins[i];
  for (int& place : places) {
    if (place >= 0) continue;
    place = static_cast<int>(state.objects.size());
    state.objects.emplace_back();
  }
  const auto place_of = [&](int id) { return places[id]; };
  for (size_t id = 0; id < places.size(); ++id) {
    auto object = std::make_shared<VirtualObject>(*outcome.objects[id]);
    for (Slot& field : object->fields) field = translate(field, place_of, map);
    state.objects[places[id]] = std::move(object);
  }
  return stack.size() > bundle.origins.size() ? translate(stack.back(), place_of, map) : Slot();
}

}  // namespace landspout::frontend
