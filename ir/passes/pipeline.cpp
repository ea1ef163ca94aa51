#include "ir/passes/pipeline.h"

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <set>

#include "ir/clone.h"
#include "ir/error.h"
#include "ir/passes/cpu/align_ranges.h"
#include "ir/passes/cpu/block_folds.h"
#include "ir/passes/cpu/block_transposes.h"
#include "ir/passes/cpu/join_short_rounds.h"
#include "ir/passes/cpu/lockstep.h"
#include "ir/passes/cpu/loop_over_items.h"
#include "ir/passes/cpu/map_chunks.h"
#include "ir/passes/cpu/own_elements.h"
#include "ir/passes/cpu/private_tables.h"
#include "ir/passes/cpu/skip_idle_blocks.h"
#include "ir/passes/cpu/unroll_serial_loops.h"
#include "ir/passes/cpu/vectorize_tiles.h"
#include "ir/passes/gpu/balance_rows.h"
#include "ir/passes/gpu/bound_loaded_ends.h"
#include "ir/passes/gpu/choose_tensor_cores.h"
#include "ir/passes/gpu/coarsen_loops.h"
#include "ir/passes/gpu/combine_accesses.h"
#include "ir/passes/gpu/delay_stores.h"
#include "ir/passes/gpu/emulate_shuffles.h"
#include "ir/passes/gpu/form_crews.h"
#include "ir/passes/gpu/group_by_key.h"
#include "ir/passes/gpu/group_loops.h"
#include "ir/passes/gpu/map_loops.h"
#include "ir/passes/gpu/map_reductions.h"
#include "ir/passes/gpu/merge_flags.h"
#include "ir/passes/gpu/merge_items.h"
#include "ir/passes/gpu/pad_local_arrays.h"
#include "ir/passes/gpu/privatize_atomics.h"
#include "ir/passes/gpu/rebase_tiles.h"
#include "ir/passes/gpu/scan_rows.h"
#include "ir/passes/gpu/share_tiles.h"
#include "ir/passes/gpu/stage_rows.h"
#include "ir/passes/gpu/tile_folds.h"
#include "ir/passes/gpu/tile_transposes.h"
#include "ir/passes/gpu/trim_private_arrays.h"
#include "ir/passes/gpu/unroll_streams.h"
#include "ir/passes/gpu/unroll_trees.h"
#include "ir/passes/jit/forward_heap.h"
#include "ir/passes/jit/predicate_loops.h"
#include "ir/passes/jit/share_exits.h"
#include "ir/passes/loops/block_steps.h"
#include "ir/passes/loops/carry_keys.h"
#include "ir/passes/loops/count_loops.h"
#include "ir/passes/loops/discover_nests.h"
#include "ir/passes/loops/discover_parallelism.h"
#include "ir/passes/loops/dissolve_tiles.h"
#include "ir/passes/loops/expose_accumulations.h"
#include "ir/passes/loops/form_nests.h"
#include "ir/passes/loops/fuse_loops.h"
#include "ir/passes/loops/grids_to_loops.h"
#include "ir/passes/loops/inline_producers.h"
#include "ir/passes/loops/interchange_loops.h"
#include "ir/passes/loops/isolate_products.h"
#include "ir/passes/loops/layer_accumulations.h"
#include "ir/passes/loops/lead_with_tests.h"
#include "ir/passes/loops/map_scans.h"
#include "ir/passes/loops/order_sorts.h"
#include "ir/passes/loops/pack_operands.h"
#include "ir/passes/loops/parallelize.h"
#include "ir/passes/loops/rebase_loops.h"
#include "ir/passes/loops/separate_terms.h"
#include "ir/passes/loops/settle_tests.h"
#include "ir/passes/loops/split_at_gathers.h"
#include "ir/passes/loops/split_indices.h"
#include "ir/passes/loops/split_searches.h"
#include "ir/passes/loops/summarize.h"
#include "ir/passes/loops/unblock_loops.h"
#include "ir/passes/loops/unclamp_windows.h"
#include "ir/passes/loops/unroll.h"
#include "ir/passes/lower/divide_by_invariants.h"
#include "ir/passes/lower/expand_copies.h"
#include "ir/passes/lower/expand_double_angles.h"
#include "ir/passes/lower/expand_math.h"
#include "ir/passes/lower/expand_sorts.h"
#include "ir/passes/lower/lower_guards.h"
#include "ir/passes/lower/outline_kernels.h"
#include "ir/passes/lower/place_serial_code.h"
#include "ir/passes/lower/run_ahead.h"
#include "ir/passes/lower/size_buffers.h"
#include "ir/passes/scalar/forward_memory.h"
#include "ir/passes/scalar/hoist_invariants.h"
#include "ir/passes/scalar/privatize_buffers.h"
#include "ir/passes/scalar/promote_locations.h"
#include "ir/passes/scalar/relax_floats.h"
#include "ir/passes/scalar/remove_checks.h"
#include "ir/passes/scalar/remove_recursion.h"
#include "ir/passes/scalar/simplify.h"
#include "ir/text.h"
#include "ir/verifier.h"

