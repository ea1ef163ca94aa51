#include "ir/evaluator.h"
#include "ir/analysis/heap.h"

#include <algorithm>
#include <unordered_map>
#include <utility>

#include "ir/error.h"
#include "ir/fold.h"
#include "ir/sort_key.h"
#include "ir/walk.h"
#include "ir/warp_operations.h"

namespace landspout::ir {
namespace {

constexpr int kWarpSize = 32;
constexpr int kMaxCallDepth = 1000;

using Extent = std::array<int32_t, 3>;
using Buffers = std::unordered_map<const Node*, Bits>;

/// An element that a CopyAsync has read, and writes only once the work-item waits for it.
struct Arrival {
  Machine::Access cell;
  Bits value;
  int batch;
};

/// One function's run, or one work-item's. Regions nest, so the next node is all the control state there is.
struct Activation {
  std::vector<Bits> values;
  const Node* next = nullptr;  ///< Null once it has ended.
  Extent group_id{};
  Extent local_id{};
  Buffers private_buffers;
  std::vector<Arrival> arrivals;
  int batches = 0;

  Bits get(const Value* value) const { return value->is_constant() ? value->bits : values[value->id]; }
  void set(const Value* value, Bits bits) { values[value->id] = bits; }
  bool waits_at(Op op) const { return next != nullptr && next->op == op; }
  bool waits_for_warp() const { return next != nullptr && is_warp_operation(next->op); }
};

Extent unflatten(int64_t number, Extent extent) {
  return {static_cast<int32_t>(number % extent[0]), static_cast<int32_t>(number / extent[0] % extent[1]),
          static_cast<int32_t>(number / extent[0] / extent[1])};
}

int64_t volume(Extent extent) { return std::ranges::min(extent) <= 0 ? 0 : int64_t{extent[0]} * extent[1] * extent[2]; }

class Evaluator {
 public:
  Evaluator(const Module& module, Machine& machine) : module_(module), machine_(machine) {}

  std::vector<Bits> call(const Function& function, std::span<const Bits> arguments) {
    require(++depth_ < kMaxCallDepth, "calls nest too deeply for the evaluator");
    Activation run = start(function, arguments);
    resume(run);
    require(run.next == nullptr, "a barrier or shuffle lies outside every Grid");
    --depth_;
    return passed_;
  }

  std::optional<Failure> failure;

 private:
  static Activation start(const Function& function, std::span<const Bits> arguments) {
    require(arguments.size() == function.parameters().size(), "wrong number of arguments");
    Activation run{.values = std::vector<Bits>(function.value_count()), .next = function.body().first()};
    for (size_t i = 0; i < arguments.size(); ++i) run.set(function.parameters()[i], arguments[i]);
    return run;
  }

  /// Goes on until the end, a barrier or an operation of the whole warp.
  void resume(Activation& run) {
    while (run.next != nullptr && !run.waits_at(Op::Barrier) && !run.waits_for_warp()) {
      run.next = step(run, *run.next);
      if (failure) run.next = nullptr;
    }
    if (run.next == nullptr) release(run.private_buffers);
  }

  void release(Buffers& buffers) {
    for (const auto& [node, buffer] : buffers) machine_.release(buffer);
    buffers.clear();
  }

  /// Reads all operands before any is assigned, because loop arguments may trade places.
  const std::vector<Bits>& read(const Activation& run, const Node& node, size_t first = 0) {
    passed_.clear();
    for (size_t i = first; i < node.operands().size(); ++i) passed_.push_back(run.get(node.operand(i)));
    return passed_;
  }

  void assign(Activation& run, const Values& values, size_t first = 0) const {
    for (size_t i = first; i < values.size(); ++i) run.set(values[i], passed_[i - first]);
  }

  static bool is_parallel(const Node& node) { return node.attributes.loop != LoopKind::Sequential; }

  const Node* iterate(const Node& loop) {
    if (is_parallel(loop)) machine_.switch_to(iterations_++, 0, 0);
    return loop.region().first();
  }

  const Node* finish(Activation& run, const Node& node) {
    if (is_parallel(node)) machine_.leave(node);
    assign(run, node.results());
    return node.next();
  }

