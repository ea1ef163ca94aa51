#include "frontend/sketch.h"

#include <algorithm>
#include <map>

#include "frontend/kernel/allocation.h"
#include "frontend/kernel/grid_barriers.h"
#include "frontend/kernel/half_values.h"
#include "frontend/kernel/kernel_policy.h"
#include "frontend/kernel/parallel_loops.h"
#include "frontend/kernel/recursion.h"
#include "frontend/kernel/work_items.h"
#include "ir/race_checker.h"
#include "ir/verifier.h"
#include "ir/walk.h"

namespace landspout::frontend {
namespace {

void run_task(Context& context, const ObjectRef& task, std::span<const ObjectRef> arguments) {
  Walker& walker = context.walker;
  std::string descriptor = "(";
  walker.push(context.host_object(context.paths.argument(0, task), nullptr));
  for (int index = 1; const ObjectRef& argument : arguments) {
    walker.push(context.host_object(context.paths.argument(index++, argument), nullptr));
    descriptor += "Ljava/lang/Object;";
  }
  const Method apply = context.classes.resolve(context.host.class_of(task), "apply", descriptor + ")V");
  walker.inline_call(apply);
}

/// Even if it reads no id, a task that takes a KernelContext runs once per thread, unless it has loops for that.
bool runs_per_thread(const Context& context) {
  return context.grid != nullptr ||
         (takes_kernel_context(context) && !has_parallel_loop(context.sketch.module.entry().body()));
}

void finish(Context& context) {
  Sketch& sketch = context.sketch;
  ir::Region& body = sketch.module.entry().body();
  context.walker.finish();
  add_ids_to_prints(context, body);
  for (const Routine& routine : context.routines) add_ids_to_prints(context, routine.body->region());
  finish_routines(context);
  ir::Values bounds;
  if (runs_per_thread(context)) {
    wrap_in_grid(context);
  } else {
    bounds = separate_grid_bounds(context);
  }
  if (body.last() == nullptr || !is_terminator(body.last()->op)) ir::Builder(body).node(ir::Op::Return);
  hoist_allocations(context, body);
  if (context.grid != nullptr) suspend_at_grid_barriers(*context.grid);
  context.paths.finish();
  for (const ir::Value* bound : bounds) sketch.grid_bounds.push_back(bound->index);
  ir::verify(sketch.module);
}

/// Drops repeats, and the obstacles without a tag, which only follow from others.
std::vector<ir::Obstacle> distinct(const std::vector<ir::Obstacle>& obstacles) {
  std::vector<ir::Obstacle> kept;
  std::set<std::pair<std::string, std::string>> seen;
  for (const ir::Obstacle& obstacle : obstacles) {
    const std::string place = obstacle.position != nullptr ? to_string(*obstacle.position) : "";
    if (!obstacle.tag.empty() && seen.emplace(obstacle.message, place).second) kept.push_back(obstacle);
  }
  return kept;
}

/// Returns false if an obstacle has ended the walk.
bool try_task(Context& context, const ObjectRef& task, std::span<const ObjectRef> arguments) {
  try {
    run_task(context, task, arguments);
    return true;
  } catch (const ir::Unsupported& unsupported) {
    context.obstacles.insert(context.obstacles.end(), unsupported.obstacles.begin(), unsupported.obstacles.end());
  } catch (const HostError& error) {
    context.obstacles.push_back({"class", error.what(), "", context.builder.position});
  }
  return false;
}

/// Each way through a list or tree of the host is translated apart, which is then why the code is too large.
void blame_linked_objects(Context& context) {
  constexpr int kManyLinks = 24;
  const std::vector<Path>& paths = context.sketch.paths;
  std::map<Field, int> links;
  for (const Path& path : paths) {
    const bool is_link = path.step == Path::Step::Field && path.field.descriptor.starts_with("L") &&
                         paths[path.parent].field.owner == path.field.owner;
    if (!is_link || ++links[path.field] < kManyLinks) continue;
    for (ir::Obstacle& obstacle : context.obstacles) {
      if (obstacle.tag != "too-large") continue;
      obstacle = {"linked-data",
                  "it follows " + short_name(*path.field.owner, path.field.name) +
                      " through more objects than a kernel can tell apart",
                  "keep the nodes in an array, with indexes in place of references", obstacle.position};
    }
  }
}

/// The code around the obstacles may still show that plain Java is no way out.
[[noreturn]] void give_up(Context& context, bool has_reached_end) {
  blame_linked_objects(context);
  std::vector<ir::Obstacle> departures = context.sketch.departures;
  if (has_reached_end && context.grid != nullptr && context.routines.empty()) {
    for (ir::Node* unknown : ir::collect(context.sketch.module.entry().body(), ir::Op::Call)) {
      unknown->replace_with({context.builder.constant(unknown->result()->type, 0)});
    }
    finish(context);
    departures = departures_from_java(context.sketch);
  } else {
    context.paths.finish_outline();
  }
  std::ranges::copy(departures, std::back_inserter(context.obstacles));
  throw Untranslatable(distinct(context.obstacles), std::move(context.sketch));
}

}  // namespace

Sketch build_sketch(Host& host, const ObjectRef& task, std::span<const ObjectRef> arguments) {
  Classes classes(host);
  MethodPlans plans;
  for (Lessons lessons;;) {
    Sketch sketch;
    sketch.module.add("task");
    KernelPolicy policy(host, classes, plans, lessons, sketch);
    Context& context = policy.context();
    const bool has_reached_end = try_task(context, task, arguments);
    if (context.must_restart) continue;
    sketch.sources = classes.versions();
    sketch.departures = distinct(convert_half_values(context));
    if (context.obstacles.empty()) {
      finish(context);
      return sketch;
    }
    if (lessons.is_gathering || context.walker.is_exhausted()) give_up(context, has_reached_end);
    lessons.is_gathering = true;
  }
}

bool is_outdated(Host& host, const Sketch& sketch) {
  return std::ranges::any_of(sketch.awaited_classes, [&](const Class* type) {
    return host.initialization_of(*type) != Initialization::NotStarted;
  });
}

bool is_redefined(Host& host, const Sketch& sketch) {
  return std::ranges::any_of(sketch.sources,
                             [&](const auto& source) { return host.version_of(*source.first) != source.second; });
}

std::vector<ir::Obstacle> departures_from_java(const Sketch& sketch) {
  std::vector<ir::Obstacle> departures = sketch.departures;
  if (!sketch.uses_grid) return departures;
  for (const ir::Remark& race : ir::find_repaired_races(sketch.module)) {
    departures.push_back({std::string(kNotJava), race.message, "", race.position});
  }
  return departures;
}

}  // namespace landspout::frontend
