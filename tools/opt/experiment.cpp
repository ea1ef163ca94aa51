#include "tools/opt/experiment.h"

#include <fmt/format.h>

#include <algorithm>

#include "ir/clone.h"
#include "ir/passes/pipeline.h"
#include "ir/text.h"
#include "ir/verifier.h"
#include "launcher/user_error.h"
#include "vm/bridge/kernel_source.h"

namespace landspout::tools {
namespace {

using launcher::UsageError;
using Names = std::vector<std::string>;

std::optional<std::string> first_of(const Names& names) {
  return names.empty() ? std::nullopt : std::optional(names.front());
}

Names whole_pipeline() {
  Names names;
  for (const ir::PassName& pass : ir::pipeline_passes()) names.emplace_back(pass.name);
  return names;
}

void require_optional(const std::string& name) {
  const auto matches = [&](const ir::PassName& pass) { return pass.name == name && pass.is_optional; };
  if (std::ranges::none_of(ir::pipeline_passes(), matches))
    throw UsageError(fmt::format("{} is not among the optional passes of --list", name));
}

Names chosen_passes(const std::string& text, const Choices& choices) {
  Names passes = choices.passes.empty() ? ir::testing::words(text, "passes") : choices.passes;
  if (passes.empty()) passes = whole_pipeline();
  if (!choices.last_pass) return passes;
  const auto last = std::ranges::find(passes, *choices.last_pass);
  if (last == passes.end()) throw UsageError(fmt::format("{} is not among the passes that run", *choices.last_pass));
  return {passes.begin(), last + 1};
}

std::string emit(const std::string& language, const ir::Function& kernel) {
  bridge::SourceQuery query{kernel, language};
  bridge::landspout_emit_kernel(query);
  if (!query.error.empty()) throw launcher::UserError(query.error);
  if (!query.source.empty()) return query.source;
  throw UsageError(fmt::format("--emit is ptx, opencl, opencl-intel or spirv, not '{}'", language));
}

}  // namespace

Experiment::Experiment(const std::string& text, const Choices& choices)
    : sketch_(ir::parse(text)),
      device_(ir::testing::device_named(
          choices.device.value_or(first_of(ir::testing::words(text, "devices")).value_or("gpu")))),
      options_(ir::testing::options_in(text)) {
  ir::verify(sketch_);
  for (const std::string& name : choices.skipped_passes) {
    require_optional(name);
    options_.disabled.push_back(name);
  }
  if (const auto line = choices.arguments ? choices.arguments : first_of(ir::testing::directives(text, "run")))
    run_.emplace(sketch_.entry(), *line);
  // A file that holds kernels has been through the passes.
  if (std::ranges::none_of(sketch_.functions, [](const auto& function) { return function->is_kernel; }))
    passes_ = chosen_passes(text, choices);
}

ir::Program Experiment::compile(size_t pass_count) const {
  if (pass_count == 0) return {.module = ir::clone(sketch_)};
  if (!run_) throw UsageError("the passes need arguments: add a line '; run: ...' to the file, or give --run");
  return ir::run_passes(std::span(passes_).first(pass_count), sketch_, device_, run_->arguments, options_);
}

std::string Experiment::ir() const {
  const ir::Program program = compile(passes_.size());
  std::string text;
  for (const ir::Remark& remark : program.remarks) {
    text += fmt::format("; {}{}\n", ir::testing::describe(remark),
                        remark.position ? ", at " + ir::to_string(*remark.position) : "");
  }
  return text + ir::print(program.module, {.with_source = false});
}

std::string Experiment::code(const std::string& language) const {
  const ir::Program program = compile(passes_.size());
  std::string text;
  for (const auto& function : program.module.functions) {
    if (function->is_kernel) text += emit(language, *function);
  }
  if (text.empty()) throw launcher::UserError("these passes leave no kernel to emit");
  return text;
}

std::optional<std::string> Experiment::first_fault() const {
  if (!run_) throw UsageError("--bisect needs arguments: add a line '; run: ...' to the file, or give --run");
  const ir::testing::Observation expected = run_->observe(compile(0));
  const auto fault_after = [&](size_t pass_count) -> std::string {
    try {
      return ir::testing::difference(sketch_.entry(), expected, run_->observe(compile(pass_count)), run_->tolerance);
    } catch (const std::logic_error& error) {
      return error.what();
    }
  };
  size_t right = 0;
  size_t wrong = passes_.size();
  if (fault_after(wrong).empty()) return std::nullopt;
  while (wrong - right > 1) {
    const size_t middle = (right + wrong) / 2;
    (fault_after(middle).empty() ? right : wrong) = middle;
  }
  return fmt::format("{}, pass {} of {}, is the first to go wrong: {}", passes_[wrong - 1], wrong, passes_.size(),
                     fault_after(wrong));
}

}  // namespace landspout::tools