  const Node* continue_for(Activation& run, const Node& loop, Bits index) {
    if (index >= run.get(loop.operand(1))) return finish(run, loop);
    run.set(loop.region().argument(0), index);
    assign(run, loop.region().arguments(), 1);
    return iterate(loop);
  }

  const Node* yield(Activation& run, const Node& owner) {
    if (owner.op == Op::Grid) return nullptr;
    if (owner.op == Op::For) {
      const Bits index = run.get(owner.region().argument(0));
      const Bits step = run.get(owner.operand(2));
      require(step > 0 && index <= max_of(owner.operand(0)->type) - step, "a For's step is not positive or overflows");
      return continue_for(run, owner, index + step);
    }
    if (owner.op != Op::Loop) return finish(run, owner);
    assign(run, owner.region().arguments());
    return iterate(owner);
  }

  const Node* jump(Activation& run, const Node& exit) {
    for (const Node* left = exit.owner(); left != exit.target && left->op != Op::Grid; left = left->owner()) {
      if (is_parallel(*left)) machine_.leave(*left);
    }
    return exit.op == Op::Break ? finish(run, *exit.target) : nullptr;
  }

  const Node* step(Activation& run, const Node& node) {
    if (is_parallel(node)) machine_.enter(node);
    const std::vector<Bits>& in = read(run, node, node.op == Op::For ? ForLoop::kFirstInitial : 0);
    switch (node.op) {
      case Op::If: return node.region(in[0] != 0 ? 0 : 1).first();
      case Op::Block: return node.region().first();
      case Op::Loop: return yield(run, node);
      case Op::For: return continue_for(run, node, run.get(node.operand(0)));
      case Op::Yield: return yield(run, *node.owner());
      case Op::Break:
      case Op::Return: return jump(run, node);
      case Op::Unreachable: throw InternalError("reached an Unreachable");
      default: execute(run, node, in); return node.next();
    }
  }

  void execute(Activation& run, const Node& node, const std::vector<Bits>& in) {
    if (is_access(node.op)) return access(run, node, in);
    switch (node.op) {
      case Op::GroupId: return run.set(node.result(), run.group_id[node.attributes.dimension]);
      case Op::LocalId: return run.set(node.result(), run.local_id[node.attributes.dimension]);
      case Op::Alloc: return run.set(node.result(), allocate(run, node, static_cast<int32_t>(in[0])));
      case Op::UsesTensorCores: return run.set(node.result(), false);
      case Op::Fence: return;
      case Op::CopyAsync: return start_copy(run, node, in);
      case Op::AwaitCopies: return await_copies(run, static_cast<int>(in[0]));
      case Op::AwaitPanels: return assign(run, node.results());
      case Op::Sort: return sort(node, in);
      case Op::Copy: return copy(node, in);
      case Op::Print: return machine_.print(node, in);
      case Op::FrameState:
      case Op::Checkpoint: return;
      case Op::Guard:
        if (in[0] == 0) failure = Failure{check_of(node), {in.begin() + 1, in.end()}};
        return;
      case Op::Call:
        call(*module_.find(node.attributes.symbol), in);
        if (!failure) assign(run, node.results());
        return;
      case Op::Grid: return run_groups(node, node.region(), run, extent_at(0), extent_at(3));
      case Op::Launch: return launch(node);
      default: break;
    }
    std::optional<Bits> result;
    if (is_pure(node.op) && !in.empty()) result = fold(node.op, node.result()->type, node.operands().back()->type, in);
    if (!result) throw InternalError("the evaluator has no Java heap for " + std::string(name_of(node.op)));
    run.set(node.result(), *result);
  }

  Bits allocate(Activation& run, const Node& node, int32_t count) {
    const Space space = node.result()->buffer.space;
    if (space == Space::Global) return machine_.allocate(node, count);
    const auto [entry, is_new] = (space == Space::Local ? local_buffers_ : run.private_buffers).try_emplace(&node);
    if (!is_new && space == Space::Local) return entry->second;
    if (!is_new) machine_.release(entry->second);
    return entry->second = machine_.allocate(node, count);
  }

