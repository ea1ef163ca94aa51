// Specializing: from a sketch, a device's traits and the arguments to kernels and the host code that launches them.
#pragma once
#include <functional>
#include <memory>
#include <optional>

#include "ir/analysis/assumptions.h"
#include "ir/device_traits.h"
#include "ir/graph.h"

namespace landspout::ir {

constexpr int64_t kMostTableBytes = int64_t{256} << 20;

struct Options {
  bool fast_math = false;
  bool unchecked = false;
  bool may_bake = true;  ///< Scalars may become constants where that pays. Off after a few variants.
  /// Whether the device has room for kMostTableBytes of scratch that serves speed alone.
  bool may_tabulate = true;
  std::vector<std::string> disabled;  ///< Names of optional passes to skip.
  bool operator==(const Options&) const = default;
};

/// Facts about a buffer argument. A program serves only arguments with equal facts.
struct BufferFacts {
  int same_as = -1;     ///< An earlier parameter that is the very same memory, or -1.
  int alias_group = 0;  ///< As in BufferInfo, for buffers that overlap in any other way.
  int alignment = 16;
  /// Nothing is likely to look at it after the program, so its stores may be left to Program::remainder.
  bool is_deferrable = false;
  bool operator==(const BufferFacts&) const = default;
};

/// Both lists have one entry for each parameter of the sketch, whatever its type.
struct Arguments {
  std::vector<Bits> scalars;
  std::vector<BufferFacts> buffers;
};

/// What a pass did or declined to do, for `--explain`. A warning is always shown, once.
struct Remark {
  enum class Kind : uint8_t { Applied, Declined, Warning };
  Kind kind;
  std::string pass;
  std::string message;
  PositionRef position;
};

/// A guard that stayed in a kernel.
struct Check {
  Reason reason = Reason::Throw;
  std::string exception;
  std::string message;  ///< With placeholders; see Op::Guard.
  std::vector<Type> detail_types;
  PositionRef position;
};

/// A check that failed, with the values for its message.
struct Failure {
  Check check;
  std::vector<Bits> details;
};

/// What a program does with a buffer parameter. One that is `same_as` another leaves its use to that one.
struct BufferUse {
  bool read = false;
  bool written = false;
  /// Set if element i is touched only by iteration i of one parallel loop from 0 in steps of 1, which is all that the
  /// program does; and if `written`, every iteration writes it and none can fail. This is the parameter that holds the
  /// loop's bound.
  std::optional<int> elementwise_bound;
  bool is_deferred = false;  ///< It holds what the sketch would have written only after Program::remainder has run.
};

struct Program {
  /// The entry is host code, for the evaluator: scalar arithmetic, control flow, guards, Global Allocs, Launches, and
  /// Loads only where a launch needs what an earlier one wrote. The other functions are kernels, without Guard, Grid
  /// or Call, and with constant Allocs. The entry has the sketch's parameters and then, if `checks` is not empty, an
  /// I64 buffer of kFailureWords zeros, in which kernels record a failure.
  Module module;
  Assumptions assumptions;
  std::vector<BufferUse> uses;  ///< For each parameter of the sketch.
  std::vector<Check> checks;
  std::vector<Remark> remarks;
  std::vector<std::string_view> passes;  ///< Those that changed something, in order.
  /// Worth offering to sequence() with its neighbours: one parallel loop, and no check is left.
  bool is_fusable = false;
  /// The index of its elementwise loop only addresses elements, so it may run on any slice of those buffers.
  bool is_position_free = false;
  /// If stores are deferred: a sketch with the same parameters that makes them, given the same scalars and the buffers
  /// as the program left them. A later run with those scalars writes the same elements, so only the last needs it.
  std::shared_ptr<const Module> remainder;
};

constexpr int kFailureWords = 8;

/// Word 0 stays zero while all is well. Defined beside the pass that writes the record.
std::optional<Failure> read_failure(const Program& program, std::span<const int64_t> record);

/// Throws Unsupported if the device cannot run the sketch. Safe to call from several threads on one sketch.
Program specialize(const Module& sketch, const DeviceTraits& device, const Arguments& arguments,
                   const Options& options);

/// One sketch that runs the given ones in order, with all their parameters in order. Specializing it fuses loops.
Module sequence(std::span<const Module* const> sketches);

}  // namespace landspout::ir
