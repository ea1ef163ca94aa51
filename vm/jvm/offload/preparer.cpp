#include "vm/jvm/offload/preparer.h"

#include <condition_variable>
#include <cstdio>
#include <cstdlib>
#include <deque>
#include <mutex>
#include <thread>
#include <utility>

#include "vm/jvm/jni/handles.h"
#include "vm/jvm/threads/java_thread.h"
#include "vm/jvm/threads/world.h"

namespace landspout::jvm {
namespace {

struct Job {
  jobject kept;
  std::function<void(Object*)> run;
};

struct Jobs {
  std::mutex mutex;
  std::condition_variable changed;
  std::deque<Job> waiting;
  bool has_thread = false;
  bool is_busy = false;
  bool is_stopped = false;
};

Jobs& jobs() {
  static Jobs all;
  return all;
}

Job next_job() {
  std::unique_lock lock(jobs().mutex);
  jobs().is_busy = false;
  jobs().changed.wait(lock, [] { return !jobs().waiting.empty() && !jobs().is_stopped; });
  jobs().is_busy = true;
  Job job = std::move(jobs().waiting.front());
  jobs().waiting.pop_front();
  return job;
}

void work() {
  const Thread* thread = attach_current_thread("landspout-offload", nullptr, /*is_daemon=*/true);
  while (thread) {
    Job job{};
    run_outside(*thread, [&] { job = next_job(); });
    job.run(object_of(job.kept));
    delete_global(job.kept);
  }
}

}  // namespace

void prepare_meanwhile(Object* kept, std::function<void(Object*)> job) {
  jobject handle = new_global(kept, /*is_weak=*/false);
  const std::lock_guard lock(jobs().mutex);
  jobs().waiting.push_back({handle, std::move(job)});
  jobs().changed.notify_one();
  if (!std::exchange(jobs().has_thread, true)) std::thread(work).detach();
}

void stop_preparing() {
  const std::lock_guard lock(jobs().mutex);
  jobs().is_stopped = true;
  if (!jobs().is_busy) return;
  // The handler that is added last runs first.
  on_exit(
      [](int status, void*) {
        std::fflush(nullptr);
        std::_Exit(status);
      },
      nullptr);
}

}  // namespace landspout::jvm
