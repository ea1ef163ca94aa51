#include "vm/taskgraph/bind/binder.h"

#include <algorithm>
#include <bit>
#include <numeric>
#include <utility>

#include "ir/evaluator.h"
#include "vm/taskgraph/bind/hidden_data.h"
#include "vm/taskgraph/obstacles.h"

namespace landspout::taskgraph {
namespace {

using frontend::Binding;
using frontend::Path;

ir::Bits value_of(const Leaf& field) {
  std::array<std::byte, sizeof(ir::Bits)> cell{};
  field.read(0, cell);
  return ir::read_element(field.element(), cell.data());
}

bool is_primitive(const Path& path) {
  return (path.step == Path::Step::Field || path.step == Path::Step::Static) && taskgraph::is_primitive(path.field);
}

std::ranges::minmax_result<int32_t> extremes_of(const std::vector<int32_t>& numbers) {
  return numbers.empty() ? std::ranges::minmax_result<int32_t>{} : std::ranges::minmax(numbers);
}

/// What is at the end of a path. For a primitive field, those are its holders.
struct Objects {
  ObjectRef list;  ///< Of a long run of rows.
  std::optional<std::vector<ObjectRef>> each;
};

/// Follows one sketch's paths from one task's arguments.
class Resolver {
 public:
  Resolver(Heap& heap, Columns& columns, Bundles* bundles, const Task& task, const ObjectRef& keeper,
           std::shared_ptr<Code> code)
      : heap_(heap),
        columns_(columns),
        bundles_(bundles),
        task_(task),
        code_(std::move(code)),
        sketch_(code_->sketch()),
        watches_(heap, keeper),
        identities_(heap) {}

  /// Returns false if the sketch does not serve these objects.
  bool follow_paths() {
    for (const Path& path : sketch_.paths) {
      objects_.push_back(follow(path));
      const auto is_known = [&](const ObjectRef& object) {
        return class_index(path, object) < std::ssize(path.classes);
      };
      if (!path.classes.empty() && !is_primitive(path) && !std::ranges::all_of(samples_of(objects_.back()), is_known))
        return false;
    }
    return true;
  }

  BoundTask finish() {
    BoundTask bound{.code = code_, .watches = std::move(watches_)};
    for (size_t i = 0; i < sketch_.bindings.size(); ++i) {
      const Binding& binding = sketch_.bindings[i];
      Operand& operand = bound.operands.emplace_back(operand_for(binding));
      operand.is_static = binding.path >= 0 && is_static(sketch_.paths[binding.path]);
      operand.effect = code_->effects()[i];
    }
    return bound;
  }

 private:
  bool is_static(const Path& path) const {
    if (leads_into_hiding(path)) return true;  // No declaration reaches it either.
    return path.parent >= 0 ? is_static(sketch_.paths[path.parent]) : path.step == Path::Step::Static;
  }

  int32_t class_index(const Path& path, const ObjectRef& object) {
    const frontend::Class* type = object ? &heap_.class_of(object) : nullptr;
    return static_cast<int32_t>(std::ranges::find(path.classes, type) - path.classes.begin());
  }

  const std::vector<ObjectRef>& each_of(Objects& objects) {
    if (objects.each) return *objects.each;
    objects.each.emplace(heap_.length_of(objects.list));
    for (int32_t i = 0; ObjectRef& object : *objects.each) object = heap_.element_of(objects.list, i++);
    return *objects.each;
  }

  const std::vector<ObjectRef>& each_at(int path) { return each_of(objects_[path]); }

  std::vector<ObjectRef> samples_of(Objects& objects) {
    if (!objects.list) return each_of(objects);
    std::vector<ObjectRef> samples;
    for (const int32_t i : heap_.lists().first_of_each_class(objects.list))
      samples.push_back(heap_.element_of(objects.list, i));
    return samples;
  }

  static Objects just(ObjectRef object) { return {.each = std::vector{std::move(object)}}; }

