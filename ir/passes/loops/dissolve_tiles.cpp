// A tile is written by a sweep: a nest of loops over its axes that stores each element once and does nothing else.
// Two rewrites repeat until neither applies:
// - a sweep is inlined into the loads that read what it wrote, and erased;
// - a loop that only repeats a sweep in which each element depends on its own last value goes inside that sweep.
#include "ir/passes/loops/dissolve_tiles.h"

#include <algorithm>

#include "ir/analysis/affine.h"
#include "ir/analysis/loop_nest.h"
#include "ir/clone.h"
#include "ir/edit.h"
#include "ir/passes/scalar/simplify.h"
#include "ir/transform/tiles.h"
#include "ir/walk.h"

namespace landspout::ir {
namespace {

/// How often an element may be computed, if that takes a loop, or a function such as exp().
constexpr double kMostRepeatsOfFold = 2;
constexpr double kMostRepeatsOfFunction = 4;
constexpr double kUnknownTrips = 1e6;
/// Beyond this, copies of copies would make the code grow without bound.
constexpr size_t kMostInlinedNodes = 2000;

bool is_tile(const Value* buffer) { return buffer->node != nullptr && is_tile_allocation(buffer->node); }

enum class Aim : uint8_t {
  NoTiles,
  /// Where tiles stay anyway: no element is computed twice, or within a fold, whose steps cannot run side by side.
  NoRepeats,
};

std::vector<Node*> nodes_of(Node* statement, const std::function<bool(const Node*)>& test) {
  std::vector<Node*> nodes = collect_if(*statement, test);
  if (test(statement)) nodes.insert(nodes.begin(), statement);
  return nodes;
}

std::vector<Node*> loads_of(Node* statement, const Value* buffer) {
  return nodes_of(statement, [&](const Node* node) { return node->op == Op::Load && node->operand(0) == buffer; });
}

/// The statement's only effect, if that is a Store.
Node* sole_store(Node* statement) {
  const std::vector<Node*> effects = nodes_of(statement, [](const Node* node) {
    return class_of(node->op) == OpClass::Write || (class_of(node->op) == OpClass::Effect && node->op != Op::Alloc);
  });
  return effects.size() == 1 && effects[0]->op == Op::Store && !escapes(*statement) ? effects[0] : nullptr;
}

/// The loops around `node` that lie within `statement`, outermost first.
std::vector<Node*> loops_between(const Node* statement, const Node* node) {
  std::vector<Node*> loops;
  for (; node != statement; node = node->owner()) {
    if (is_loop(node->owner()->op)) loops.insert(loops.begin(), node->owner());
  }
  return loops;
}

struct Sweep {
  Node* statement;
  Node* store;
  std::vector<ForLoop> axes;
  int64_t count = 1;

  Value* tile() const { return store->operand(0); }

  /// Copies what computes the element at `coordinates`, and gives the value that it would store.
  Value* element(Builder& builder, Cloner& cloner, const Values& coordinates) const {
    for (size_t axis = 0; axis < axes.size(); ++axis) {
      cloner.map(axes[axis].index(), coordinates[axis]);
      for (const Node* node = axes[axis].body().first(); !node->contains(store); node = node->next()) {
        cloner.clone(builder, *node);
      }
    }
    return builder.narrow(cloner.lookup(builder, store->operand(2)), tile()->buffer.element);
  }
};

std::optional<Sweep> sweep_at(Node* statement) {
  Sweep sweep{statement, statement->op == Op::For || statement->op == Op::Store ? sole_store(statement) : nullptr};
  if (sweep.store == nullptr || !is_tile(sweep.tile()) || statement->defines_inside(sweep.tile())) return std::nullopt;
  Polynomial index;
  for (Node* node = sweep.store; node != statement; node = node->owner()) {
    const std::optional<int64_t> trips = fixed_trips(node->owner());
    if (!trips || !node->owner()->results().empty()) return std::nullopt;
    sweep.axes.insert(sweep.axes.begin(), {node->owner()});
    index = index + Polynomial::of(sweep.axes.front().index()) * Polynomial(sweep.count);
    sweep.count *= *trips;
  }
  const bool covers = sweep.tile()->node->operand(0)->is_constant(sweep.count);
  return covers && index == Polynomial::of(sweep.store->operand(1)) ? std::optional(sweep) : std::nullopt;
}

bool reads_own_element(const Sweep& sweep) {
  return std::ranges::all_of(loads_of(sweep.statement, sweep.tile()), [&](const Node* load) {
    return Polynomial::of(load->operand(1)) == Polynomial::of(sweep.store->operand(1));
  });
}

class Inliner {
 public:
  Inliner(Sweep sweep, Aim aim, Speculation& speculation)
      : sweep_(std::move(sweep)), aim_(aim), speculation_(speculation) {}

