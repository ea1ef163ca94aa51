#include "vm/taskgraph/report/verdict.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "ir/walk.h"
#include "vm/taskgraph/host_devices.h"
#include "vm/taskgraph/report/wording.h"

namespace landspout::taskgraph {
namespace {

using ir::Remark;

const ir::Function& kernel_of(const ir::Program& program, const ir::Node& launch) {
  return *program.module.find(launch.attributes.symbol);
}

bool is_parallel(const ir::Program& program, const ir::Node& launch) {
  const ir::Function& kernel = kernel_of(program, launch);
  for (int d = 0; d < 3; ++d) {
    if (!launch.operand(d)->is_constant(1) || kernel.group_size[d] > 1) return true;
  }
  return ir::any_within(kernel.body(), [](const ir::Node* node) {
    // The CPU's sort shares out its own work.
    if (node->op == ir::Op::Sort) return true;
    return node->op == ir::Op::For && node->attributes.loop != ir::LoopKind::Sequential;
  });
}

std::vector<ir::Node*> launches_of(const ir::Program& program) {
  return ir::collect(program.module.entry().body(), ir::Op::Launch);
}

const Remark* find_remark(const ir::Program& program, Remark::Kind kind, std::string_view pass) {
  const auto found = std::ranges::find_if(
      program.remarks, [&](const Remark& remark) { return remark.kind == kind && remark.pass == pass; });
  return found != program.remarks.end() ? &*found : nullptr;
}

Verdict judge(Device& device, const Code* code, const ir::Program& program) {
  const bool has_parallel_part =
      std::ranges::any_of(launches_of(program), [&](const ir::Node* launch) { return is_parallel(program, *launch); });
  if (const Remark* in_order = find_remark(program, Remark::Kind::Warning, "parallelize")) {
    return {&device, has_parallel_part ? Parallelism::Partial : Parallelism::Sequential,
            line_prefix(in_order->position) + in_order->message.substr(0, in_order->message.find('\n'))};
  }
  if (has_parallel_part) return {&device, Parallelism::Parallel};
  // A plan that has been freed no longer has its code.
  if (code == nullptr)
    return {&device, Parallelism::Sequential, "it has no @Parallel loop with enough work to share out"};
  const std::string advice = advice_on_serial_loop(*code, program);
  return {&device, Parallelism::Sequential, advice.empty() ? "it has too little work to share out" : advice};
}

std::string describe_bailout(const Placement& placement) {
  const ir::Obstacle& cause = placement.causes.front();
  const std::string_view message = std::string_view(cause.message).substr(0, cause.message.find_first_of(":\n"));
  return fmt::format("{}not on {}, because {}{}", line_prefix(cause.position), short_name_of(*placement.wanted),
                     message, cause.fix.empty() ? "" : "; " + cause.fix);
}

Verdict judge_on_own_device(const GraphState& state, size_t task) {
  const Placement& placement = state.placements[task];
  if (placement.device == nullptr) return {&java_device(), Parallelism::Sequential, "plain Java was chosen for it"};
  if (state.definition.tasks[task].external) return {placement.device, Parallelism::Parallel};
  if (!placement.variant) return {placement.device, Parallelism::Sequential, "--check-races evaluates it step by step"};
  return judge(*placement.device, task < state.tasks.size() ? state.tasks[task].code.get() : nullptr,
               placement.variant->program);
}

}  // namespace

Verdict verdict_of(const GraphState& state, size_t task) {
  Verdict verdict = judge_on_own_device(state, task);
  const Placement& placement = state.placements[task];
  if (!placement.causes.empty()) {
    verdict.reason = describe_bailout(placement);
  } else if (!placement.reason_to_move.empty()) {
    // The loop that runs in order is what the program can change.
    const std::string wanted = short_name_of(*placement.wanted);
    verdict.reason = verdict.reason.empty() ? fmt::format("not on {}, because {}", wanted, placement.reason_to_move)
                                            : fmt::format("{} (so it has left {})", verdict.reason, wanted);
  }
  return verdict;
}

std::string advice_on_serial_loop(const Code& code, const ir::Program& program) {
  // A reduction or a scan ends with a short serial loop, which has the line of the parallel one.
  std::set<std::string> parallel_lines;
  for (const auto& function : code.sketch().module.functions) {
    ir::walk(function->body(), [&](const ir::Node* node) {
      if (ir::is_loop(node->op) && node->attributes.loop != ir::LoopKind::Sequential)
        parallel_lines.insert(line_prefix(node->position));
    });
  }
  std::vector<ir::Node*> loops;
  for (const ir::Node* launch : launches_of(program)) {
    if (is_parallel(program, *launch)) {
      parallel_lines.insert(line_prefix(launch->position));
      continue;
    }
    ir::walk(kernel_of(program, *launch).body(), [&](ir::Node* node) {
      const bool is_users = node->position != nullptr && users_line(node->position) == node->position.get();
      if (ir::is_loop(node->op) && is_users) loops.push_back(node);
    });
  }
  const auto own = std::ranges::find_if(
      loops, [&](const ir::Node* loop) { return !parallel_lines.contains(line_prefix(loop->position)); });
  if (own == loops.end()) return {};
  return line_prefix((*own)->position) + "this loop runs in order; mark it @Parallel if its iterations are independent";
}

std::string short_name_of(const Device& device) {
  if (&device == &java_device()) return "java";
  const std::string_view backend = key_of(device.info().backend);
  return device.info().index == 0 ? std::string(backend) : fmt::format("{}#{}", backend, device.info().index);
}

}  // namespace landspout::taskgraph
