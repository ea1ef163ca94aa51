// The options that a launcher gives to JNI_CreateJavaVM().
#pragma once

#include <map>
#include <stdexcept>
#include <string>
#include <vector>

#include "vm/jvm/heap/heap.h"

namespace landspout::jvm {

struct OptionError : std::runtime_error {
  using runtime_error::runtime_error;
};

struct AssertionRule {
  std::string name;  // Dotted.
  bool is_enabled;
};

/// What -ea, -da, -esa and -dsa ask for. Later rules win.
struct Assertions {
  std::vector<AssertionRule> classes;
  std::vector<AssertionRule> packages;
  bool by_default = false;
  bool for_system_classes = false;

  bool applies_to(const std::string& class_name, bool is_system_class) const;
};

struct JitSettings {
  static constexpr uint32_t kDefaultThreshold = 65536;

  bool is_enabled = true;
  bool optimizes = true;                   // With LLVM, beyond the quick compiler.
  bool waits = false;                      // A thread waits for the code that it has made hot.
  bool prints = false;                     // A line for each compilation and side exit.
  uint32_t threshold = kDefaultThreshold;  // In calls.
};

struct Options {
  static constexpr size_t kDefaultStackBytes = size_t{1} << 20;

  std::string java_home;
  std::map<std::string, std::string> properties;
  std::vector<std::string> arguments;  // As they were given.
  HeapSettings heap;
  size_t stack_bytes = kDefaultStackBytes;
  Assertions assertions;
  JitSettings jit;
  bool enable_preview = false;
  bool verify = true;
};

/// Throws OptionError. Ends the process if an option asks for a feature that only HotSpot has.
void set_vm_options(const std::vector<std::string>& given, bool ignore_unrecognized);

const Options& vm_options();

}  // namespace landspout::jvm
