#include "frontend/kernel/context.h"

#include <fmt/format.h>

namespace landspout::frontend {

const Referent& Context::referent(const Slot& slot) const {
  ir::require(slot.is(Slot::Kind::Opaque), "a reference is of an unexpected kind");
  if (is(slot, Referent::Kind::Unknown)) walker.refuse("", "", "");
  return referents[slot.id];
}

int Context::add_referent(const Referent& made) {
  referents.push_back(made);
  return static_cast<int>(referents.size()) - 1;
}

const Class& Context::class_of(const Slot& slot) {
  if (slot.is(Slot::Kind::Virtual)) return *object(slot).type;
  return is(slot, Referent::Kind::Class) ? find("java/lang/Class") : *referent(slot).type;
}

Slot Context::class_object(const Class& type) {
  int& id = referent_ids[{-1, &type}];
  if (id == 0) id = add_referent({.kind = Referent::Kind::Class, .type = &type});
  return Slot::opaque(id);
}

Slot Context::host_object(int path, ir::Value* row) {
  std::vector<Slot> options;
  for (const Class* type : paths[path].classes) {
    int& id = referent_ids[{path, type}];
    if (id == 0 && type != nullptr) id = add_referent({.kind = Referent::Kind::Host, .type = type, .path = path});
    options.push_back(type != nullptr ? Slot::opaque(id, row) : Slot::null());
  }
  if (options.size() == 1) return options.front();
  return Slot::choice(builder.load(paths.buffer({Binding::Kind::RowClasses, path}), row), std::move(options));
}

Slot Context::zero(std::string_view descriptor) const {
  const ir::Type type = type_of(element_of(descriptor));
  return type == ir::Type::Ref ? Slot::null() : Slot::of(builder.constant(type, 0));
}

Slot Context::unknown(ir::Type type) const {
  return type == ir::Type::Ref ? Slot::opaque(0) : Slot::of(builder.node(ir::Op::Call, {}, {type})->result());
}

Slot Context::new_object(const Class& type, int tag) {
  std::vector<Slot> fields;
  for (const Field& field : classes.layout(type)) fields.push_back(zero(field.descriptor));
  return walker.add_object(type, std::move(fields), tag);
}

void Context::refuse(std::string tag, const std::string& message, std::string fix) const {
  const Method* called = nullptr;
  const std::vector<Frame>& frames = walker.state.frames;
  for (size_t i = frames.size(); i-- > 0;) {
    if (!frames[i].is_hidden || !is_library(*frames[i].method.owner)) break;
    called = &frames[i].method;
  }
  if (called == nullptr) walker.refuse(std::move(tag), message, std::move(fix));
  walker.refuse(std::move(tag),
                fmt::format("{} cannot run in a kernel: {}", short_name(*called->owner, called->info->name), message),
                "call it before or after execute(), and pass numbers in arrays");
}

std::string short_name(const Class& type, std::string_view member) {
  const std::string name = type.name.substr(type.name.rfind('/') + 1);
  return member == "<init>" ? "new " + name : fmt::format("{}.{}", name, member);
}

}  // namespace landspout::frontend
