#include "vm/jvm/jit/jit.h"

#include <fmt/core.h>
#include <pthread.h>

#include <algorithm>
#include <condition_variable>
#include <list>
#include <mutex>
#include <unordered_map>
#include <unordered_set>

#include "vm/jvm/boot/options.h"
#include "vm/jvm/jit/compiler_library.h"
#include "vm/jvm/jit/quick/quick_code.h"
#include "vm/jvm/runtime/exceptions.h"

namespace landspout::jvm::jit {
namespace {

constexpr size_t kCompilerStackBytes = size_t{16} << 20;
constexpr uint32_t kMaxCallPeriod = 256;

/// Heat is counted in calls. A loop outweighs the methods that it calls, because compiling it inlines them.
constexpr uint64_t kHeatPerIteration = 2;
constexpr uint64_t kHeatPerExit = 16;
constexpr uint32_t kIterationsPerCall = 4;

/// Wrong guesses before code is replaced. Each version has to make twice as many.
constexpr uint64_t kLeastPatience = 8;
constexpr uint64_t kCallsPerWrongGuess = 64;

/// A method, or the rest of one from a loop.
struct Unit {
  Method* method = nullptr;
  int32_t loop_bci = kWholeMethod;
  uint64_t heat = 0;
  uint32_t count = 0;  // Of the calls or iterations that have gone into the heat.
  std::list<QuickCode> quick_versions;
  Code* code = nullptr;
  std::vector<std::unique_ptr<Code>> versions;
  bool is_wanted = false;  // It is waiting, or being compiled.
  bool is_refused = false;

  bool is_settled() const { return code || is_refused; }
};

/// A call of a small method wastes less time in the interpreter, and its caller will inline it.
uint64_t heat_of_calls(const Method& method, uint64_t calls) {
  constexpr size_t kUsualSize = 32;
  return 1 + calls * std::clamp(method.code()->bytecode.size(), kUsualSize / 4, kUsualSize * 3 / 2) / kUsualSize;
}

std::string place_of(const Method& method, int32_t bci) {
  return fmt::format("{}.{}{}", method.owner->java_name(), method.name, bci < 0 ? "" : fmt::format("@{}", bci));
}

class Jit : public Compiler {
 public:
  explicit Jit(const JitSettings& settings)
      : settings_(settings), call_period_(std::clamp(std::bit_floor(settings.threshold), 2U, kMaxCallPeriod)) {
    set_compiler(*this, call_period_, loop_period());
  }

  void on_calls(Method& method) override {
    std::unique_lock lock(mutex_);
    Unit& unit = unit_for(method, kWholeMethod);
    if (unit.quick_versions.empty()) compile_quickly(unit);
    warm(unit, heat_of_calls(method, advance(unit, method.calls)), settings_.threshold, lock);
  }

  Entry on_loop(Method& method, uint32_t bci, uint32_t iterations_so_far) override {
    std::unique_lock lock(mutex_);
    Unit& whole = unit_for(method, kWholeMethod);
    Unit& rest = unit_for(method, static_cast<int32_t>(bci));
    const uint64_t long_loop = uint64_t{settings_.threshold} * kIterationsPerCall;
    const uint32_t iterations = advance(rest, iterations_so_far);
    const uint64_t heat = iterations * kHeatPerIteration;
    method.back_edges += iterations;
    if (whole.quick_versions.empty()) compile_quickly(whole);
    if (whole.code && !whole.is_refused && whole.code->wrong_guesses > whole.code->version) {
      // A side exit has led here. Better code for the method may make a second way in needless.
      replace(whole, heat, lock);
    } else if (whole.is_settled() || method.back_edges / long_loop >= method.calls) {
      warm(rest, heat, long_loop * kHeatPerIteration, lock);
    }
    if (method.calls > 1)
      warm(whole, rest.code ? settings_.threshold / 4 : iterations / kIterationsPerCall, settings_.threshold, lock);
    return rest.code ? rest.code->entry : nullptr;
  }

  void on_side_exit(Code& code, const InlinedPosition& position, Guess guess) {
    if (settings_.prints && (guess == kNoGuess || code.wrong_guesses == 0)) {
      fmt::print(stderr, "[jit] left {} at {}: {}\n", place_of(*code.method, code.loop_bci),
                 place_of(*position.method, position.bci), guess == kNoGuess ? "exception" : "wrong guess");
    }
    if (guess == kNoGuess) return;
    std::unique_lock lock(mutex_);
    wrong_guesses_.insert(guess);
    Unit& unit = unit_for(*code.method, code.loop_bci);
    const uint64_t patience = std::max(kLeastPatience, settings_.threshold / kCallsPerWrongGuess)
                              << std::min(code.version, 32U);
    if (unit.code != &code || unit.is_refused || ++code.wrong_guesses < patience) return;
    replace(unit, code.loop_bci == kWholeMethod ? kHeatPerExit : loop_period() * kHeatPerIteration, lock);
  }

  void renew_quick_code(Method& method) {
    const std::lock_guard lock(mutex_);
    if (method.translation.load()->quick_exits_left < 0) compile_quickly(unit_for(method, kWholeMethod));
  }

  bool was_wrong(Guess guess) {
    const std::lock_guard lock(mutex_);
    return wrong_guesses_.contains(guess);
  }

  void forget(const Class& klass) {
    std::unique_lock lock(mutex_);
    std::erase_if(waiting_, [&](const Unit* unit) { return unit->method->owner == &klass; });
    changed_.wait(lock, [&] { return !compiling_ || compiling_->owner != &klass; });
    for (const Method& method : klass.methods) units_.erase(&method);
  }