  bool run() {
    if (!find_readers() || !pays()) return false;
    for (Reader& reader : readers_) {
      reader.uses = reader.load->result()->uses;
      reader.load->result()->replace_with(element_for(reader.load));
    }
    speculation_.forget();
    const bool is_right = std::ranges::all_of(overwriters_, [&](Node* statement) { return reads_first(statement); });
    for (const Reader& reader : readers_) {
      if (is_right) reader.load->erase();
      for (size_t i = 0; !is_right && i < reader.uses.size(); ++i) {
        reader.uses[i].node->set_operand(reader.uses[i].operand, reader.load->result());
      }
    }
    if (is_right) sweep_.statement->erase();
    return is_right;
  }

 private:
  struct Reader {
    Node* statement;
    Node* load;
    std::vector<Use> uses;
  };

  /// The loads from here to the tile's next sweep or its end. Nothing before one may change what the sweep read.
  bool find_readers() {
    Value* tile = sweep_.tile();
    const Effects inputs = effects_of(*sweep_.statement);
    if (tile->scope() != sweep_.statement->parent() && !is_local_to_region(tile)) return false;
    if (inputs.may_read(tile)) return false;
    bool is_stale = false;
    for (Node* statement = sweep_.statement->next(); statement != nullptr; statement = statement->next()) {
      const Effects effects = effects_of(*statement);
      const std::vector<Node*> loads = loads_of(statement, tile);
      const bool overwrites = effects.opaque || effects.synchronizes ||
                              std::ranges::any_of(inputs.reads, [&](Value* input) { return effects.may_write(input); });
      if (is_stale && !loads.empty()) return false;
      if (overwrites && !loads.empty()) overwriters_.push_back(statement);
      for (Node* load : loads) add_reader(statement, load);
      if (effects.may_write(tile)) {
        const std::optional<Sweep> next = sweep_at(statement);
        return next && reads_own_element(*next);
      }
      is_stale |= overwrites;
    }
    return true;
  }

  /// Whether the sweep comes before all other uses, which lie beside it, so that no element outlives the region.
  bool is_local_to_region(const Value* tile) const {
    return std::ranges::all_of(tile->uses, [&](const Use& use) {
      const Node* statement = sweep_.statement;
      while (statement != nullptr && !statement->contains(use.node)) statement = statement->next();
      return statement != nullptr;
    });
  }

  void add_reader(Node* statement, Node* load) {
    const auto same = std::ranges::find_if(readers_, [&](const Reader& other) {
      return other.load->parent() == load->parent() &&
             Polynomial::of(other.load->operand(1)) == Polynomial::of(load->operand(1));
    });
    if (same == readers_.end()) return readers_.push_back({statement, load});
    repeats_.emplace_back(load, same->load);
  }

  /// Whether the load is neither a step of a fold, nor ahead of a loop whose iterations would each repeat it.
  static bool reads_once(const Reader& reader) {
    const auto carries = [](const Node* loop) { return !loop->results().empty(); };
    const auto is_axis = [&](const Node* node) { return is_loop(node->op) && !carries(node); };
    return std::ranges::none_of(loops_between(reader.statement, reader.load), carries) &&
           (reader.load == reader.statement || std::ranges::none_of(reader.load->parent()->nodes(), is_axis));
  }

