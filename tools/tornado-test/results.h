// What is run, and what came of it.
#pragma once

#include <algorithm>
#include <string>
#include <vector>

namespace landspout::tools {

struct Target {
  std::string class_name;
  std::string method;  ///< Empty: every test of the class.
};

enum class Verdict { kPass, kFail, kUnsupported, kIgnored };

struct TestResult {
  std::string name;
  Verdict verdict = Verdict::kPass;
  std::string reason;  ///< The failure's message, or the label of what is unsupported.
  std::string trace;
  double seconds = 0;
};

struct ClassResult {
  Target target;
  std::vector<TestResult> tests;

  size_t count(Verdict verdict) const { return std::ranges::count(tests, verdict, &TestResult::verdict); }
};

}  // namespace landspout::tools
