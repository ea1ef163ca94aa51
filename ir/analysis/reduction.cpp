#include "ir/analysis/reduction.h"

#include <algorithm>
#include <unordered_set>

#include "ir/walk.h"

namespace landspout::ir {
namespace {

/// Follows the accumulator forwards to all its versions, then checks that each is made from versions alone.
class Chain {
 public:
  Chain(const Value* start, Use end, bool may_reassociate)
      : start_(start), end_(end), may_reassociate_(may_reassociate) {}

  std::optional<Op> find() {
    add(start_);
    for (size_t next = 0; next < order_.size(); ++next) {
      if (!std::ranges::all_of(order_[next]->uses, [&](Use use) { return follow(use); })) return std::nullopt;
    }
    const bool is_closed =
        has(end_.node->operand(end_.operand)) &&
        std::ranges::all_of(order_, [&](const Value* version) { return has_proper_sources(version); });
    const bool is_exact = !is_float(start_->type) || combiner_ == Op::Min || combiner_ == Op::Max;
    return is_closed && (is_exact || may_reassociate_) ? combiner_ : std::nullopt;
  }

 private:
  bool has(const Value* value) const { return versions_.contains(value); }

  bool add(const Value* value) {
    if (versions_.insert(value).second) order_.push_back(value);
    return true;
  }

  bool accumulate(const Node* node, Op combiner) {
    if (combiner_.value_or(combiner) != combiner) return false;
    combiner_ = combiner;
    return add(node->result());
  }

  bool follow(Use use) {
    const Node* user = use.node;
    if (user == end_.node && use.operand == end_.operand) return true;
    if (is_combiner(user->op)) return accumulate(user, user->op);
    switch (user->op) {
      case Op::Sub: return use.operand == 0 && accumulate(user, Op::Add);
      case Op::Fma: return use.operand == 2 && accumulate(user, Op::Add);
      case Op::Select: return use.operand != 0 && add(user->result());
      case Op::Convert:
        return is_float(user->operand(0)->type) && is_float(user->result()->type) && may_reassociate_ &&
               add(user->result());
      case Op::Break: return !user->target->contains(end_.node) && add(user->target->result(use.operand));
      case Op::Loop: return add(user->region().argument(use.operand));
      case Op::For: return use.operand >= ForLoop::kFirstInitial && enter(user, use.operand - ForLoop::kFirstInitial);
      case Op::Yield: break;
      default: return false;
    }
    const Node* owner = user->owner();
    if (owner->contains(end_.node)) return false;
    if (owner->op == Op::For) return enter(owner, use.operand);
    return add(owner->op == Op::Loop ? owner->region().argument(use.operand) : owner->result(use.operand));
  }

  bool enter(const Node* inner, int carried) {
    return add(inner->region().argument(1 + carried)) && add(inner->result(carried));
  }

  bool has_proper_sources(const Value* version) const {
    if (version == start_) return true;
    if (const Region* body = version->region) {
      const bool is_for = body->owner()->op == Op::For;
      const int position = version->index - (is_for ? 1 : 0);
      return has(body->owner()->operand(position + (is_for ? ForLoop::kFirstInitial : 0))) &&
             (body->last()->op != Op::Yield || has(body->last()->operand(position)));
    }
    const Node& node = *version->node;
    if (!node.regions().empty()) {
      return std::ranges::all_of(exits_of(node), [&](const Node* exit) { return has(exit->operand(version->index)); });
    }
    return std::ranges::count_if(node.operands(), [&](const Value* operand) { return has(operand); }) ==
           (node.op == Op::Select ? 2 : 1);
  }

  const Value* start_;
  Use end_;
  bool may_reassociate_;
  std::optional<Op> combiner_;
  std::unordered_set<const Value*> versions_;
  std::vector<const Value*> order_;
};

}  // namespace

std::optional<Op> find_combiner(ForLoop loop, size_t carried, bool may_reassociate) {
  return find_combiner(loop.carried(carried), {loop.body().last(), static_cast<int>(carried)}, may_reassociate);
}

std::optional<Op> find_combiner(const Value* start, Use end, bool may_reassociate) {
  return Chain(start, end, may_reassociate).find();
}

}  // namespace landspout::ir