  bool pays() {
    double repeats = 0;
    for (const Reader& reader : readers_) {
      double trips = 1;
      for (const Node* loop : loops_between(reader.statement, reader.load))
        trips *= fixed_trips(loop).value_or(kUnknownTrips);
      repeats += trips / static_cast<double>(sweep_.count);
    }
    const std::vector<Node*> nodes = nodes_of(sweep_.statement, [](const Node*) { return true; });
    const bool folds = std::ranges::count_if(nodes, is_loop, &Node::op) > std::ssize(sweep_.axes);
    const bool is_dear = std::ranges::any_of(nodes, [](const Node* node) {
      return is_math(node->op) || ((node->op == Op::Div || node->op == Op::Sqrt) && is_float(node->result()->type));
    });
    if (nodes.size() * readers_.size() > kMostInlinedNodes) return false;
    if (folds ? repeats > kMostRepeatsOfFold : is_dear && repeats > kMostRepeatsOfFunction) return false;
    const bool is_free = !is_dear && effects_of(*sweep_.statement).reads.empty();
    if (aim_ == Aim::NoRepeats && !is_free && (repeats > 1 || !std::ranges::all_of(readers_, reads_once))) return false;
    for (const auto& [load, first] : repeats_) load->replace_with({first->result()});
    return true;
  }

  Value* element_for(Node* load) {
    Values coordinates;
    Value* rest = load->operand(1);
    int64_t stride = sweep_.count;
    for (const ForLoop axis : sweep_.axes) {
      stride /= axis.high()->bits;
      std::tie(coordinates.emplace_back(), rest) = divide_index(load, rest, stride, speculation_);
    }
    Builder builder(load);
    Cloner cloner;
    return sweep_.element(builder, cloner, coordinates);
  }

  /// Whether a statement that overwrites the sweep's input reads each element of that before it writes it.
  bool reads_first(Node* statement) {
    const Node* store = sole_store(statement);
    if (store == nullptr) return false;
    const std::vector<Node*> accesses = nodes_of(statement, [](const Node* node) { return is_access(node->op); });
    return accesses.back() == store && std::ranges::all_of(loops_between(statement, store), [&](Node* loop) {
             return loop->op == Op::For && has_disjoint_iterations({loop}, speculation_);
           });
  }

