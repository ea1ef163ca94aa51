#include "ir/passes/scalar/remove_recursion.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <unordered_map>
#include <utility>

#include "ir/clone.h"
#include "ir/edit.h"
#include "ir/error.h"
#include "ir/walk.h"

namespace landspout::ir {
namespace {

// A GPU reserves a stack for each of its many threads.
constexpr int kGpuDepth = 256;
constexpr int kCpuDepth = 2048;
constexpr size_t kMostInlinedNodes = 200;

/// Whether the function returns `values` right after `node`.
bool returns_next(const Node& node, const Values& values) {
  const Node& next = *node.next();
  if (next.operands() != values) return false;
  const Node* left = next.op == Op::Yield ? next.owner() : next.target;
  if (left == nullptr) return next.op == Op::Return;
  return (next.op == Op::Break || !is_loop(left->op)) && returns_next(*left, left->results());
}

bool is_tail_call(const Node& call) { return returns_next(call, call.results()); }

/// What is known of the callees of one call before any code is made.
struct Callees {
  /// For each of their parameters, the value outside that it always equals, or null.
  std::unordered_map<const Value*, Value*> fixed;
  bool needs_stack = false;

  Callees(const Module& module, const Node& root) {
    for (std::vector<const Node*> pending = {&root}; !pending.empty();) {
      const Node& call = *pending.back();
      pending.pop_back();
      needs_stack |= &call != &root && !is_tail_call(call);
      const Function& callee = *module.find(call.attributes.symbol);
      bool has_changed = reached_.insert(&callee).second;
      for (Value* parameter : callee.parameters()) {
        Value* argument = call.operand(parameter->index);
        has_changed |= meet(parameter, &call == &root ? argument : outer_value(argument));
      }
      if (has_changed) std::ranges::copy(collect(callee.body(), Op::Call), std::back_inserter(pending));
    }
  }

  Value* outer_value(const Value* value) const {
    const auto found = fixed.find(value);
    return found != fixed.end() ? found->second : nullptr;
  }

 private:
  bool meet(const Value* parameter, Value* argument) {
    const auto [entry, is_new] = fixed.emplace(parameter, argument);
    return is_new || (entry->second != argument && std::exchange(entry->second, nullptr) != nullptr);
  }

  std::set<const Function*> reached_;
};

/// Where a frame keeps things: one buffer for each element type, with a cell for each value.
class Frames {
 public:
  /// A value, or with a null one the result of that index, or at -1 the piece to return to.
  using Key = std::tuple<const Value*, int, Element>;
  static Key key_of(const Value* value) { return {value, 0, element_of(value->type)}; }
  static Key result_key(const Value* value, size_t i) {
    return {nullptr, static_cast<int>(i), element_of(value->type)};
  }
  static constexpr Key kReturnAddress = {nullptr, -1, Element::I32};

  int depth() const { return depth_; }

  void allocate(Builder& builder, int depth) {
    depth_ = depth;
    for (auto& [element, stack] : stacks_)
      stack.buffer = builder.alloc(element, Space::Private, builder.i32(depth * stack.cells));
  }

  Value* load(Builder& builder, Value* depth, const Key& key, Type type) {
    Stack& stack = stacks_[std::get<Element>(key)];
    if (cells_.emplace(key, stack.cells).second) ++stack.cells;
    if (stack.buffer == nullptr) return builder.node(Op::Load, {}, {type})->result();
    Value* cell = builder.load(stack.buffer, index(builder, depth, key));
    return type == Type::Bool ? builder.op(Op::Ne, {cell, builder.i32(0)}) : cell;
  }

  /// Does nothing unless some piece loads it.
  void store(Builder& builder, Value* depth, const Key& key, Value* value) {
    if (!cells_.contains(key)) return;
    const Element element = std::get<Element>(key);
    Value* buffer = stacks_[element].buffer;
    if (buffer != nullptr) builder.store(buffer, index(builder, depth, key), builder.convert(value, type_of(element)));
  }

 private:
  struct Stack {
    int cells = 0;
    Value* buffer = nullptr;
  };

  Value* index(Builder& builder, Value* depth, const Key& key) {
    return builder.add(builder.mul(depth, stacks_[std::get<Element>(key)].cells), cells_.at(key));
  }

  int depth_ = 0;
  std::map<Element, Stack> stacks_;
  std::map<Key, int> cells_;
};

/// Builds the loop for one call. It is built twice: the first time only shows which values the frames must hold.
class Dispatcher {
 public:
  Dispatcher(const Module& module, const Callees& callees, Frames& frames, Node& root, int spare_nodes)
      : module_(module), callees_(callees), frames_(frames), root_(root), builder_(&root), spare_nodes_(spare_nodes) {}

