// A snapshot of a task graph, with its data and what it remembers from one execution to the next.
#pragma once
#include "vm/taskgraph/errors.h"
#include "vm/taskgraph/execute/progress.h"
#include "vm/taskgraph/report/lost_results.h"

namespace landspout::taskgraph {

/// Finds the buffer in which another graph has a value for a consumed leaf; null if none has one.
using Producers = std::function<std::shared_ptr<Buffer>(const Declaration& consumption, const Leaf& leaf)>;

/// What one execution is given by its plan.
struct Request {
  const std::shared_ptr<const Settings>& settings;
  std::span<const Grid> grids;  ///< One for each task, or none.
  const Producers& producers;
  Audience audience = Audience::Host;
};

/// Whoever calls it holds its mutex.
class Graph {
 public:
  Graph(Runtime& runtime, Definition definition);
  ~Graph() { weigh(0); }

  std::recursive_mutex& mutex() { return mutex_; }
  /// May be added to until the first request.
  Definition& definition() { return state_.definition; }
  const Residency& data() const { return state_.data; }
  Profile& profile() { return state_.profile; }
  Device& wanted_device(const Settings& settings, size_t task) const;
  /// Nothing unless the task has been compiled for the device that these settings want.
  std::optional<Verdict> verdict(const Settings& settings, size_t task) const;

  /// Changes nothing that a program could see of the data.
  void compile(const Request& request);
  void execute(const Request& request);
  /// Takes the host's value for those of `leaves` that it uses; without them, for all that a first execution would.
  void upload(const Request& request, const std::vector<LeafRef>* leaves);

  /// The leaves that the graph may have for the groups.
  std::vector<LeafRef> leaves_of_groups(const Reach& reach);
  /// Returns false, and does nothing, if the graph has no value of its own for the leaf.
  bool download(const Piece& piece, Lanes& lanes);
  /// Makes `to` another name for `source` or, at an offset in bytes, a copy of a part of it.
  void map(const LeafRef& to, const std::shared_ptr<Buffer>& source, size_t offset);
  /// The buffer to map another array onto.
  std::shared_ptr<Buffer> share(const LeafRef& leaf);
  /// Null unless the graph has a value for the leaf.
  std::shared_ptr<Buffer> value_of(const Leaf& leaf);
  /// For a graph of another plan that is about to consume from it.
  void expect_consumers();
  /// The program or another graph asks for the leaf, so writing it was not in vain.
  void note_wanted(const Leaf& leaf) { lost_results_.note_wanted(state_, leaf); }
  /// Orders the latest executions of all graphs; 0 before the first.
  uint64_t last_run() const { return last_run_; }
  void free_memory();
  uint64_t memory_usage() const;

  /// Set once it shares a buffer with a graph of another plan.
  std::atomic<bool> is_linked_across_plans = false;

 private:
  /// The buffers' states before and after the work that the lanes hold.
  struct Repetition {
    std::vector<Buffer::State> before;
    std::vector<Buffer::State> after;
    /// If the two are equal: Buffer::changes() when the buffers were last found in that state.
    std::optional<uint64_t> steady_since = std::nullopt;
  };

  /// Brings the schedule up to date with the settings, the grids, the heap and, if there are any, the producers.
  void update(const Request& request, const Producers* producers);
  void place(size_t task);
  void apply_settings(const std::shared_ptr<const Settings>& settings);
  void follow_grids(std::span<const Grid> grids);
  void follow_heap();
  void follow_tasks();
  bool follow_declarations();
  bool set_apart(const std::set<frontend::Field>& fields);
  void unbind();
  bool follow_producers(const Producers* producers);
  void follow_move();
  void relink(const Producers* producers);
  /// Makes up for deferred stores first.
  void drop_schedule();
  /// Before something changes that a remainder relies on.
  void stop_deferring();
  void check_memory_limit() const;
  void weigh(int64_t bytes);

  void run(const Request& request);
  bool try_repeat();
  bool go_on();
  void abandon();
  std::vector<Buffer::State> states() const;

  // In graph_recovery.cpp. They return if the execution can go on.
  void recover_from(const backends::DeviceError& error);
  void recover_from(const JavaError& error);
  void leave_devices(const backends::DeviceError& error);

  std::recursive_mutex mutex_;
  GraphState state_;
  Columns columns_;
  std::optional<Declarations> declarations_;
  std::unique_ptr<Schedule> schedule_;
  Progress progress_;
  LostResults lost_results_;
  Lanes lanes_;
  std::optional<Repetition> repetition_;
  std::vector<size_t> changeable_tasks_;  // Those that rely on something that the program may change.
  std::vector<Entry*> consumed_;
  std::shared_ptr<const Settings> ran_with_;
  Audience audience_ = Audience::Host;
  uint64_t last_run_ = 0;
  int64_t weight_ = 0;
  bool has_grids_ = false;
  bool is_running_ = false;
  bool is_compiled_ahead_ = false;
};

}  // namespace landspout::taskgraph
