#pragma once
#include <string>
#include <vector>

#include "ir/program.h"
#include "vm/taskgraph/errors.h"

namespace landspout::taskgraph {

/// An exception object that a kernel has made. Its constructor has run there, and must not run again.
struct Thrown {
  struct Field {
    std::string owner;
    std::string name;
    std::string descriptor;
    ir::Bits value = 0;
  };
  std::string type;  ///< Class names are as in class files.
  std::string message;
  std::vector<Field> fields;
};

struct KernelError : JavaError {
  explicit KernelError(std::vector<Thrown> its_chain);
  std::vector<Thrown> chain;  ///< The exception, then its causes.
};

/// The exception that Java would have thrown in the task whose code is of class `referrer`.
KernelError to_java_error(const ir::Failure& failure, const frontend::Class& referrer);

}  // namespace landspout::taskgraph