  Objects follow(const Path& path) {
    if (path.step == Path::Step::Argument)
      return just(path.argument == 0 ? task_.code : task_.arguments.at(path.argument - 1));
    if (path.step == Path::Step::Static) return just(read(path, nullptr));
    if (path.step == Path::Step::Elements) return elements_of(each_at(path.parent));
    if (const ObjectRef& list = objects_[path.parent].list) {
      const ObjectRef holders = heap_.lists().instances_in(list, *path.field.owner, watches_.keeper());
      return {is_primitive(path) ? holders : watches_.read_all(holders, path.field)};
    }
    std::vector<ObjectRef> objects;
    for (const ObjectRef& parent : each_at(path.parent)) {
      const bool has_field = parent && is_subclass(heap_.class_of(parent), *path.field.owner);
      objects.push_back(has_field ? read(path, parent) : nullptr);
    }
    return {.each = std::move(objects)};
  }

  ObjectRef read(const Path& path, const ObjectRef& holder) {
    return is_primitive(path) ? holder : watches_.read(holder, path.field);
  }

  Objects elements_of(const std::vector<ObjectRef>& arrays) {
    std::vector<ObjectRef> lists;
    for (const ObjectRef& array : arrays) {
      if (element_count(array) > 0) lists.push_back(watches_.read_elements(array));
    }
    Objects objects{lists.size() == 1 ? lists[0] : heap_.lists().join(lists, watches_.keeper())};
    return heap_.length_of(objects.list) >= kShortestList ? objects : Objects{.each = each_of(objects)};
  }

  int32_t element_count(const ObjectRef& object) {
    return object && heap_.class_of(object).component != nullptr ? heap_.length_of(object) : 0;
  }

  int32_t length_of(const ObjectRef& object) {
    const std::optional<ArrayInfo> info = object ? heap_.array_info(object) : std::nullopt;
    return info ? info->length : element_count(object);
  }

  LeafRef leaf_of(const Path& path, const ObjectRef& object) {
    if (!is_primitive(path)) return Leaf::of_array(heap_, object);
    return object || path.step == Path::Step::Static ? Leaf::of_field(heap_, object, path.field) : nullptr;
  }

  Operand leaves_of(Operand::Kind kind, const Binding& binding) {
    Operand operand{.kind = kind};
    for (const ObjectRef& object : each_at(binding.path)) {
      LeafRef leaf = leaf_of(sketch_.paths[binding.path], object);
      if (leaf || kind == Operand::Kind::Starts) operand.leaves.push_back(std::move(leaf));
    }
    return operand;
  }

  template <class Entry>
  Operand table_of(const Binding& binding, Entry entry) {
    Operand operand{.kind = Operand::Kind::Table};
    for (const ObjectRef& object : each_at(binding.path)) operand.table.push_back(entry(object));
    return sketch_.paths[binding.path].has_rows ? operand : Operand{.value = operand.table.at(0)};
  }

  /// Several bindings ask for them, and each row takes calls into the JVM.
  const Operand& lengths(const Binding& binding) {
    const auto [known, is_new] = lengths_.try_emplace(binding.path);
    if (!is_new) return known->second;
    const LeafRef bundle = bundle_at(binding.path);
    if (!bundle) return known->second = table_of(binding, [&](const ObjectRef& row) { return length_of(row); });
    known->second = {.kind = Operand::Kind::Table, .table = std::vector<int32_t>(bundle->rows().size())};
    const int shift = std::countr_zero<unsigned>(ir::size_of(bundle->element()));
    std::ranges::transform(bundle->rows(), known->second.table.begin(),
                           [&](std::span<std::byte> row) { return static_cast<int32_t>(row.size() >> shift); });
    return known->second;
  }

  Operand scalar(const Binding& binding) {
    const Path& path = sketch_.paths[binding.path];
    const ObjectRef& holder = each_at(binding.path).at(0);
    if (!holder && path.step != Path::Step::Static) return {};
    if (path.field.is_final) return {.value = heap_.read_scalar(holder, path.field)};
    Operand operand = leaves_of(Operand::Kind::Field, binding);
    operand.value = value_of(*operand.leaves[0]);
    return operand;
  }

  LeafRef column_at(int path) {
    const bool is_column = objects_[path].list && is_primitive(sketch_.paths[path]);
    return is_column ? columns_.column_of(objects_[path].list, sketch_.paths[path].field) : nullptr;
  }