  void stop() {
    std::unique_lock lock(mutex_);
    is_stopped_ = true;
    changed_.wait(lock, [&] { return !is_busy_; });
  }

 private:
  uint32_t loop_period() const { return call_period_ * kIterationsPerCall; }

  Unit& unit_for(Method& method, int32_t loop_bci) {
    std::list<Unit>& units = units_[&method];
    const auto found = std::ranges::find(units, loop_bci, &Unit::loop_bci);
    return found != units.end() ? *found : units.emplace_back(&method, loop_bci);
  }

  /// Threads race, so a counter can seem to go back.
  uint32_t advance(Unit& unit, uint32_t count) const {
    return std::min(count - std::exchange(unit.count, count), loop_period());
  }

  void compile_quickly(Unit& unit) {
    const size_t version = std::min<size_t>(unit.quick_versions.size(), 20);
    unit.method->translation.load()->quick_exits_left = int64_t{call_period_} << (2 * version);
    const Entry entry = unit.quick_versions.emplace_back(*unit.method, loop_period()).entry();
    if (entry && !unit.code) unit.method->set_code(entry);
  }

  void warm(Unit& unit, uint64_t heat, uint64_t threshold, std::unique_lock<std::mutex>& lock) {
    if (unit.is_settled()) return;
    unit.heat += heat;
    if (unit.heat >= threshold && !unit.is_wanted) request(unit, lock);
  }

  void replace(Unit& unit, uint64_t heat, std::unique_lock<std::mutex>& lock) {
    unit.heat += heat;
    if (!unit.is_wanted) request(unit, lock);
  }

  void request(Unit& unit, std::unique_lock<std::mutex>& lock) {
    if (is_stopped_ || !settings_.optimizes) return;
    if (!has_thread_) is_busy_ = has_thread_ = start_thread();
    if (!has_thread_) return;
    unit.is_wanted = true;
    waiting_.push_back(&unit);
    changed_.notify_all();
    if (settings_.waits) changed_.wait(lock, [&] { return !unit.is_wanted; });
  }

  bool start_thread() {
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, kCompilerStackBytes);
    pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
    pthread_t thread{};
    const auto run = [](void* self) -> void* { static_cast<Jit*>(self)->serve(); };
    const bool has_started = pthread_create(&thread, &attributes, run, this) == 0;
    pthread_attr_destroy(&attributes);
    return has_started;
  }

  [[noreturn]] void serve() {
    pthread_setname_np(pthread_self(), "jit");
    const Compile compile = load_compiler();
    Thread* thread = Thread::create();  // The compiler reads constants from the heap.
    if (thread) thread->enter();
    for (;;) {
      std::unique_ptr<Code> code = take_hottest();
      std::string problem;
      const int64_t start = monotonic_nanos();
      if (compile && thread) compile(runtime(), *code, problem);
      if (settings_.prints) {
        fmt::print(stderr, "[jit] compiled {} in {} us: {}\n", place_of(*code->method, code->loop_bci),
                   (monotonic_nanos() - start) / 1000,
                   code->entry ? fmt::format("{}", reinterpret_cast<void*>(code->entry)) : "refused, " + problem);
      }
      install(std::move(code));
    }
  }

  /// The others cool down, and those that have stopped running, perhaps because they were inlined, drop out.
  std::unique_ptr<Code> take_hottest() {
    std::unique_lock lock(mutex_);
    is_busy_ = false;
    compiling_ = nullptr;
    changed_.notify_all();
    changed_.wait(lock, [&] { return !waiting_.empty() && !is_stopped_; });
    is_busy_ = true;
    Unit* hottest = *std::ranges::max_element(waiting_, {}, &Unit::heat);
    compiling_ = hottest->method;
    std::erase(waiting_, hottest);
    for (Unit* unit : waiting_) {
      unit->heat /= 2;
      unit->is_wanted = settings_.waits || unit->code || unit->heat >= call_period_;
    }
    std::erase_if(waiting_, [](const Unit* unit) { return !unit->is_wanted; });
    return std::make_unique<Code>(hottest->method, hottest->loop_bci, hottest->code ? hottest->code->version + 1 : 0);
  }

  void install(std::unique_ptr<Code> code) {
    const std::lock_guard lock(mutex_);
    Unit& unit = unit_for(*code->method, code->loop_bci);
    unit.is_refused = !code->entry;
    unit.is_wanted = false;
    unit.heat = 0;
    if (code->entry) {
      if (unit.loop_bci == kWholeMethod) unit.method->set_code(code->entry);
      code->kept = {};
      unit.code = unit.versions.emplace_back(std::move(code)).get();
    }
  }

  const JitSettings settings_;
  const uint32_t call_period_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::unordered_map<const Method*, std::list<Unit>> units_;
  std::vector<Unit*> waiting_;
  std::unordered_set<Guess> wrong_guesses_;
  const Method* compiling_ = nullptr;
  bool has_thread_ = false;
  bool is_busy_ = false;
  bool is_stopped_ = false;
};

Jit& instance() {
  static Jit jit(vm_options().jit);
  return jit;
}

}  // namespace

void start() {
  if (vm_options().jit.is_enabled) instance();
}

void stop() {
  if (vm_options().jit.is_enabled) instance().stop();
}

void forget(const Class& klass) {
  if (vm_options().jit.is_enabled) instance().forget(klass);
}

void note_side_exit(Code& code, const InlinedPosition& position, Guess guess) {
  instance().on_side_exit(code, position, guess);
}

void renew_quick_code(Method& method) { instance().renew_quick_code(method); }

bool was_wrong(Guess guess) { return instance().was_wrong(guess); }

}  // namespace landspout::jvm::jit