  void access(Activation& run, const Node& node, const std::vector<Bits>& in) {
    const auto cell = [&](size_t offset) { return Machine::Access{node, in[0], static_cast<int32_t>(in[1] + offset)}; };
    const size_t width = node.op == Op::Store ? in.size() - 2 : node.results().size();
    require(in[1] % width == 0, "a wide access is not aligned");
    if (node.op == Op::Store) {
      for (size_t i = 0; i < width; ++i) machine_.store(cell(i), in[2 + i]);
      return;
    }
    for (size_t i = 0; i < width; ++i) run.set(node.result(i), machine_.load(cell(i)));
    const Bits old = run.get(node.result());
    if (node.op == Op::CompareAndSwap && old == in[2]) machine_.store(cell(0), in[3]);
    if (node.op != Op::Atomic) return;
    const Type type = node.result()->type;
    machine_.store(cell(0), fold(node.attributes.combiner, type, type, std::array{old, in[2]}).value_or(in[2]));
  }

  void sort(const Node& node, const std::vector<Bits>& in) {
    const auto cell = [&](Bits offset) { return Machine::Access{node, in[0], static_cast<int32_t>(in[1] + offset)}; };
    const Element element = node.operand(0)->buffer.element;
    std::vector<Bits> values;
    for (Bits i = 0; i < in[2]; ++i) values.push_back(machine_.load(cell(i)));
    std::ranges::sort(values, {}, [element](Bits bits) -> Bits {
      if (element == Element::F32) return key_of_float(static_cast<int32_t>(bits));
      return element == Element::F64 ? key_of_float(bits) : bits;
    });
    for (Bits i = 0; i < in[2]; ++i) machine_.store(cell(i), values[i]);
  }

  void copy(const Node& node, const std::vector<Bits>& in) {
    for (Bits step = 0; step < in[4]; ++step) {
      const Bits i = in[5] != 0 ? in[4] - 1 - step : step;
      machine_.store({node, in[0], static_cast<int32_t>(in[1] + i)},
                     machine_.load({node, in[2], static_cast<int32_t>(in[3] + i)}));
    }
  }

  /// Until they arrive, the cells hold NaNs.
  void start_copy(Activation& run, const Node& node, const std::vector<Bits>& in) {
    require(in[3] % in[4] == 0 && (in[5] == 0 || in[1] % in[4] == 0), "a copy is not aligned");
    for (int32_t i = 0; i < in[4]; ++i) {
      const Bits value = in[5] != 0 ? machine_.load({node, in[0], static_cast<int32_t>(in[1] + i)}) : 0;
      run.arrivals.push_back({{node, in[2], static_cast<int32_t>(in[3] + i)}, value, run.batches});
      machine_.store(run.arrivals.back().cell, -1);
    }
  }

  void await_copies(Activation& run, int most_pending) {
    ++run.batches;
    for (const Arrival& arrival : std::exchange(run.arrivals, {})) {
      if (arrival.batch < run.batches - most_pending) {
        machine_.store(arrival.cell, arrival.value);
      } else {
        run.arrivals.push_back(arrival);
      }
    }
  }

  Extent extent_at(size_t first) const {
    return {static_cast<int32_t>(passed_[first]), static_cast<int32_t>(passed_[first + 1]),
            static_cast<int32_t>(passed_[first + 2])};
  }

  void launch(const Node& node) {
    const Function& kernel = *module_.find(node.attributes.symbol);
    const Extent counts = extent_at(0);
    const auto arguments = std::span(passed_).subspan(3);
    if (volume(counts) == 0 || machine_.launch(node, kernel, counts, arguments)) return;
    run_groups(node, kernel.body(), start(kernel, arguments), counts, kernel.group_size);
  }

  void run_groups(const Node& node, const Region& body, const Activation& outside, Extent counts, Extent sizes) {
    // Work-items that never wait for each other can take turns with one set of values.
    const bool meet = any_within(body, [](const Node* n) { return n->op == Op::Barrier || is_warp_operation(n->op); });
    std::vector<Activation> items(meet ? volume(sizes) : 1, Activation{.values = outside.values});
    machine_.enter(node);
    for (int64_t group = 0; group < volume(counts) && !failure; ++group) {
      for (int number = 0; number < volume(sizes) && !failure; ++number) {
        Activation& item = items[meet ? number : 0];
        item.next = body.first();
        item.group_id = unflatten(group, counts);
        item.local_id = unflatten(number, sizes);
        for (int d = 0; d < 3 && node.op == Op::Grid; ++d) {
          item.set(body.argument(d), item.group_id[d]);
          item.set(body.argument(3 + d), item.local_id[d]);
        }
        if (meet) continue;
        machine_.switch_to(group, number, 0);
        resume(item);
      }
      if (meet) run_together(group, items);
      release(local_buffers_);
    }
    machine_.leave(node);
  }

