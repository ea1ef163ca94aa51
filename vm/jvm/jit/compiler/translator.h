// The walker's policy for the Java heap. Whatever is rare, unresolved or failing becomes a side exit.
//
// A new object starts as virtual. If one turns out to escape, its site is noted and the method is translated again.
#pragma once

#include <set>
#include <unordered_set>

#include "frontend/bytecode/walker.h"
#include "vm/jvm/jit/compiler/graph.h"

namespace landspout::jvm::jit {

using Item = frontend::Slot;
using frontend::Step;

/// What lasts from one translation of a method to the next.
struct Context {
  const Runtime& runtime;
  Code& code;
  frontend::MethodPlans plans;
  std::set<frontend::Site> escaping;
  bool replaces_objects = true;
  std::vector<StateLayout> layouts;  // By the number of each FrameState.
};

/// An invoke instruction, with method handles seen through. Its operands are still on the stack.
struct Call {
  Method* target = nullptr;
  std::vector<Item> arguments;
  size_t operand_count = 0;
  const CallSite* site = nullptr;

  Value* number(size_t argument) const { return arguments[argument].value; }
};

class Translator : public frontend::Policy {
 public:
  /// The function takes the Thread and the argument slots, and gives the result's slot.
  Translator(Context& context, ir::Function& function);

  /// Returns false if it found more objects that escape; the function is then useless.
  bool run();

 private:
  friend class Intrinsics;
  struct WalkerClass : frontend::Class {
    jvm::Class* klass = nullptr;
    std::vector<const Field*> fields;  // Those of an instance, in the order of a virtual object's.
  };
  /// Several guesses can be made at one instruction.
  enum class Topic : uint8_t { Resolved, Branch, Receiver, Loop, Arena, AutomaticArena, NoException };

  // translator.cpp: frames, branches and exits.
  void enter(frontend::Frame& frame) override;
  void leave() override;
  void enter_loop() override;
  void follow_edge(const Step& target) override;
  void check(const frontend::Check& check) override;
  void use_monitor(const Step& step) override;
  std::vector<Item> load_locals();
  void enter_monitor(Value* object);
  void enter_scoped_access(const frontend::Frame& frame);
  ir::Node* fence(int64_t position);
  frontend::Method walker_method(Method& method);
  Method& method_of(const frontend::Frame& frame) const { return *methods_.at(frame.method.info); }
  Method& method() { return method_of(walker_.frame()); }
  Guess guess_about(Topic topic);
  static Guess guess_from(uint64_t place, uint64_t detail);
  bool may_guess(Topic topic) { return !runtime_.was_wrong(guess_about(topic)); }
  /// Returns whether the path goes on.
  bool guard(Value* condition, ir::Reason reason, Guess guess = kNoGuess);
  void leave_for_interpreter(Guess guess);
  void leave_unresolved() { leave_for_interpreter(guess_about(Topic::Resolved)); }

  // frame_states.cpp
  class StateBuilder;
  Value* frame_state();
  const InlinedPosition* position();
  /// The same, as the `number` of a node that shows it to the stack walker.
  int64_t shown_position();

  // handlers.cpp
  void throw_exception() override;
  /// Whether an exception here has a handler to run or a monitor to release, before it leaves the compiled code.
  bool must_unwind() const;
  Place pending_exception() const;
  /// The last operand of a call, or null if an exception there only has to be passed on.
  Value* state_for_call();
  void catch_after_call(const Value* state);
  /// Ends the path. The exception is pending, or else about to be thrown from the top of the stack.
  void go_to_handler(const Item& exception);

  // objects.cpp
  void allocate(const Step& step) override;
  void test_type(const Step& step) override;
  Value* is_null(const Item& reference) override;
  void compare_references() override;
  const WalkerClass& walker_class(Class& klass);
  const WalkerClass& class_of_virtual(const Item& object) const;
  bool may_be_virtual() { return context_.replaces_objects && !context_.escaping.contains(walker_.site()); }
  Item new_instance(Class& klass);
  Item new_array(Class& array_class, Value* length);
  Value* new_object(Class& klass, const ir::Values& length);
  Value* new_multi_array(Class& array_class, std::span<Value* const> lengths);
  /// Makes a virtual object escape.
  Value* value_of(const Item& item);
  Class* exact_class(const Item& reference) const;
  Value* class_of(const Item& reference);
  bool check_not_null(const Item& reference);

  // fields.cpp
  void load_constant(const Step& step) override;
  void access_field(const Step& step) override;
  void access_array(const Step& step) override;
  Item read_field(const Item& holder, const Field& field);
  void write_field(const Item& holder, const Field& field, const Item& value);
  Value* fold_field(Object* holder, const Field& field);
  Value* guess_target(Object* call_site, const Field& field, Value* loaded);
  Value* fold_element(Value* array, Value* index);
  Item narrowed(const Item& value, BasicType type);
  void access_virtual_array(bool is_store, BasicType type);
  bool check_array_store(const Item& array, const Item& element);

  // calls.cpp
  void invoke(const Step& step) override;
  void call_directly(Call call);
  void call_through_handle(Call call);
  void call_virtually(const Call& call);
  bool call_by_profile(const Call& call);
  Value* linked_method(const Call& call);
  void call_by_table(const Call& call);
  void call_as(const Call& call, Class& receiver);
  bool should_inline(const Call& call);
  void inline_call(const Call& call);
  void emit_call(const Call& call, Value* callee);
  double frequency_of(const CallSite& site);

  // watched_calls.cpp
  /// When the call may be inlined, or null if never. The path may end.
  Value* stays_on_host(const Call& call);

  Context& context_;
  const Runtime& runtime_;
  Value* thread_;
  Value* args_;
  frontend::Walker walker_;
  ir::Builder& builder_;
  Graph graph_;
  bool found_escapes_ = false;
  std::unordered_map<const classfile::Method*, Method*> methods_;
  std::unordered_map<const Class*, WalkerClass> classes_;
  std::unordered_map<frontend::Site, const InlinedPosition*> positions_;
  std::unordered_map<frontend::Site, double> frequencies_;  // Of inlined calls, for each call of the whole.
  std::unordered_set<frontend::Site> shown_accesses_;       // Inlined scoped methods that a stack walker may see.
  std::unordered_set<const Object*> stable_arrays_;
};

}  // namespace landspout::jvm::jit
