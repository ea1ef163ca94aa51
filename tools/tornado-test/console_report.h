// The text that `tornado-test` prints, in TornadoVM's format. Colour appears only on a terminal.
#pragma once

#include <fstream>
#include <vector>

#include "tools/tornado-test/results.h"

namespace landspout::tools {

class ConsoleReport {
 public:
  ConsoleReport(bool verbose, size_t class_count);

  void begin_class(const Target& target);
  void add(const TestResult& test);
  void end_class(const ClassResult& result);
  void totals(const std::vector<ClassResult>& results, double seconds) const;

 private:
  bool verbose_;
  size_t class_count_;
  size_t classes_begun_ = 0;
  std::ofstream log_;
};

}  // namespace landspout::tools