  void run_together(int64_t group, std::span<Activation> items) {
    for (int barriers = 0;; ++barriers) {
      for (size_t first = 0; first < items.size(); first += kWarpSize) {
        const auto warp = items.subspan(first, std::min<size_t>(kWarpSize, items.size() - first));
        do {
          for (size_t lane = 0; lane < warp.size() && !failure; ++lane) {
            machine_.switch_to(group, static_cast<int>(first + lane), barriers);
            resume(warp[lane]);
          }
        } while (!failure && (shuffle(warp) || work_on_matrices(warp)));
      }
      if (failure || !pass_barrier(items)) return;
    }
  }

  /// Completes the shuffle that the first waiting lane is at. A lane whose source is not there keeps its own value.
  static bool shuffle(std::span<Activation> warp) {
    const auto waiting = std::ranges::find_if(warp, [](const Activation& lane) { return lane.waits_at(Op::Shuffle); });
    if (waiting == warp.end()) return false;
    const Node& node = *waiting->next;
    for (Activation& lane : warp) {
      if (lane.next != &node) continue;
      const size_t source = lane.get(node.operand(1)) & (kWarpSize - 1);
      lane.set(node.result(),
               (source < warp.size() && warp[source].next == &node ? warp[source] : lane).get(node.operand(0)));
    }
    for (Activation& lane : warp) {
      if (lane.next == &node) lane.next = node.next();
    }
    return true;
  }

  bool work_on_matrices(std::span<Activation> warp) {
    if (std::ranges::none_of(warp, &Activation::waits_for_warp)) return false;
    const Node* node = warp[0].next;
    require(std::ranges::count(warp, node, &Activation::next) == kWarpSize, "only a part of a warp works on matrices");
    WarpValues operands;
    for (const Activation& lane : warp) operands.push_back(read(lane, *node));
    const WarpValues results = loads_matrices(node->op)     ? load_matrices(*node, operands, machine_)
                               : multiplies_panel(node->op) ? multiply_panel(*node, operands, machine_)
                                                            : multiply_matrices(*node, operands);
    for (size_t lane = 0; lane < warp.size(); ++lane) {
      for (const Value* result : node->results()) warp[lane].set(result, results[lane][result->index]);
      warp[lane].next = node->next();
    }
    return true;
  }

  bool pass_barrier(std::span<Activation> items) {
    const auto waiting = std::ranges::find_if(items, [](const Activation& item) { return item.next != nullptr; });
    if (waiting == items.end()) return false;
    const Node* barrier = waiting->next;
    const auto astray = std::ranges::find_if(items, [&](const Activation& item) { return item.next != barrier; });
    if (astray != items.end()) machine_.diverge(*barrier, astray->next);
    for (Activation& item : items) {
      if (item.next != nullptr) item.next = item.next->next();
    }
    return true;
  }

  const Module& module_;
  Machine& machine_;
  std::vector<Bits> passed_;  // The operands of the current node, on their way to results or arguments.
  Buffers local_buffers_;
  int64_t iterations_ = 0;
  int depth_ = 0;
};

}  // namespace

Outcome evaluate(const Module& module, std::span<const Bits> arguments, Machine& machine) {
  Evaluator evaluator(module, machine);
  std::vector<Bits> results = evaluator.call(module.entry(), arguments);
  if (evaluator.failure) results.clear();
  return {std::move(results), std::move(evaluator.failure)};
}

Check check_of(const Node& guard) {
  Check check{guard.attributes.reason, guard.attributes.symbol, guard.attributes.text, {}, guard.position};
  for (size_t i = 1; i < guard.operands().size(); ++i) check.detail_types.push_back(guard.operand(i)->type);
  if (state_of(guard) != nullptr) check.exception = "side-exit";
  return check;
}

}  // namespace landspout::ir