  Node* build() {
    Node* whole = builder_.node(Op::Block);
    builder_.move_to_end(whole->add_region());
    depth_ = builder_.i32(0);
    frames_.store(builder_, depth_, Frames::kReturnAddress, piece_for(&root_, true));
    const Region& callee = module_.find(root_.attributes.symbol)->body();
    assign(callee.arguments(), root_.operands(), depth_);
    Node* loop = builder_.node(Op::Loop, {piece_for(callee.first(), false), depth_});
    builder_.node(Op::Unreachable);
    Region& body = loop->add_region();
    Value* current = body.add_argument(Type::I32);
    Value* depth = body.add_argument(Type::I32);
    if (callees_.needs_stack) depth_ = depth;
    step_ = Builder(body).node(Op::Block, {}, {Type::I32, Type::I32});
    Builder(body).yield(step_->results());
    builder_.move_to_end(step_->add_region());
    for (piece_ = 0; piece_ < pieces_.size(); ++piece_) {
      builder_.if_then(builder_.eq(current, builder_.i32(piece_)), [&] { build_piece(pieces_[piece_], whole); });
    }
    builder_.node(Op::Unreachable);
    for (const Value* result : root_.results()) whole->add_result(result->type);
    return whole;
  }

 private:
  /// Starts at `node`, or with `is_return` after it, where a call comes back.
  struct Piece {
    const Node* node;
    bool is_return;
    bool operator==(const Piece&) const = default;
  };
  struct Copy {
    size_t piece;
    Value* value;
  };

  Value* piece_for(const Node* node, bool is_return) {
    const Piece piece{node, is_return};
    const auto index = std::ranges::find(pieces_, piece) - pieces_.begin();
    if (index == std::ssize(pieces_)) pieces_.push_back(piece);
    return builder_.i32(index);
  }

  void build_piece(Piece piece, Node* whole) {
    if (!piece.is_return) return translate(piece.node);
    Value* callee_depth = callees_.needs_stack ? builder_.add(depth_, 1) : depth_;
    Values results;
    for (const Value* result : piece.node->results()) {
      results.push_back(frames_.load(builder_, callee_depth, Frames::result_key(result, results.size()), result->type));
    }
    if (piece.node == &root_) {
      builder_.break_to(whole, results);
    } else {
      define(piece.node->results(), results);
      translate(piece.node->next());
    }
  }

  Value* read(const Value* value) {
    if (value->is_constant()) return builder_.constant(value->type, value->bits);
    if (Value* outer = callees_.outer_value(value)) return outer;
    const auto copy = copies_.find(value);
    if (copy != copies_.end() && copy->second.piece == piece_) return copy->second.value;
    if (value->type == Type::Buffer) {
      throw Unsupported(Obstacle{"recursion", "a recursive method keeps an array of its own across a call",
                                 "make the array before the first call, and pass it", root_.position});
    }
    return frames_.load(builder_, depth_, Frames::key_of(value), value->type);
  }

  Values read(const Values& values) {
    Values copies;
    for (const Value* value : values) copies.push_back(read(value));
    return copies;
  }

  void assign(const Values& originals, const Values& values, Value* depth) {
    for (size_t i = 0; i < originals.size(); ++i)
      frames_.store(builder_, depth, Frames::key_of(originals[i]), values[i]);
  }

  void define(const Values& originals, const Values& values) {
    for (size_t i = 0; i < originals.size(); ++i) copies_[originals[i]] = {piece_, values[i]};
    assign(originals, values, depth_);
  }

  void go_to(const Node* node, const Values& originals, const Values& values, Value* depth) {
    assign(originals, values, depth);
    builder_.break_to(step_, {piece_for(node, false), depth});
  }

  void translate(const Node* node) {
    for (; !is_terminator(node->op) && node->op != Op::Call && !contains(*node, Op::Call) && !escapes(*node);
         node = node->next()) {
      spare_nodes_ -= 1 + size_of(*node);
      Cloner cloner;
      for (const Values& used : {node->operands(), captures_of(*node)}) cloner.map(used, read(used));
      define(node->results(), cloner.clone(builder_, *node)->results());
    }
    --spare_nodes_;
    builder_.position = node->position;
    const Values operands = read(node->operands());
    switch (node->op) {
      case Op::Call: return call(*node, operands);
      case Op::Block: return translate(node->region().first());
      case Op::If: return branch(*node, operands.front());
      case Op::Loop: return go_to(node->region().first(), node->region().arguments(), operands, depth_);
      case Op::Break: return leave(*node->target, operands);
      case Op::Return: return return_to_caller(operands);
      case Op::Unreachable: builder_.node(Op::Unreachable); return;
      default: break;
    }
    require(node->op == Op::Yield, "a counted loop in a recursive function holds a call or an exit");
    if (node->owner()->op != Op::Loop) return leave(*node->owner(), operands);
    go_to(node->parent()->first(), node->parent()->arguments(), operands, depth_);
  }

