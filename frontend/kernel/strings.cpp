#include "frontend/kernel/strings.h"

#include <algorithm>

#include "classfile/modified_utf8.h"
#include "frontend/kernel/allocation.h"
#include "frontend/kernel/arrays.h"
#include "frontend/kernel/boxes.h"
#include "frontend/kernel/calls.h"
#include "frontend/kernel/copies.h"
#include "frontend/kernel/exceptions.h"

namespace landspout::frontend {
namespace {

/// As many as a kernel's record of a failure holds.
constexpr size_t kMaxDetails = 6;

class Joiner {
 public:
  explicit Joiner(Context& context) : context_(context) {}

  void add_constant(std::string_view constant) {
    for (const char letter : constant) text_.pattern.append(letter == '{' || letter == '}' ? 2 : 1, letter);
  }

  /// `piece` is no Choice.
  void add(const Slot& piece, std::string_view descriptor) {
    if (piece.is(Slot::Kind::Value)) return add_number(piece.value, descriptor.front());
    if (piece.is(Slot::Kind::Null)) return add_constant("null");
    const Class& type = context_.class_of(piece);
    if (is_box(type)) {
      const DeclaredField& field = context_.classes.field(type, "value");
      return add(read_field(context_, piece, field), field.descriptor);
    }
    if (type.name != kString || !piece.is(Slot::Kind::Virtual)) return leave_out();
    const VirtualObject& string = context_.object(piece);
    if (details_.size() + string.fields.size() > kMaxDetails) return leave_out();
    text_.pattern += context_.texts[string.tag].pattern;
    text_.has_gaps |= context_.texts[string.tag].has_gaps;
    text_.detail_types += context_.texts[string.tag].detail_types;
    for (const Slot& detail : string.fields) details_.push_back(detail.value);
  }

  void leave_out() {
    if (!is_about_to_throw(context_)) {
      context_.walker.refuse("string-concat", "joining strings allocates, and a kernel cannot allocate objects",
                             "store the numbers or characters in an array, and make the string after execute()");
    }
    add_constant("...");
    text_.has_gaps = true;
  }

  Slot finish(bool is_literal = false) {
    text_.is_literal = is_literal;
    return new_string(context_, text_, details_);
  }

 private:
  void add_number(ir::Value* value, char type) {
    if (details_.size() == kMaxDetails) return leave_out();
    text_.pattern += type == 'C' ? "{c}" : type == 'Z' ? "{z}" : "{}";
    text_.detail_types += type;
    details_.push_back(value);
  }