  LeafRef bundle_at(int path) {
    const bool is_bundle = bundles_ != nullptr && objects_[path].list && !is_primitive(sketch_.paths[path]);
    return is_bundle ? bundles_->bundle_of(objects_[path].list) : nullptr;
  }

  Operand rows(const Binding& binding) {
    if (LeafRef bundle = bundle_at(binding.path))
      return {.kind = Operand::Kind::Storage, .leaves = {std::move(bundle)}};
    if (LeafRef column = column_at(binding.path))
      return {.kind = Operand::Kind::Storage, .leaves = {std::move(column)}};
    return leaves_of(Operand::Kind::Rows, binding);
  }

  Operand classes(const Binding& binding) {
    const Path& path = sketch_.paths[binding.path];
    if (const ObjectRef& list = objects_[binding.path].list)
      return {.kind = Operand::Kind::Table, .table = heap_.lists().class_indexes(list, path.classes)};
    return table_of(binding, [&](const ObjectRef& row) { return class_index(path, row); });
  }

  Operand starts(const Binding& binding) {
    if (LeafRef bundle = bundle_at(binding.path)) return {.kind = Operand::Kind::Starts, .leaves = {std::move(bundle)}};
    if (LeafRef column = column_at(binding.path)) {
      std::vector<int32_t> rows(column->length());
      std::iota(rows.begin(), rows.end(), 0);
      return {.kind = Operand::Kind::Table, .leaves = {std::move(column)}, .table = std::move(rows)};
    }
    const auto holds_references = [&](const ObjectRef& row) { return row && heap_.class_of(row).component != nullptr; };
    if (!std::ranges::any_of(each_at(binding.path), holds_references)) return leaves_of(Operand::Kind::Starts, binding);
    return table_of(binding, [&, next = 0](const ObjectRef& row) mutable {
      return std::exchange(next, next + element_count(row));
    });
  }

  Operand operand_for(const Binding& binding) {
    switch (binding.kind) {
      case Binding::Kind::Scalar: return scalar(binding);
      case Binding::Kind::Storage: return leaves_of(Operand::Kind::Storage, binding);
      case Binding::Kind::RowStorage: return rows(binding);
      case Binding::Kind::RowStarts: return starts(binding);
      case Binding::Kind::Length:
      case Binding::Kind::RowLengths: return lengths(binding);
      case Binding::Kind::ShortestRow: return {.value = extremes_of(lengths(binding).table).min};
      case Binding::Kind::LongestRow: return {.value = extremes_of(lengths(binding).table).max};
      case Binding::Kind::RowClasses: return classes(binding);
      case Binding::Kind::Identity:
        return table_of(binding, [&](const ObjectRef& row) { return identities_.number_of(row); });
      case Binding::Kind::GlobalSize:
      case Binding::Kind::LocalSize:
      case Binding::Kind::GlobalOffset: break;
    }
    return {.kind = Operand::Kind::Grid};
  }

  Heap& heap_;
  Columns& columns_;
  Bundles* bundles_;
  const Task& task_;
  std::shared_ptr<Code> code_;
  const frontend::Sketch& sketch_;
  std::vector<Objects> objects_;              // For each path.
  std::unordered_map<int, Operand> lengths_;  // By path.
  Watches watches_;
  ObjectNumbers identities_;
};

class Binder {
 public:
  Binder(Heap& heap, CodeCache& cache, Columns& columns, Bundles* bundles, const Task& task, const ObjectRef& keeper)
      : heap_(heap), cache_(cache), columns_(columns), bundles_(bundles), task_(task), keeper_(keeper) {}

  /// An argument that is no array is taken for a boxed number, or else for nothing.
  BoundTask bind_external() {
    BoundTask bound{.watches = {heap_, keeper_}};
    for (size_t i = 0; i < task_.arguments.size(); ++i) {
      const std::vector<Operand> arrays = arrays_reached({&task_.arguments[i], 1}, bound.watches);
      Operand& operand = bound.operands.emplace_back(arrays.empty() ? Operand() : arrays[0]);
      const Access access = task_.external->accesses[i];
      operand.effect.writes = access == Access::Write || access == Access::ReadWrite;
    }
    return bound;
  }

