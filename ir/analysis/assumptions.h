#pragma once
#include <span>
#include <vector>

#include "ir/analysis/interval.h"

namespace landspout::ir {

/// What a specialized program takes for granted about its scalar arguments: the one test before launch.
///
/// It is a list of interval expressions over the parameters, and of the questions that passes asked about them, each
/// with its answer. A program serves exactly those arguments that give the same answers.
class Assumptions {
 public:
  using TermId = int;

  struct Term {
    enum class Kind : uint8_t {
      Fixed,      ///< `fixed`.
      Parameter,  ///< The argument numbered `fixed.low`.
      Operation,  ///< `op` on the inputs.
      Between,    ///< From the least of input 0 to the greatest of input 1, less `fixed.low`.
      Either,     ///< Input 0 or input 1.
      AtMost,     ///< Input 0, where it is known not to exceed input 1 less `fixed.low`.
      AtLeast,    ///< Input 0, where it is known to reach input 1 plus `fixed.low`.
      Exact,      ///< 1 if `op` on the inputs cannot overflow.
      LastIndex,  ///< The index of a For whose low, high and step are the inputs.
    };
    Kind kind = Kind::Fixed;
    Op op = Op::Add;
    Type type = Type::I32;
    std::array<TermId, 3> inputs = {-1, -1, -1};
    Interval fixed;
    auto operator<=>(const Term&) const = default;
  };

  /// Whether the term lies within the limits, and the answer that was given.
  struct Question {
    TermId term = 0;
    Interval limits;
    bool answer = false;
    auto operator<=>(const Question&) const = default;
  };

  /// One entry for each parameter of the sketch; those of buffers are ignored.
  bool hold_for(std::span<const Bits> arguments) const;

 private:
  friend class Speculation;
  Interval evaluate(const Term& term, std::span<const Interval> earlier, std::span<const Bits> arguments) const;

  std::vector<Term> terms_;
  std::vector<Question> questions_;
};

}  // namespace landspout::ir
