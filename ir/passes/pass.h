#pragma once
#include <string_view>

#include "ir/analysis/speculation.h"
#include "ir/program.h"

namespace landspout::ir {

/// What a pass may consult and add to, beside the function that it works on.
struct PassContext {
  const DeviceTraits& device;
  const Options& options;
  Speculation& speculation;
  Program& program;
  std::string_view pass;  ///< The name of the one that is running.

  void applied(const Node* at, std::string message) const { remark(Remark::Kind::Applied, at, std::move(message)); }
  void declined(const Node* at, std::string message) const { remark(Remark::Kind::Declined, at, std::move(message)); }
  void warn(const Node* at, std::string message) const { remark(Remark::Kind::Warning, at, std::move(message)); }
  void remark(Remark::Kind kind, const Node* at, std::string message) const {
    program.remarks.push_back({kind, std::string(pass), std::move(message), at->position});
  }
};

/// Works on the module's entry, and says whether it changed anything.
using Pass = bool (*)(Function& function, PassContext& context);

}  // namespace landspout::ir
