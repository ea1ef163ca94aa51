#include "frontend/kernel/records.h"

#include <fmt/format.h>

#include "frontend/kernel/boxes.h"
#include "frontend/kernel/calls.h"
#include "frontend/kernel/fields.h"

namespace landspout::frontend {
namespace {

/// Calls a static method of the component's box class, or of Objects. In `descriptor`, {0} is the component's type.
void call_for(Context& context, const Field& component, std::string_view name, std::string_view descriptor) {
  const bool is_reference = element_of(component.descriptor) == ir::Element::Ref;
  const std::string_view type = is_reference ? std::string_view("Ljava/lang/Object;") : component.descriptor;
  const std::string_view owner = is_reference ? "java/util/Objects" : box_class_name(type.front());
  call_member(context, *component.owner, {0, owner, name, fmt::format(fmt::runtime(descriptor), type)},
              Dispatch::Static);
}

/// Keeps an I32 above the arguments, which `step` updates for each component, and then replaces them by it.
void fold_components(Context& context, size_t argument_count, int start,
                     const std::function<void(const Field&)>& step) {
  Walker& walker = context.walker;
  const std::vector<Field>& components = context.classes.layout(*walker.frame().method.owner);
  walker.replace(0, context.builder.i32(start));
  for (const Field& component : components) {
    step(component);
    if (!walker.is_live()) return;
  }
  walker.replace(argument_count + 1, walker.peek());
}

}  // namespace

void hash_record(Context& context) {
  Walker& walker = context.walker;
  fold_components(context, 1, 0, [&](const Field& component) {
    walker.push(read_field(context, walker.peek(1), component.name));
    call_for(context, component, "hashCode", "({0})I");
    if (!walker.is_live()) return;
    walker.replace(2, context.builder.add(context.builder.mul(walker.peek(1).value, 31), walker.peek().value));
  });
}

void compare_records(Context& context) {
  Walker& walker = context.walker;
  ir::Builder& builder = context.builder;
  const auto compare = [&](const Field& component) {
    const bool is_reference = element_of(component.descriptor) == ir::Element::Ref;
    walker.push(read_field(context, walker.peek(2), component.name));
    walker.push(read_field(context, walker.peek(2), component.name));
    call_for(context, component, is_reference ? "equals" : "compare", is_reference ? "({0}{0})Z" : "({0}{0})I");
    if (!walker.is_live()) return;
    ir::Value* is_equal = builder.eq(walker.peek().value, builder.i32(is_reference ? 1 : 0));
    walker.replace(2, builder.select(is_equal, walker.peek(1).value, builder.i32(0)));
  };
  walker.split(0, [&] {
    if (walker.peek().is(Slot::Kind::Null) || &context.class_of(walker.peek()) != walker.frame().method.owner) {
      return walker.replace(2, builder.i32(0));
    }
    fold_components(context, 2, 1, compare);
  });
}

}  // namespace landspout::frontend
