#include "frontend/kernel/allocation.h"

#include <fmt/format.h>

#include "frontend/kernel/arrays.h"
#include "frontend/kernel/boxes.h"
#include "frontend/kernel/exceptions.h"
#include "frontend/kernel/initialization.h"
#include "frontend/kernel/strings.h"

namespace landspout::frontend {
namespace {

using classfile::Opcode;
using Form = Lessons::ArrayForm;

constexpr int kMaxVirtualNumbers = 64;
constexpr int kMaxVirtualReferences = 256;

bool is_at_most(const ir::Value* length, int limit) { return length->is_constant() && length->bits <= limit; }

void fill_with_zeros(ir::Builder& builder, ir::Value* buffer, ir::Value* count) {
  ir::Value* zero = builder.constant(type_of(buffer->buffer.element), 0);
  builder.for_each(builder.i32(0), count, [&](ir::Value* index) { builder.store(buffer, index, zero); });
}

void list_rows(ir::Builder& builder, Referent& array) {
  array.buffer = builder.alloc(ir::Element::I32, ir::Space::Private, array.length);
  builder.for_each(builder.i32(0), array.length,
                   [&](ir::Value* row) { builder.store(array.buffer, row, builder.mul(row, array.stride)); });
  array.stride = nullptr;
}

/// All rows lie in one buffer.
Slot new_rectangular_array(Context& context, const Class& type, std::span<ir::Value* const> lengths) {
  ir::Builder& builder = context.builder;
  ir::Value* count = builder.i64(1);
  for (ir::Value* length : lengths) {
    count = builder.min(builder.mul(count, builder.convert(length, ir::Type::I64)), builder.i64(INT32_MAX));
  }
  count = lengths.size() == 1 ? lengths.front() : builder.convert(count, ir::Type::I32);
  ir::Value* buffer = builder.alloc(element_of(type.name.substr(lengths.size())), ir::Space::Private, count);
  Referent level{
      .kind = Referent::Kind::Buffer, .buffer = buffer, .stride = builder.i32(1), .made_at = context.walker.site()};
  for (size_t i = lengths.size(); i-- > 0;) {
    level.type = &context.find(type.name.substr(i));
    level.length = lengths[i];
    level.inner = context.add_referent(level);
    level.stride = builder.mul(level.stride, lengths[i]);
  }
  fill_with_zeros(builder, buffer, count);
  if (context.lessons.exchanged_rows.contains(level.made_at) && lengths.size() > 1)
    list_rows(builder, context.referents[level.inner]);
  return Slot::opaque(level.inner, builder.i32(0));
}

Slot new_reference_array(Context& context, const Class& type, std::span<ir::Value* const> lengths) {
  if (!is_at_most(lengths.front(), kMaxVirtualReferences)) {
    context.refuse("object-array",
                   fmt::format("an array of objects that a task makes needs a constant length of at most {}",
                               kMaxVirtualReferences),
                   "use one array of numbers for each field");
  }
  std::vector<Slot> elements(lengths.front()->bits, Slot::null());
  if (lengths.size() > 1) {
    for (Slot& row : elements) row = new_array(context, *type.component, lengths.subspan(1));
  }
  return context.walker.add_object(type, std::move(elements));
}

/// The node in `region` that is or holds `node`, or null.
const ir::Node* ancestor_in(const ir::Region* region, const ir::Node* node) {
  while (node != nullptr && node->parent() != region) node = node->owner();
  return node;
}

/// Moves the definition of `value` out of `outer`.
void hoist(ir::Value* value, ir::Node& outer, const ir::Node& alloc) {
  if (!outer.defines_inside(value)) return;
  if (value->node == nullptr || (value->node != &alloc && !ir::is_pure(value->node->op))) {
    throw ir::Unsupported(ir::Obstacle{"array-scope",
                                       "this array outlives the branch or loop that works out its length",
                                       "make it before that branch or loop", alloc.position});
  }
  for (ir::Value* operand : value->node->operands()) hoist(operand, outer, alloc);
  value->node->move_before(&outer);
}

}  // namespace

Slot new_instance(Context& context, const Class& type) {
  if (!require_initialized(context, type)) return {};
  if (type.name == "java/lang/StringBuilder") return new_string_builder(context, type);
  if (extends(type, kThrowable)) return new_exception(context, type, ir::Reason::Throw);
  if (is_box(type)) return context.new_object(type, kMadeWithNew);
  // One that the user makes may be shared by the iterations of a parallel loop.
  const bool is_atomic =
      type.name == "java/util/concurrent/atomic/AtomicInteger" || type.name == "java/util/concurrent/atomic/AtomicLong";
  if (!is_atomic || is_library(*context.walker.frame().method.owner)) return context.new_object(type);
  const std::string& descriptor = context.classes.field(type, "value").descriptor;
  const Slot counter = new_buffer(context, type, element_of(descriptor), ir::Space::Private, context.builder.i32(1));
  write_field(context, counter, "value", context.zero(descriptor));
  return counter;
}

Slot new_buffer(Context& context, const Class& type, ir::Element element, ir::Space space, ir::Value* length) {
  ir::Value* buffer = context.builder.alloc(element, space, length);
  const int id =
      context.add_referent({.kind = Referent::Kind::Buffer, .type = &type, .buffer = buffer, .length = length});
  return Slot::opaque(id, context.builder.i32(0));
}

Slot new_array(Context& context, const Class& type, std::span<ir::Value* const> lengths) {
  const std::string_view innermost = std::string_view(type.name).substr(lengths.size());
  if (element_of(innermost) == ir::Element::Ref) return new_reference_array(context, type, lengths);
  if (lengths.size() > 1 || !is_at_most(lengths.front(), kMaxVirtualNumbers)) {
    return new_rectangular_array(context, type, lengths);
  }
  const Site site = context.walker.site();
  if (context.lessons.arrays[site] != Form::Buffer) {
    return context.walker.add_object(type, std::vector<Slot>(lengths.front()->bits, context.zero(innermost)));
  }
  const Slot array = new_rectangular_array(context, type, lengths);
  context.referents[array.id].demoted = site;
  return array;
}

bool check_size(Context& context, ir::Value* length) {
  ir::Value* is_size = context.builder.le(context.builder.i32(0), length);
  return raise(context, {is_size, ir::Reason::Size, "java/lang/NegativeArraySizeException", "{}", {length}});
}

void ask_for_buffer(Context& context, const Slot& array) {
  Form& form = context.lessons.arrays[context.object(array).site];
  if (form != Form::Values) return;
  form = Form::Buffer;
  context.must_restart = true;
}

bool can_carry(Context& context, const Slot& reference, const ir::Node& loop) {
  const Referent& referent = context.referents[reference.id];
  if (referent.buffer == nullptr || !loop.defines_inside(referent.buffer)) return true;
  if (!referent.demoted) return false;
  context.lessons.arrays[*referent.demoted] = Form::Selections;
  context.must_restart = true;
  context.walker.refuse("", "", "");
}

void allocate(Context& context, const Step& step) {
  Walker& walker = context.walker;
  std::string name = step.opcode == Opcode::Newarray
                         ? std::string{'[', static_cast<char>(classfile::newarray_type(step.operand))}
                         : std::string(walker.pool().class_name(step.operand));
  if (step.opcode == Opcode::New) return walker.replace(0, new_instance(context, context.find(name)));
  if (step.opcode == Opcode::Anewarray) name = "[" + classfile::descriptor_of(name);
  ir::Values lengths;
  for (int depth = step.opcode == Opcode::Multianewarray ? step.extra : 1; depth-- > 0;) {
    lengths.push_back(walker.peek(depth).value);
    if (!check_size(context, lengths.back())) return;
  }
  walker.replace(lengths.size(), new_array(context, context.find(name), lengths));
}

void hoist_allocations(const Context& context, const ir::Region& body) {
  for (const Referent& array : context.referents) {
    if (array.buffer == nullptr || ancestor_in(&body, array.buffer->node) == nullptr) continue;
    for (ir::Value* value : {array.buffer, array.length, array.stride}) {
      if (value == nullptr || value->is_constant() || value->scope() == nullptr) continue;
      if (ancestor_in(&body, value->scope()->owner()) == nullptr) continue;
      for (const ir::Use& use : value->uses) {
        if (ancestor_in(&body, use.node) == nullptr) continue;
        while (ancestor_in(value->scope(), use.node) == nullptr)
          hoist(value, *value->scope()->owner(), *array.buffer->node);
      }
    }
  }
}

}  // namespace landspout::frontend
