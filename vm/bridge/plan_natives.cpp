// The native methods for graphs and plans.
#include <variant>

#include "vm/bridge/natives.h"
#include "vm/taskgraph/calls/direct_calls.h"
#include "vm/taskgraph/graph_directory.h"
#include "vm/taskgraph/plan.h"

namespace landspout::bridge {
namespace {

using taskgraph::Graph;
using taskgraph::Grid;
using taskgraph::Plan;

/// What Java holds as a long.
using Handle = std::variant<std::shared_ptr<Graph>, Plan>;

const std::shared_ptr<Graph>& graph_at(jlong handle) {
  return std::get<std::shared_ptr<Graph>>(*reinterpret_cast<Handle*>(handle));
}
taskgraph::Definition& definition_at(jlong handle) { return graph_at(handle)->definition(); }
Plan& plan_at(jlong handle) { return std::get<Plan>(*reinterpret_cast<Handle*>(handle)); }

std::string text(jstring string) { return from_java(string).value_or(""); }

std::vector<frontend::ObjectRef> elements_of(jobjectArray array, frontend::ObjectRef (*refer)(jobject)) {
  std::vector<frontend::ObjectRef> elements(jni()->GetArrayLength(array));
  for (jsize i = 0; auto& element : elements) element = refer(Local(jni()->GetObjectArrayElement(array, i++)).get());
  return elements;
}

/// Borrows the thread's storage, so that executing allocates nothing. A task in Java may execute another plan
/// meanwhile.
class Grids {
 public:
  explicit Grids(jlongArray words) : grids_(std::move(spare())) {
    constexpr size_t kWords = sizeof(Grid) / sizeof(jlong);
    grids_.resize(words != nullptr ? jni()->GetArrayLength(words) / kWords : 0);
    if (grids_.empty()) return;
    jni()->GetLongArrayRegion(words, 0, static_cast<jsize>(grids_.size() * kWords),
                              reinterpret_cast<jlong*>(grids_.data()));
  }
  ~Grids() { spare() = std::move(grids_); }
  std::span<const Grid> get() const { return grids_; }