  void branch(const Node& node, Value* condition) {
    const auto side = [&](size_t i) { return [&, i] { return translate(node.region(i).first()), Values{}; }; };
    builder_.if_else(condition, side(0), side(1));
    builder_.node(Op::Unreachable);
  }

  void leave(const Node& left, const Values& results) {
    if (exits_of(left).size() > 1 && spare_nodes_ <= 0) return go_to(left.next(), left.results(), results, depth_);
    define(left.results(), results);
    translate(left.next());
  }

  void call(const Node& node, const Values& arguments) {
    const Region& callee = module_.find(node.attributes.symbol)->body();
    Value* depth = depth_;
    if (!is_tail_call(node)) {
      depth = builder_.add(depth_, 1);
      builder_.guard(builder_.lt(depth, builder_.i32(frames_.depth())), Reason::Limit, "java.lang.StackOverflowError",
                     fmt::format("a kernel's recursion may be at most {} calls deep", frames_.depth()));
      frames_.store(builder_, depth, Frames::kReturnAddress, piece_for(&node, true));
    }
    go_to(callee.first(), callee.arguments(), arguments, depth);
  }

  void return_to_caller(const Values& results) {
    for (size_t i = 0; i < results.size(); ++i)
      frames_.store(builder_, depth_, Frames::result_key(results[i], i), results[i]);
    builder_.break_to(step_,
                      {frames_.load(builder_, depth_, Frames::kReturnAddress, Type::I32), builder_.add(depth_, -1)});
  }

  const Module& module_;
  const Callees& callees_;
  Frames& frames_;
  Node& root_;
  Builder builder_;
  int spare_nodes_;  // While there are any, code that several paths reach is copied into each, which saves a dispatch.
  Node* step_ = nullptr;  // Gives the next piece and the depth of its frame.
  Value* depth_ = nullptr;
  std::vector<Piece> pieces_;
  size_t piece_ = 0;
  std::unordered_map<const Value*, Copy> copies_;
};

void inline_call(Node* call, const Function& callee) {
  Builder builder(call);
  Node* block = builder.node(Op::Block);
  for (const Value* result : call->results()) block->add_result(result->type);
  Cloner cloner;
  cloner.map(callee.parameters(), call->operands());
  builder.fill(block->add_region(), [&] { return cloner.clone_body(builder, callee.body()); });
  for (Node* exit : collect(*block, Op::Return)) {
    Builder(exit).break_to(block, exit->operands());
    exit->erase();
  }
  call->replace_with(block->results());
}

/// Most calls of a branching recursion end at once. Gives each the first test of its callee, so that those need no
/// frame.
void inline_once(Function& function) {
  const std::vector<Node*> calls = collect(function.body(), Op::Call);
  const auto is_own = [&](const Node* call) {
    return call->attributes.symbol == function.name && !is_tail_call(*call);
  };
  const size_t size = collect_if(function.body(), [](const Node*) { return true; }).size();
  if (calls.size() < 2 || calls.size() * size > kMostInlinedNodes || contains(function.body(), Op::Alloc)) return;
  Module original;
  const Function& callee = clone_into(original, function);
  for (Node* call : calls) {
    if (is_own(call)) inline_call(call, callee);
  }
}

}  // namespace

bool remove_recursion(Function& function, PassContext& context) {
  Module& module = context.program.module;
  const std::vector<Node*> calls = collect(function.body(), Op::Call);
  const int depth = context.device.has_work_groups ? kGpuDepth : kCpuDepth;
  // Work-items of a warp take turns on different code, so on a GPU there should be little of it.
  const int spare_nodes = context.device.has_work_groups ? 0 : 2 * kMostInlinedNodes;
  for (size_t i = 1; i < module.functions.size() && !context.device.has_work_groups; ++i)
    inline_once(*module.functions[i]);
  for (Node* call : calls) {
    const Callees callees(module, *call);
    Frames frames;
    Dispatcher(module, callees, frames, *call, spare_nodes).build()->erase();
    Builder builder(call);
    frames.allocate(builder, callees.needs_stack ? depth : 1);
    context.applied(call, callees.needs_stack ? "recursion runs on a stack of its own" : "tail calls became a loop");
    call->replace_with(Dispatcher(module, callees, frames, *call, spare_nodes).build()->results());
  }
  module.functions.resize(1);
  return !calls.empty();
}

}  // namespace landspout::ir
