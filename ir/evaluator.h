// Runs IR directly. It defines what the IR means, and it runs the host code of every specialized program.
#pragma once
#include <cstddef>
#include <span>

#include "ir/program.h"

namespace landspout::ir {

/// Where a buffer's contents live. To the evaluator a buffer value is a handle, which only this gives meaning to.
class Machine {
 public:
  virtual ~Machine() = default;

  struct Access {
    const Node& node;
    Bits buffer;
    int32_t index;
  };

  /// Returns the handle. A Local or Private buffer is released once nothing can reach it.
  virtual Bits allocate(const Node& alloc, int32_t count) = 0;
  virtual void release(Bits /*buffer*/) {}
  virtual Bits load(const Access& access) = 0;
  virtual void store(const Access& access, Bits value) = 0;
  /// Returns false to have the evaluator run the kernel itself.
  virtual bool launch(const Node& /*launch*/, const Function& /*kernel*/, std::array<int32_t, 3> /*group_counts*/,
                      std::span<const Bits> /*arguments*/) {
    return false;
  }
  virtual void print(const Node& /*print*/, std::span<const Bits> /*values*/) {}

  // For a race checker. `parallel` is a Grid, a Launch, or a For or Loop that is not sequential.
  virtual void enter(const Node& /*parallel*/) {}
  /// What follows is done by one iteration (`group`, with `item` 0) or one work-item, after `barriers` of them.
  virtual void switch_to(int64_t /*group*/, int /*item*/, int /*barriers*/) {}
  virtual void leave(const Node& /*parallel*/) {}
  /// Two work-items of a group wait at different barriers, or one has ended (`other` is null).
  virtual void diverge(const Node& /*barrier*/, const Node* /*other*/) {}
};

/// A Machine over the process's own memory. An access out of bounds is an InternalError.
class HostMachine : public Machine {
 public:
  /// The handle for `count` elements at `data`, which the caller keeps.
  Bits add_buffer(Element element, void* data, int64_t count);
  std::span<std::byte> contents(Bits buffer) const;

  Bits allocate(const Node& alloc, int32_t count) override;
  void release(Bits buffer) override;
  Bits load(const Access& access) override;
  void store(const Access& access, Bits value) override;

 private:
  struct Buffer {
    Element element;
    std::byte* data;
    int64_t count;
    std::vector<std::byte> owned;
  };
  std::byte* address(const Access& access);
  std::vector<Buffer> buffers_;
  std::vector<Bits> free_handles_;
};

Bits read_element(Element element, const void* address);
void write_element(Element element, void* address, Bits value);

struct Outcome {
  std::vector<Bits> results;
  std::optional<Failure> failure;  ///< The guard that stopped it.
};

/// Runs the module's entry: parallel loops in order, work-items in turn from barrier to barrier.
Outcome evaluate(const Module& module, std::span<const Bits> arguments, Machine& machine);

/// The description of a Guard node.
Check check_of(const Node& guard);

}  // namespace landspout::ir
