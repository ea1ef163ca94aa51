// Starts other programs. No shell is involved: each word is one argument.
#pragma once

#include <sys/types.h>

#include <string>

#include "launcher/text.h"

namespace landspout::launcher {

/// Becomes `command`, so that signals and the exit status are its own.
[[noreturn]] void replace_process(const Words& command);

/// A running program. It is killed if it is still running when this object goes.
class Process {
 public:
  /// Looks the program up in $PATH. What it writes to its descriptor `captured`, if one is given, arrives in read().
  explicit Process(const Words& command, int captured = -1);
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process();

  enum class Read { kData, kEnd, kNothingYet };

  /// Appends captured output to `buffer`, waiting up to `milliseconds` for some.
  Read read(std::string& buffer, int milliseconds);

  /// The captured output up to its end.
  std::string read_all();

  /// The exit status, or 128 plus the signal that ended it.
  int wait();

  void kill() const;
  pid_t id() const { return id_; }

 private:
  pid_t id_ = 0;
  int output_ = -1;
};

}  // namespace landspout::launcher
