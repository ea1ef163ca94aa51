// The directives of an IR file, and the arguments of its `run:` lines; docs/internals/ir.md gives the syntax.
#pragma once
#include <optional>
#include <string>
#include <vector>

#include "ir/evaluator.h"

namespace landspout::ir::testing {

/// What follows `; name: ` in each line of a file test that starts so.
std::vector<std::string> directives(const std::string& text, const std::string& name);

/// The items of the lists in those lines.
std::vector<std::string> words(const std::string& text, const std::string& name);

/// What the `options:` and `without:` lines say.
Options options_in(const std::string& text);

/// As a `remark:` line sees it.
std::string describe(const Remark& remark);

/// The traits for a name in a `devices:` line.
DeviceTraits device_named(const std::string& name);

/// What running a module left behind.
struct Observation {
  std::vector<std::vector<Bits>> buffers;  ///< By parameter; empty for a scalar or an alias.
  std::vector<Bits> results;
  std::string exception;
};

/// Both describe the first difference, and are empty if there is none. Any NaN equals any other.
std::string difference(const std::vector<Bits>& expected, const std::vector<Bits>& actual, Element element,
                       double tolerance);
std::string difference(const Function& entry, const Observation& expected, const Observation& actual, double tolerance);

struct RunLine {
  RunLine(const Function& entry, std::string_view text);

  /// Evaluates the program, and its remainder, on fresh copies of the inputs.
  Observation observe(const Program& program, HostMachine&& machine = {}) const;

  Arguments arguments;
  std::vector<std::vector<Bits>> inputs;
  std::vector<std::pair<int, std::vector<Bits>>> expected_buffers;
  std::vector<Bits> expected_results;
  std::string expected_exception;
  double tolerance = 0;  ///< Relative, for floats.
};

}  // namespace landspout::ir::testing