namespace landspout::ir {
namespace {

enum class Need : uint8_t { Required, Optional };

struct Step {
  std::string_view name;
  Pass run;
  Need need = Need::Required;
};

// The whole compiler, in order. simplify() follows each pass that changes something.
// clang-format off
constexpr Step kPipeline[] = {
    // What the code means, for any device.
    {"simplify", [](Function&, PassContext&) { return true; }},
    {"remove-recursion", remove_recursion},
    {"expand-copies", expand_copies},
    {"pin-groups", pin_groups},
    {"restore-barriers", restore_barriers, Need::Optional},  // The race checker goes without these two repairs.
    {"split-at-gathers", split_at_gathers, Need::Optional},
    {"choose-tensor-cores", choose_tensor_cores},
    {"grids-to-loops", grids_to_loops, Need::Optional},
    {"close-clamps", close_clamps, Need::Optional},
    {"hoist-invariants", hoist_invariants},
    {"forward-memory", forward_memory},
    {"lead-with-tests", lead_with_tests, Need::Optional},
    {"count-loops", count_loops},
    {"bound-loaded-ends", bound_loaded_ends, Need::Optional},  // For the loops that are left.
    {"hoist-invariants", hoist_invariants},
    {"rebase-loops", rebase_loops, Need::Optional},
    {"rebase-tiles", rebase_tiles, Need::Optional},
    {"tighten-bounds", tighten_bounds, Need::Optional},
    {"privatize-buffers", privatize_buffers, Need::Optional},
    {"unroll-totals", unroll_totals, Need::Optional},  // Gives each total a fixed place.
    {"hoist-invariants", hoist_invariants},
    {"promote-locations", promote_locations},  // Reads the guards, so before they go.
    {"mask-remainders", mask_remainders, Need::Optional},
    {"settle-tests", settle_tests, Need::Optional},
    {"carry-keys", carry_keys, Need::Optional},
    {"remove-checks", remove_checks},
    {"forward-memory", forward_memory},
    {"trim-private-arrays", trim_private_arrays, Need::Optional},  // Before their loops are unrolled.
    {"split-searches", split_searches, Need::Optional},  // Before what is left of the loop is decided.
    {"expose-accumulations", expose_accumulations},
    {"layer-accumulations", layer_accumulations, Need::Optional},
    {"order-meeting-sorts", order_meeting_sorts},
    {"dissolve-tiles", dissolve_tiles, Need::Optional},
    {"block-steps", block_steps, Need::Optional},
    {"parallelize", parallelize},
    {"separate-terms", separate_terms, Need::Optional},
    {"discover-nests", discover_nests, Need::Optional},  // Before all that reshapes nests.
    {"share-tiles", share_tiles, Need::Optional},
    {"unblock-loops", unblock_loops, Need::Optional},  // Before fusion, which needs equal ranges.
    {"tighten-bounds", tighten_bounds, Need::Optional},
    {"summarize", summarize},
    {"reroll-folds", reroll_folds, Need::Optional},
    {"fuse-loops", fuse_loops, Need::Optional},
    {"unclamp-windows", unclamp_windows, Need::Optional},
    {"split-indices", split_indices, Need::Optional},
    {"hoist-invariants", hoist_invariants},
    {"group-by-key", group_by_key, Need::Optional},  // While the loop over the iterations is outermost.
    {"interchange-loops", interchange_loops, Need::Optional},
    {"hoist-invariants", hoist_invariants},
    {"promote-certain-locations", promote_certain_locations, Need::Optional},
    {"unblock-loops", unblock_loops, Need::Optional},  // A blocked sum is in one piece only in a register.
    {"isolate-products", isolate_products, Need::Optional},
    {"unroll", unroll, Need::Optional},
    {"forward-memory", forward_memory},
    {"hoist-invariants", hoist_invariants},
    {"inline-producers", inline_producers, Need::Optional},  // After windows are unrolled.
    {"pack-operands", pack_operands, Need::Optional},
    {"use-ranges", use_ranges, Need::Optional},
    {"hoist-invariants", hoist_invariants},
    {"relax-floats", relax_floats},

    // From Parallel loops to Grids, shaped for the device.
    {"unroll-trees", unroll_trees, Need::Optional},
    {"keep-in-step", keep_in_step},
    {"merge-items", merge_items, Need::Optional},
    {"merge-groups", merge_groups, Need::Optional},
    {"pad-local-arrays", pad_local_arrays, Need::Optional},
    {"check-before-loops", check_before_loops, Need::Optional},
    {"unroll-strides", unroll_strides, Need::Optional},
    {"take-long-sorts-in-turn", take_long_sorts_in_turn, Need::Optional},
    {"discover-parallelism", discover_parallelism, Need::Optional},
    {"join-short-steps", join_short_steps, Need::Optional},
    {"join-short-rounds", join_short_rounds, Need::Optional},  // Once all parallel loops are known.
    {"map-scans", map_scans, Need::Optional},  // Before form-nests, which would launch the loops within them.
    {"form-nests", form_nests},
    {"share-sorts", share_sorts, Need::Optional},
    {"expand-sorts", expand_sorts},
    {"spill-private-buffers", spill_private_buffers},
    {"block-folds", block_folds, Need::Optional},
    {"block-transposes", block_transposes, Need::Optional},
    {"vectorize-tiles", vectorize_tiles, Need::Optional},
    {"map-chunks", map_chunks},
    {"align-ranges", align_ranges, Need::Optional},
    {"map-reductions", map_reductions},
    {"privatize-atomics", privatize_atomics, Need::Optional},
    {"tile-folds", tile_folds, Need::Optional},
    {"scan-rows", scan_rows, Need::Optional},
    {"share-iterations", share_iterations, Need::Optional},
    {"stage-rows", stage_rows, Need::Optional},
    {"tile-transposes", tile_transposes, Need::Optional},
    {"coarsen-loops", coarsen_loops, Need::Optional},
    {"map-loops", map_loops},
    {"map-sorts", map_sorts},
    {"run-ahead", run_ahead, Need::Optional},
    {"place-serial-code", place_serial_code},

    // From Grids to kernels.
    {"balance-rows", balance_rows, Need::Optional},  // Adds stores, so after code has joined the last one of a reduction.
    {"relax-floats", relax_floats},  // Mapping adds arithmetic of its own, to combine sums.
    {"merge-flags", merge_flags, Need::Optional},
    {"unroll-serial-loops", unroll_serial_loops, Need::Optional},
    {"unroll-streams", unroll_streams, Need::Optional},
    {"delay-stores", delay_stores, Need::Optional},
    {"combine-accesses", combine_accesses, Need::Optional},
    {"size-private-buffers", size_private_buffers},
    {"emulate-shuffles", emulate_shuffles},
    {"loop-over-items", loop_over_items},
    {"own-elements", own_elements, Need::Optional},
    {"private-tables", use_private_tables, Need::Optional},
    {"divide-by-invariants", divide_by_invariants, Need::Optional},
    {"expand-math", expand_math, Need::Optional},
    {"expand-double-angles", expand_double_angles, Need::Optional},
    {"lower-guards", lower_guards},
    {"skip-idle-blocks", skip_idle_blocks, Need::Optional},
    {"outline-kernels", outline_kernels},
};

// The VM's compiler, for code on the Java heap.
constexpr Step kHostPipeline[] = {
    {"simplify", [](Function&, PassContext&) { return true; }},
    {"forward-heap", forward_heap},
    {"predicate-loops", predicate_loops},  // Takes the bounds out of the loops.
    {"count-loops", count_loops},
    {"predicate-loops", predicate_loops},
    {"share-exits", share_exits},
};
// clang-format on

const Step* step_named(std::string_view name) {
  for (const std::span<const Step> steps : {std::span<const Step>(kPipeline), std::span<const Step>(kHostPipeline)}) {
    if (const auto step = std::ranges::find(steps, name, &Step::name); step != steps.end()) return &*step;
  }
  throw InternalError("no pass is named " + std::string(name));
}

void apply_buffer_facts(const Function& entry, std::span<const BufferFacts> facts) {
  for (size_t i = 0; i < facts.size(); ++i) {
    Value* parameter = entry.parameters().at(i);
    if (parameter->type != Type::Buffer) continue;
    parameter->buffer.alias_group = facts[i].alias_group;
    parameter->buffer.alignment = facts[i].alignment;
    if (facts[i].same_as < 0) continue;
    Value* original = entry.parameters().at(facts[i].same_as);
    original->buffer.reduce |= parameter->buffer.reduce;
    parameter->replace_with(original);
  }
}

void check_after(std::string_view what, const Module& module) {
  try {
    verify(module);
  } catch (const InternalError& error) {
    throw InternalError("after " + std::string(what) + ": " + error.what());
  }
}

void dump_after(std::string_view what, const Module& module) {
  if (is_dumping())
    std::fputs(("; after " + std::string(what) + "\n" + print(module, {.with_source = false})).c_str(), stderr);
}

/// Inlining and unrolling copy a line of source, and with it what there is to say about that line.
void drop_repeats(std::vector<Remark>& remarks) {
  std::set<std::string> seen;
  std::erase_if(remarks, [&](const Remark& remark) {
    return !seen.insert(remark.message + (remark.position ? to_string(*remark.position) : "")).second;
  });
}

Program run(std::span<const Step> steps, const Module& sketch, const DeviceTraits& device, const Arguments& arguments,
            const Options& options) {
  Program program{.module = clone(sketch)};
  Function& entry = program.module.entry();
  apply_buffer_facts(entry, arguments.buffers);
  program.uses.resize(entry.parameters().size());
  // A permission at first: inline_producers() leaves only those that it takes up.
  for (size_t i = 0; i < arguments.buffers.size(); ++i)
    program.uses[i].is_deferred = arguments.buffers[i].is_deferrable;
  check_after("sketching", program.module);
  dump_after("sketching", program.module);
  Speculation speculation(entry, arguments.scalars);
  for (const Step& step : steps) {
    if (step.need == Need::Optional && std::ranges::count(options.disabled, step.name) != 0) continue;
    PassContext context{device, options, speculation, program, step.name};
    speculation.forget();
    if (!step.run(entry, context)) continue;
    program.passes.push_back(step.name);
    check_after(step.name, program.module);
    bool simplified = false;
    for (const auto& function : program.module.functions) simplified |= simplify(*function);
    if (simplified) check_after("simplify", program.module);
    dump_after(step.name, program.module);
  }
  for (BufferUse& use : program.uses) use.is_deferred &= program.remainder != nullptr;
  drop_repeats(program.remarks);
  program.assumptions = speculation.assumptions();
  return program;
}

}  // namespace

Program specialize(const Module& sketch, const DeviceTraits& device, const Arguments& arguments,
                   const Options& options) {
  Program program = run(kPipeline, sketch, device, arguments, options);
  program.module = clone(program.module);  // A program is kept, and a function holds on to every node it ever had.
  return program;
}

std::vector<PassName> pipeline_passes() {
  std::vector<PassName> names;
  for (const Step& step : kPipeline) names.push_back({step.name, step.need == Need::Optional});
  return names;
}

bool is_dumping() {
  static const bool kDumps = std::getenv("LANDSPOUT_DUMP_IR") != nullptr;
  return kDumps;
}

Module optimize_for_host(const Module& method) { return run(kHostPipeline, method, {}, {}, {}).module; }

Program run_through(std::string_view last, const Module& sketch, const DeviceTraits& device, const Arguments& arguments,
                    const Options& options) {
  return run({std::begin(kPipeline), step_named(last) + 1}, sketch, device, arguments, options);
}

Program run_passes(std::span<const std::string> names, const Module& sketch, const DeviceTraits& device,
                   const Arguments& arguments, const Options& options) {
  std::vector<Step> steps;
  for (const std::string& name : names) steps.push_back(*step_named(name));
  return run(steps, sketch, device, arguments, options);
}

}  // namespace landspout::ir