  Sweep sweep_;
  Aim aim_;
  Speculation& speculation_;
  std::vector<Reader> readers_;
  std::vector<std::pair<Node*, Node*>> repeats_;  // A load, and an earlier one of the same element.
  std::vector<Node*> overwriters_;
};

/// The sweep that is all that the loop does.
std::optional<Sweep> repeated_sweep(ForLoop loop) {
  Node* statement = loop.carried_count() == 0 && loop.kind() == LoopKind::Sequential ? sole_store(loop.node) : nullptr;
  if (statement == nullptr) return std::nullopt;
  while (statement->owner() != loop.node) statement = statement->owner();
  std::optional<Sweep> sweep = sweep_at(statement);
  if (!sweep || loop.node->defines_inside(sweep->tile()) || !reads_own_element(*sweep)) return std::nullopt;
  return loads_of(loop.node, sweep->tile()) == loads_of(statement, sweep->tile()) ? sweep : std::nullopt;
}

void move_into_sweep(Builder& builder, ForLoop loop, const Sweep& sweep, Values coordinates, Value* index) {
  if (coordinates.size() < sweep.axes.size()) {
    Value* extent = sweep.axes[coordinates.size()].high();
    builder.for_each(builder.i32(0), extent, [&](Value* coordinate) {
      coordinates.push_back(coordinate);
      move_into_sweep(builder, loop, sweep, coordinates, builder.add(builder.mul(index, extent), coordinate));
    });
    return;
  }
  const ForLoop steps = builder.for_loop(
      loop.low(), loop.high(), loop.step(), {builder.load(sweep.tile(), index)}, [&](Value* step, const Values&) {
        Cloner cloner;
        cloner.map(loop.index(), step);
        for (const Node* node = loop.body().first(); node != sweep.statement; node = node->next())
          cloner.clone(builder, *node);
        return Values{sweep.element(builder, cloner, coordinates)};
      });
  for (Node* load : loads_of(steps.node, sweep.tile())) load->replace_with({steps.carried(0)});
  builder.store(sweep.tile(), index, steps.node->result());
}

/// Goes from consumers to producers, so that the loads of one element meet before it is computed for each.
bool dissolve_within(const Region& region, Aim aim, Speculation& speculation) {
  bool changed = false;
  const std::vector<Node*> statements = region.nodes();
  for (auto each = statements.rbegin(); each != statements.rend(); ++each) {
    Node* statement = *each;
    if (statement->parent() == nullptr) continue;
    if (const std::optional<Sweep> sweep = sweep_at(statement)) {
      changed |= Inliner(*sweep, aim, speculation).run();
    } else if (const auto repeated =
                   statement->op == Op::For && aim == Aim::NoTiles ? repeated_sweep({statement}) : std::nullopt) {
      Builder builder(statement);
      move_into_sweep(builder, {statement}, *repeated, {}, builder.i32(0));
      statement->erase();
      changed = true;
    } else {
      for (const Region* inner : statement->regions()) changed |= dissolve_within(*inner, aim, speculation);
    }
  }
  return changed;
}

std::vector<Node*> tiles_of(const Function& function) { return collect_if(function.body(), is_tile_allocation); }

void dissolve(Function& function, Aim aim, Speculation& speculation) {
  speculation.forget();
  for (bool goes_on = true; goes_on; speculation.forget()) {
    goes_on = dissolve_within(function.body(), aim, speculation);
    simplify(function);
  }
}

/// Tries it on a copy. The answer only chooses a strategy, so no question need be recorded.
bool would_keep_tiles(const Function& function, Speculation& speculation) {
  std::vector<Bits> arguments;
  for (Value* parameter : function.parameters()) {
    const bool is_whole = parameter->type == Type::I32 || parameter->type == Type::I64;
    arguments.push_back(is_whole ? speculation.peek(parameter, function.body().first()).low : 0);
  }
  Module module;
  Function& copy = clone_into(module, function);
  Speculation trial(copy, arguments);
  dissolve(copy, Aim::NoTiles, trial);
  return any_within(copy.body(), keeps_elements);
}

/// An eighth is left for the padding of rows.
bool tiles_fit_a_group(const Function& function, const DeviceTraits& device) {
  int64_t bytes = 0;
  for (const Node* tile : tiles_of(function)) {
    if (!tile->operand(0)->is_constant()) return false;
    bytes += tile->operand(0)->bits * size_of(tile->result()->buffer.element);
  }
  return bytes + bytes / 8 <= device.local_memory_bytes;
}

}  // namespace

bool dissolve_tiles(Function& function, PassContext& context) {
  if (tiles_of(function).empty()) return false;
  // An axis of extent 1 is no loop.
  for (Node* node : collect(function.body(), Op::For)) {
    if (fixed_trips(node) != 1) continue;
    const ForLoop loop{node};
    loop.index()->replace_with(loop.low());
    for (size_t i = 0; i < loop.carried_count(); ++i) loop.carried(i)->replace_with(loop.initial(i));
    inline_region(loop.body());
  }
  simplify(function);
  context.speculation.forget();
  const bool keeps_tiles = would_keep_tiles(function, context.speculation);
  if (keeps_tiles) dissolve(function, Aim::NoRepeats, context.speculation);
  if (!keeps_tiles || !tiles_fit_a_group(function, context.device))
    dissolve(function, Aim::NoTiles, context.speculation);
  for (const Node* tile : tiles_of(function)) {
    context.declined(tile,
                     "this tile stays in memory: each element is needed in many places, or after its inputs change");
  }
  return true;
}

}  // namespace landspout::ir