  Context& context_;
  Text text_;
  ir::Values details_;
};

void value_of(Context& context, const Call& call) {
  Joiner joiner(context);
  joiner.add(call.argument(0), call.type.parameters.front());
  call.give(joiner.finish());
}

/// String.format, for an exception's message. A conversion with flags, or one that rounds, is left out.
void format(Context& context, const Call& call) {
  const std::optional<std::string> pattern = constant_text(context, call.argument(call.count - 2));
  const Slot values = call.argument(call.count - 1);
  if (!is_about_to_throw(context) || !pattern || !values.is(Slot::Kind::Virtual)) {
    context.refuse("string", "String.format makes a string, which a kernel cannot do",
                   "do it before or after execute(), and pass numbers in arrays");
  }
  const std::vector<Slot> pieces = context.object(values).fields;
  Joiner joiner(context);
  for (size_t at = 0, next = 0; at < pattern->size(); ++at) {
    if ((*pattern)[at] != '%') {
      joiner.add_constant(pattern->substr(at, 1));
      continue;
    }
    const size_t end = std::min(pattern->find_first_not_of("0123456789$<-#+ ,(.", at + 1), pattern->size());
    const std::string conversion = pattern->substr(at + 1, end - at);
    at = end;
    if (conversion == "%" || conversion == "n") {
      joiner.add_constant(conversion == "n" ? "\n" : "%");
    } else if ((conversion == "d" || conversion == "s") && next < pieces.size() &&
               !pieces[next].is(Slot::Kind::Choice)) {
      joiner.add(pieces[next++], "L");
    } else {
      next += conversion.find_first_of("$<") == std::string::npos ? 1 : 0;
      joiner.leave_out();
    }
  }
  call.give(joiner.finish());
}

/// Throwable.toString. javac calls it for the message of a MatchException.
void describe_throwable(Context& context, const Call& call) {
  Walker& walker = context.walker;
  const std::string name = classfile::dotted_name(context.class_of(call.argument(0)).name);
  call_virtual(context, kThrowable, "getLocalizedMessage", "()Ljava/lang/String;");
  if (!walker.is_live()) return;
  walker.split(0, [&] {
    Joiner joiner(context);
    joiner.add_constant(name);
    if (!walker.peek().is(Slot::Kind::Null)) {
      joiner.add_constant(": ");
      joiner.add(walker.peek(), "L");
    }
    walker.replace(1, joiner.finish());
  });
}

void append(Context& context, const Call& call) {
  const Slot builder = call.argument(0);
  if (!builder.is(Slot::Kind::Virtual)) return context.walker.inline_call(call.method);
  context.walker.push(context.object(builder).fields.front());
  context.walker.split(0, [&] {
    Joiner joiner(context);
    joiner.add(context.walker.pop(), "L");
    joiner.add(call.argument(1), call.type.parameters.front());
    const Slot joined = joiner.finish();
    fields_to_write(context, builder).front() = joined;
    call.give(call.type.result == "V" ? Slot() : builder);
  });
}

void finish_builder(Context& context, const Call& call) {
  if (!call.argument(0).is(Slot::Kind::Virtual)) return context.walker.inline_call(call.method);
  call.give(context.object(call.argument(0)).fields.front());
}

void initialize_throwable(Context& context, const Call& call) {
  Walker& walker = context.walker;
  const Class& throwable = context.find(kThrowable);
  const std::vector<std::string_view>& parameters = call.type.parameters;
  for (size_t i = 0; i < std::min<size_t>(parameters.size(), 2); ++i) {
    const char* field = parameters[i] == "Ljava/lang/String;" ? "detailMessage" : "cause";
    write_field(context, call.argument(0), context.classes.field(throwable, field), call.argument(i + 1));
  }
  const bool has_only_cause = parameters.size() == 1 && parameters.front() != "Ljava/lang/String;";
  if (has_only_cause && !call.argument(1).is(Slot::Kind::Null)) {
    call_virtual(context, kThrowable, "toString", "()Ljava/lang/String;");
    if (!walker.is_live()) return;
    write_field(context, walker.peek(1), context.classes.field(throwable, "detailMessage"), walker.peek());
  }
  call.give({});
}

void set_cause(Context& context, const Call& call) {
  write_field(context, call.argument(0), context.classes.field(*call.method.owner, "cause"), call.argument(1));
  call.give(call.argument(0));
}

/// `length` and `charAt` of a constant.
void read_constant(Context& context, const Call& call) {
  const std::optional<std::string> constant = constant_text(context, call.argument(0));
  if (!constant) return context.walker.inline_call(call.method);
  ir::Builder& builder = context.builder;
  const std::u16string letters = classfile::decode_modified_utf8(*constant);
  ir::Value* length = builder.i32(std::ssize(letters));
  if (call.count == 1) return call.give(Slot::of(length));
  ir::Value* index = call.value(1);
  if (!check_index(context, index, length, "java/lang/StringIndexOutOfBoundsException")) return;
  ir::Value* letter = builder.i32(letters.front());
  for (size_t i = 1; i < letters.size(); ++i) {
    letter = builder.select(builder.eq(index, builder.i32(i)), builder.i32(letters[i]), letter);
  }
  call.give(Slot::of(letter));
}

/// The JDK makes the array in one branch for each encoding, where it would not outlive the branch.
void to_char_array(Context& context, const Call& call) {
  Walker& walker = context.walker;
  walker.push(call.argument(0));
  call_virtual(context, kString, "length", "()I");
  if (!walker.is_live()) return;
  ir::Value* length = walker.pop().value;
  const Slot string = walker.pop();
  const Slot letters = new_array(context, context.find("[C"), {&length, 1});
  const Slot zero = Slot::of(context.builder.i32(0));
  for (const Slot& slot : {letters, string, zero, Slot::of(length), letters, zero}) walker.push(slot);
  call_virtual(context, kString, "getChars", "(II[CI)V");
}

}  // namespace

Slot new_string(Context& context, const Text& text, const ir::Values& details) {
  std::vector<Slot> fields;
  for (ir::Value* detail : details) fields.push_back(Slot::of(detail));
  return context.walker.add_object(context.find(kString), std::move(fields), context.texts.add(text, text));
}

Slot new_constant_string(Context& context, std::string_view constant) {
  Joiner joiner(context);
  joiner.add_constant(constant);
  return joiner.finish(true);
}

std::optional<std::string> constant_text(Context& context, const Slot& string) {
  if (!string.is(Slot::Kind::Virtual) || !context.object(string).fields.empty()) return std::nullopt;
  const auto& [pattern, detail_types, has_gaps, is_literal] = context.texts[context.object(string).tag];
  if (has_gaps) return std::nullopt;
  std::string text;
  for (size_t i = 0; i < pattern.size(); i += pattern[i] == '{' || pattern[i] == '}' ? 2 : 1) text += pattern[i];
  return text;
}

Slot new_string_builder(Context& context, const Class& type) {
  return context.walker.add_object(type, {new_string(context, {})});
}

void concatenate(Context& context, const classfile::DynamicRef& site, const classfile::BootstrapMethod& bootstrap) {
  constexpr char kArgument = 1;
  constexpr char kConstant = 2;
  Walker& walker = context.walker;
  const std::vector<std::string_view> types = classfile::parse_method_descriptor(site.descriptor).parameters;
  const std::string recipe = bootstrap.arguments.empty()
                                 ? std::string(types.size(), kArgument)
                                 : std::string(walker.pool().string_value(bootstrap.arguments[0]));
  split_arguments(walker, types.size(), [&] {
    Joiner joiner(context);
    size_t arguments = 0;
    size_t constants = 0;
    for (const char letter : recipe) {
      if (letter == kArgument) {
        joiner.add(walker.peek(types.size() - 1 - arguments), types.at(arguments));
        ++arguments;
      } else if (letter == kConstant) {
        joiner.add_constant(walker.pool().string_value(bootstrap.arguments.at(++constants)));
      } else {
        joiner.add_constant({&letter, 1});
      }
    }
    walker.replace(types.size(), joiner.finish());
  });
}

void add_string_intrinsics(Intrinsics& table) {
  for (const std::string piece : {"I", "J", "F", "D", "C", "Z", "Ljava/lang/Object;", "Ljava/lang/String;"}) {
    table["java/lang/String.valueOf(" + piece + ")"] = value_of;
    table["java/lang/StringBuilder.append(" + piece + ")"] = append;
  }
  table["java/lang/StringBuilder.<init>(Ljava/lang/String;)"] = append;
  table["java/lang/StringBuilder.<init>()"] = table["java/lang/StringBuilder.<init>(I)"] = do_nothing;
  table["java/lang/StringBuilder.toString"] = finish_builder;
  table["java/lang/String.length"] = table["java/lang/String.charAt"] = read_constant;
  table["java/lang/String.format"] = table["java/lang/String.formatted"] = format;
  table["java/lang/String.toCharArray"] = to_char_array;
  table["java/lang/Throwable.toString"] = describe_throwable;
  table["java/lang/Throwable.initCause"] = set_cause;
  // Error's own constructors only add a flight-recorder event.
  table["java/lang/Throwable.<init>"] = table["java/lang/Error.<init>"] = initialize_throwable;
}

}  // namespace landspout::frontend
