// Kernels as PTX. This needs no driver and no GPU.
#pragma once
#include <string>

#include "ir/graph.h"

namespace landspout::backends::cuda {

struct PtxTarget {
  static constexpr int kOldestArchitecture = 50;

  int architecture = 90;       ///< 90 for compute capability 9.0.
  int driver_version = 13000;  ///< 13000 for CUDA 13.0.

  /// What we write PTX for. The driver translates it for newer GPUs.
  int virtual_architecture() const;
  /// 78 for PTX 7.8.
  int language_version() const { return driver_version >= 12040 ? 84 : 78; }
  /// A kernel is launched while the one before it is ending, and waits for it in its first instruction, which hides
  /// the time that a launch takes. Older drivers cannot put such a launch into a graph.
  bool starts_early() const { return architecture >= 90 && driver_version >= 12030; }
  /// Later GPUs have dropped the instruction.
  bool has_panel_products() const { return architecture == 90 && language_version() >= 80; }
};

std::string emit_ptx(const ir::Function& kernel, const PtxTarget& target);

/// The local memory that a launch has to supply: all of it, if that is more than PTX can declare, or holds a panel.
size_t dynamic_local_bytes(const ir::Function& kernel);

}  // namespace landspout::backends::cuda
