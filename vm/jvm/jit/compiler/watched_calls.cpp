// Under `--offload-calls`, a sequential stream or a tiny loop should cost no more than it does without.
#include <algorithm>

#include "vm/jvm/jit/compiler/translator.h"
#include "vm/jvm/offload/watch.h"

namespace landspout::jvm::jit {

Value* Translator::stays_on_host(const Call& call) {
  const Watch* watch = Watch::of(*call.target);
  if (!watch) return builder_.boolean(true);
  if (!may_guess(Topic::Branch)) return nullptr;
  if (watch->is_stream) {
    const Class& stream = *call.target->owner;
    const Item source = read_field(call.arguments[0], field_named(stream, "sourceStage"));
    return builder_.eq(read_field(source, field_named(stream, "parallel")).value, builder_.i32(0));
  }
  const int32_t limit = watch->short_below;
  const std::vector<std::string_view> types = classfile::parse_method_descriptor(call.target->descriptor).parameters;
  const auto hides_size = [](std::string_view type) { return type.size() > 2; };
  if (limit == 0 || !call.target->is_static() || std::ranges::any_of(types, hides_size)) return nullptr;
  Value* is_short = builder_.boolean(true);
  for (size_t i = 0; i < types.size(); ++i) {
    const Item& argument = call.arguments[i];
    const bool is_array = types[i][0] == '[';
    if (is_array ? argument.is(Item::Kind::Virtual) : types[i] != "I" && types[i] != "J") continue;
    Value* size = value_of(argument);
    if (is_array && !guard(builder_.negate(graph_.is_null(size)), ir::Reason::Null, guess_about(Topic::Branch)))
      return nullptr;
    if (is_array) size = graph_.length_of(size);
    is_short = builder_.op(Op::And, {is_short, builder_.lt(size, builder_.constant(size->type, limit))});
  }
  return is_short;
}

}  // namespace landspout::jvm::jit