  BoundTask bind_code(const BoundTask* earlier) {
    const frontend::Class& type = heap_.class_of(task_.code);
    // Code that has met obstacles with objects of these classes would meet them again.
    std::optional<BoundTask> bound = earlier != nullptr ? resolve(earlier->outline) : std::nullopt;
    std::vector<ir::Obstacle> obstacles = bound ? earlier->obstacles : obstacles_of([&] { bound = translate(type); });
    if (!bound) bound = resolve(outline_);
    if (!bound) bound = {.watches = {heap_, keeper_}};
    if (!obstacles.empty()) {
      bound->outline = std::exchange(bound->code, nullptr);
      bound->outlined_operands = std::exchange(bound->operands, arrays_reached(task_.arguments, bound->watches));
    }
    bound->obstacles = std::move(obstacles);
    bound->type = &type;
    return std::move(*bound);
  }

 private:
  std::optional<BoundTask> resolve(const std::shared_ptr<Code>& code) {
    if (!code || is_outdated(heap_, code->sketch()) || is_redefined(heap_, code->sketch())) return std::nullopt;
    Resolver resolver(heap_, columns_, bundles_, task_, keeper_, code);
    return resolver.follow_paths() ? std::optional(resolver.finish()) : std::nullopt;
  }

  BoundTask translate(const frontend::Class& type) {
    for (const auto& code : cache_.sketches_of(type)) {
      if (std::optional<BoundTask> bound = resolve(code)) return std::move(*bound);
    }
    try {
      frontend::Sketch sketch = frontend::build_sketch(heap_, task_.code, task_.arguments);
      refuse_hidden_writes(sketch, /*is_plain_call=*/bundles_ != nullptr);
      const auto code = cache_.add_sketch(type, std::move(sketch));
      if (std::optional<BoundTask> bound = resolve(code)) return std::move(*bound);
    } catch (const frontend::Untranslatable& error) {
      outline_ = std::make_shared<Code>(std::move(*error.outline));
      throw;
    }
    throw ir::Unsupported(ir::Obstacle{"changing-objects", "the task's objects changed while it was being compiled",
                                       "do not change them from another thread during execute()"});
  }

  std::vector<Operand> arrays_reached(std::span<const ObjectRef> roots, Watches& watches) {
    Reach reach = reach_of(heap_, roots, Collections::Skip, watches);
    std::vector<Operand> operands;
    for (LeafRef& leaf : reach.leaves) {
      if (!leaf->field()) operands.push_back({.kind = Operand::Kind::Storage, .leaves = {std::move(leaf)}});
    }
    return operands;
  }

  Heap& heap_;
  CodeCache& cache_;
  Columns& columns_;
  Bundles* bundles_;
  const Task& task_;
  const ObjectRef& keeper_;
  std::shared_ptr<Code> outline_;
};

}  // namespace

bool BoundTask::may_change() const {
  const Code* known = code ? code.get() : outline.get();
  return !watches.empty() || (known != nullptr && !known->sketch().awaited_classes.empty());
}

bool BoundTask::is_current(Heap& heap) const {
  const Code* known = code ? code.get() : outline.get();
  return watches.are_unchanged() && (known == nullptr || !frontend::is_outdated(heap, known->sketch()));
}

bool BoundTask::refresh_fields() {
  bool has_changed = false;
  for (Operand& operand : operands) {
    if (operand.kind != Operand::Kind::Field) continue;
    const ir::Bits value = value_of(*operand.leaves[0]);
    has_changed |= std::exchange(operand.value, value) != value;
  }
  return has_changed;
}

BoundTask bind(Heap& heap, CodeCache& cache, Columns& columns, const Definition& definition, size_t task,
               const BoundTask* earlier, Bundles* bundles) {
  Binder binder(heap, cache, columns, bundles, definition.tasks[task], definition.keeper);
  return definition.tasks[task].external ? binder.bind_external() : binder.bind_code(earlier);
}

}  // namespace landspout::taskgraph
