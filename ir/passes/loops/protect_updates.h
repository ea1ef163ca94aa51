#pragma once
#include "ir/analysis/update.h"
#include "ir/passes/pass.h"

namespace landspout::ir {

/// Why a loop keeps Java's order, in the user's terms.
struct Objection {
  const Node* at;
  std::string reason;
};

/// "'name'", or "an array".
std::string array_name(const Node& access);

/// Chooses, for each update whose element other iterations of a `@Parallel` loop may write, how it stays whole.
class UpdateProtection {
 public:
  /// `contended` are the stores that may meet another iteration's access.
  UpdateProtection(LoopNest& nest, const std::unordered_set<const Node*>& contended, PassContext& context);

  /// Brings the updates towards one load and one store each. If it returns true, all must be analyzed anew.
  bool normalize();
  /// Chooses. There may be an update that only Java's order keeps whole.
  std::optional<Objection> plan();
  /// Whether both accesses belong to updates that may happen in any order, although they are known to meet.
  bool commute(const Node* a, const Node* b) const;
  bool protects(const Node* access) const { return plans_.contains(access); }
  void apply();

 private:
  enum class Method : uint8_t { Atomic, SwapOrAdd, Retry };
  struct Plan {
    const Update* update;
    Method method;
    std::optional<AtomicForm> form;
  };

  std::optional<Objection> plan(const Update& update);
  std::optional<Objection> plan_retry(const Update& update, const Influence& old);
  std::optional<Objection> check_probing() const;
  bool is_scattered(const Node* store) const;
  bool is_exchange(const Update& update) const;
  bool takes_from(const Update& taker, const Update& giver) const;
  bool is_butterfly(const Update& update) const;
  bool only_marks(const Update& update, const Influence& old) const;
  const Node* companion_of(const Update& update, const Influence& old) const;
  bool is_crowded(const Update& update, int64_t if_conditional) const;
  void adopt(const Plan& plan);

  LoopNest& nest_;
  const std::unordered_set<const Node*>& contended_;
  PassContext& context_;
  Updates updates_;
  Influence data_;
  std::unordered_map<const Node*, Plan> plans_;  // By load and by store.
};

}  // namespace landspout::ir
