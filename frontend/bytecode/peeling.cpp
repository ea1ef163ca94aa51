#include "frontend/bytecode/peeling.h"

#include <algorithm>

namespace landspout::frontend {
namespace {

/// The blocks after a loop's header, up to the last that jumps back to it, and where their copy starts.
struct Body {
  int header;
  int last;
  int copy = 0;
};

/// An inner loop at the end of the body leaves straight for the header, so its blocks lie after the last such jump.
Body with_inner_loops(const MethodPlan& plan, Body body) {
  for (int block = body.last + 1; block < std::ssize(plan.blocks); ++block) {
    const auto is_inside = [&](int target) { return body.header < target && target <= body.last; };
    if (std::ranges::any_of(plan.blocks[block].successors, is_inside)) body.last = block;
  }
  return body;
}

/// The outermost first.
std::vector<Body> loops_around_entry(const MethodPlan& plan) {
  std::map<int, int> last_by_header;
  for (int block = plan.entry; block < std::ssize(plan.blocks); ++block) {
    for (const int target : plan.blocks[block].successors) {
      if (target < plan.entry) last_by_header[target] = block;
    }
  }
  std::vector<Body> bodies;
  for (const auto& [header, last] : last_by_header) bodies.push_back(with_inner_loops(plan, {header, last}));
  return bodies;
}

/// The copy of `block` in the innermost of these loops that holds it, or else the original.
int copy_of(int block, std::span<const Body> bodies) {
  for (size_t i = bodies.size(); i-- > 0;) {
    if (bodies[i].header < block && block <= bodies[i].last) return bodies[i].copy + block - bodies[i].header - 1;
  }
  return block;
}

void append_copy(MethodPlan& plan, BasicBlock block, std::span<const Body> bodies) {
  const std::vector<Step> steps(plan.steps.begin() + block.first_step, plan.steps.begin() + block.last_step + 1);
  block.first_step = static_cast<int>(plan.steps.size());
  for (Step step : steps) {
    step.block = static_cast<int>(plan.blocks.size());
    plan.steps.push_back(step);
  }
  block.last_step = static_cast<int>(plan.steps.size()) - 1;
  for (int& successor : block.successors) successor = copy_of(successor, bodies);
  for (BasicBlock::Handler& handler : block.handlers) handler.block = copy_of(handler.block, bodies);
  plan.blocks.push_back(std::move(block));
}

}  // namespace

void peel_enclosing_loops(MethodPlan& plan) {
  std::vector<Body> bodies = loops_around_entry(plan);
  for (size_t i = 0; i < bodies.size(); ++i) {
    bodies[i].copy = static_cast<int>(plan.blocks.size());
    for (int block = bodies[i].header + 1; block <= bodies[i].last; ++block) {
      append_copy(plan, plan.blocks[block], std::span(bodies).first(i + 1));
    }
  }
  plan.entry = copy_of(plan.entry, bodies);
}

}  // namespace landspout::frontend