 private:
  static std::vector<Grid>& spare() {
    thread_local std::vector<Grid> storage;
    return storage;
  }
  std::vector<Grid> grids_;
};

void destroy(jlong handle) { delete reinterpret_cast<Handle*>(handle); }

jlong create_graph(jstring name, jobject keeper) {
  taskgraph::Definition definition{
      .name = text(name), .default_device = &runtime().devices.default_device(), .keeper = keep_weakly(keeper)};
  return reinterpret_cast<jlong>(new Handle(taskgraph::make_listed_graph(runtime(), std::move(definition))));
}

void add_task(jlong graph, jstring id, jstring device, jobject code, jobjectArray arguments) {
  taskgraph::Definition& definition = definition_at(graph);
  taskgraph::Task task{
      .name = definition.name + "." + text(id), .device = definition.default_device, .code = keep_weakly(code)};
  task.grid = taskgraph::grid_from(runtime().properties(), task.name);
  if (const auto name = from_java(device)) task.device = &runtime().devices.device_named(*name, task.name + ".device");
  task.arguments = elements_of(arguments, keep_weakly);
  definition.tasks.push_back(std::move(task));
}

void make_external(jlong graph, jboolean is_library, jstring source, jstring entry, jintArray accesses,
                   jintArray atomics, jint math_mode) {
  taskgraph::External external{is_library != 0, text(source), text(entry), {}, ints_of(atomics), math_mode};
  for (const int32_t access : ints_of(accesses)) external.accesses.push_back(static_cast<taskgraph::Access>(access));
  definition_at(graph).tasks.back().external = std::move(external);
}

void declare(jlong graph, jint kind, jint mode, jstring producer, jobject object) {
  definition_at(graph).declarations.push_back({static_cast<taskgraph::Declaration::Kind>(kind),
                                               static_cast<taskgraph::Mode>(mode), text(producer),
                                               keep_weakly(object)});
}

void consume_from(jlong graph, jlong producer) {
  taskgraph::Declaration& declaration = definition_at(graph).declarations.back();
  declaration.producer = definition_at(producer).name;
  declaration.producer_id = definition_at(producer).id;
}

jlong create_plan(jlongArray array) {
  std::vector<jlong> handles(jni()->GetArrayLength(array));
  jni()->GetLongArrayRegion(array, 0, static_cast<jsize>(handles.size()), handles.data());
  std::vector<std::shared_ptr<Graph>> graphs;
  for (const jlong handle : handles) graphs.push_back(graph_at(handle));
  return reinterpret_cast<jlong>(new Handle(std::in_place_type<Plan>, runtime(), std::move(graphs)));
}

void configure(jlong plan, jint graph, jstring key, jstring value) {
  plan_at(plan).configure(graph, text(key), text(value));
}

void set_device(jlong plan, jint graph, jstring task, jint device) {
  plan_at(plan).set_device(graph, from_java(task), device_with(device));
}

jint device_of(jlong plan, jint graph) { return id_of(plan_at(plan).device_of(graph)); }

jstring verdict_on(jlong plan, jstring task, jintArray numbers) {
  const taskgraph::Verdict verdict = plan_at(plan).verdict_on(text(task));
  const std::array<jint, 2> values{id_of(*verdict.device), verdict.parallelism == taskgraph::Parallelism::Parallel};
  jni()->SetIntArrayRegion(numbers, 0, values.size(), values.data());
  return to_java(verdict.reason).release();
}

void execute(jlong plan, jint graph, jlongArray grids) { plan_at(plan).execute(graph, Grids(grids).get()); }
void compile(jlong plan, jint graph, jlongArray grids) { plan_at(plan).compile(graph, Grids(grids).get()); }

void upload(jlong plan, jint graph, jlongArray grids, jobject object) {
  plan_at(plan).upload(graph, Grids(grids).get(), keep(object));
}

void download(jlong plan, jint graph, jobject object, jlong offset, jlong bytes) {
  plan_at(plan).download(graph, keep(object),
                         bytes < 0 ? std::nullopt : std::optional(std::pair<size_t, size_t>(offset, bytes)));
}

void map_region(jlong plan, jobject to, jobject from, jlong offset, jint from_graph, jint to_graph) {
  plan_at(plan).map_region(keep(to), keep(from), offset, from_graph, to_graph);
}

void serve_call(jlong address, jobject code, jobjectArray arguments) {
  auto& order = *reinterpret_cast<system::CallOrder*>(address);
  static auto* calls = new taskgraph::DirectCalls(runtime(), *order.excuses);
  calls->serve(order, keep(code), elements_of(arguments, keep));
}

void free_memory(jlong plan) { plan_at(plan).free_memory(); }
jlong memory_usage(jlong plan, jint graph) { return static_cast<jlong>(plan_at(plan).memory_usage(graph)); }
jlong profile_value(jlong plan, jint graph, jstring key) { return plan_at(plan).profile_value(graph, text(key)); }
jstring profile_log(jlong plan, jint graph) { return to_java(plan_at(plan).profile_log(graph)).release(); }
void clear_profiles(jlong plan) { plan_at(plan).clear_profiles(); }

void trace(jstring category, jstring name, jlong start, jlong end) {
  const auto time = [](jlong nanoseconds) {
    return taskgraph::Clock::time_point(std::chrono::nanoseconds(nanoseconds));
  };
  runtime().trace.add(text(category), text(name), time(start), time(end));
}

}  // namespace

#define STRING "Ljava/lang/String;"
#define OBJECT "Ljava/lang/Object;"

std::vector<JNINativeMethod> plan_natives() {
  return {
      native<destroy>("destroy", "(J)V"),
      native<create_graph>("createGraph", "(" STRING "Ljava/util/Set;)J"),
      native<add_task>("addTask", "(J" STRING STRING OBJECT "[" OBJECT ")V"),
      native<make_external>("makeExternal", "(JZ" STRING STRING "[I[II)V"),
      native<declare>("declare", "(JII" STRING OBJECT ")V"),
      native<consume_from>("consumeFrom", "(JJ)V"),
      native<create_plan>("createPlan", "([J)J"),
      native<configure>("configure", "(JI" STRING STRING ")V"),
      native<set_device>("setDevice", "(JI" STRING "I)V"),
      native<device_of>("deviceOf", "(JI)I"),
      native<verdict_on>("verdictOn", "(J" STRING "[I)" STRING),
      native<execute>("execute", "(JI[J)V"),
      native<compile>("compile", "(JI[J)V"),
      native<upload>("upload", "(JI[J" OBJECT ")V"),
      native<download>("download", "(JI" OBJECT "JJ)V"),
      native<map_region>("mapRegion", "(J" OBJECT OBJECT "JII)V"),
      native<serve_call>("serveCall", "(J" OBJECT "[" OBJECT ")V"),
      native<free_memory>("freeMemory", "(J)V"),
      native<memory_usage>("memoryUsage", "(JI)J"),
      native<profile_value>("profileValue", "(JI" STRING ")J"),
      native<profile_log>("profileLog", "(JI)" STRING),
      native<clear_profiles>("clearProfiles", "(J)V"),
      native<trace>("trace", "(" STRING STRING "JJ)V"),
  };
}

}  // namespace landspout::bridge
