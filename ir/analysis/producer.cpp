#include "ir/analysis/producer.h"

#include <algorithm>
#include <numeric>
#include <unordered_set>

#include "ir/analysis/access.h"
#include "ir/walk.h"

namespace landspout::ir {
namespace {

/// Whether an iteration stores an element, in the order in which one answer overrules another.
enum class Stored : uint8_t { Never, ByIndex, ByData, Always };

Stored how_stored(const Region& region, const Value* buffer, const Polynomial& element) {
  Stored stored = Stored::Never;
  for (const Node* node : region.nodes()) {
    if (node->op == Op::Store && node->operand(0) == buffer && Polynomial::of(node->operand(1)) == element)
      return Stored::Always;
    if (node->op != Op::If) continue;
    const Stored then = how_stored(node->region(0), buffer, element);
    const Stored otherwise = how_stored(node->region(1), buffer, element);
    if (then == otherwise && (then == Stored::Never || then == Stored::Always)) {
      stored = std::max(stored, then);
    } else {
      const bool is_by_data =
          then == Stored::ByData || otherwise == Stored::ByData || !is_free_of_data(node->operand(0));
      stored = std::max(stored, is_by_data ? Stored::ByData : Stored::ByIndex);
    }
  }
  return stored;
}

/// Each task has its own parameter for the width of one image. This puts those of `model` for their equals.
Polynomial in_terms_of(const Polynomial& model, const Polynomial& index, Speculation& speculation) {
  const auto is_parameter = [](const Value* value) { return value->region != nullptr && !value->region->owner(); };
  const auto equal_of = [&](Value* factor) {
    if (!is_parameter(factor) || model.has_factor([&](const Value* own) { return own == factor; })) return factor;
    Value* found = factor;
    model.has_factor([&](Value* own) {
      if (is_parameter(own) && own->type == factor->type && speculation.compares(Op::Eq, own, factor, nullptr))
        found = own;
      return found != factor;
    });
    return found;
  };
  Polynomial result;
  for (const auto& [product, coefficient] : index.terms()) {
    Polynomial term(coefficient);
    for (Value* factor : product) term = term * Polynomial({equal_of(factor)}, 1);
    result = result + term;
  }
  return result;
}

}  // namespace

std::vector<ForLoop> perfect_nest(Node* loop, bool passes_loads) {
  std::vector<ForLoop> nest{{loop}};
  while (nest.back().carried_count() == 0) {
    std::vector<Node*> impure = nest.back().body().nodes();
    std::erase_if(impure, [&](const Node* node) {
      return is_pure(node->op) || node->op == Op::Yield || (passes_loads && node->op == Op::Load);
    });
    if (impure.size() != 1 || !is_parallel_for(impure[0]) || !impure[0]->results().empty()) break;
    nest.push_back({impure[0]});
  }
  return nest;
}

bool is_free_of_data(const Value* value) {
  std::vector<const Value*> pending{value};
  std::unordered_set<const Value*> seen;
  while (!pending.empty()) {
    const Value* next = pending.back();
    pending.pop_back();
    const Node* node = next->region != nullptr ? next->region->owner() : next->node;
    if (node == nullptr || !seen.insert(next).second) continue;
    const bool is_index = next->region != nullptr && node->op == Op::For && next->index == 0;
    if (!is_index && !is_pure(node->op)) return false;
    const Values& operands = node->operands();
    pending.insert(pending.end(), operands.begin(),
                   is_index ? operands.begin() + ForLoop::kFirstInitial : operands.end());
  }
  return true;
}

std::optional<Producer> Producer::of(Node* root) {
  const Effects effects = effects_of(*root);
  if (effects.may_throw || effects.synchronizes || effects.opaque || escapes(*root)) return std::nullopt;
  Producer producer(perfect_nest(root, /*passes_loads=*/true));
  for (const ForLoop loop : producer.loops_) {
    if (!loop.step()->is_constant(1) || loop.index()->type != Type::I32 || root->defines_inside(loop.low()) ||
        root->defines_inside(loop.high()))
      return std::nullopt;
  }
  for (Value* buffer : effects.writes) {
    const bool is_known = std::ranges::count(producer.outputs_, buffer, &Output::buffer) > 0;
    if (is_known || root->defines_inside(buffer) || buffer->buffer.alias_group != 0) continue;
    if (std::optional<Output> output = producer.output_for(buffer)) producer.outputs_.push_back(std::move(*output));
  }
  return producer;
}

std::optional<Output> Producer::output_for(Value* buffer) const {
  Output output{.buffer = buffer};
  std::vector<Polynomial> loaded;
  for (const Node* access :
       collect_if(*root(), [&](const Node* node) { return std::ranges::count(node->operands(), buffer) > 0; })) {
    const Node* owner = access->owner();
    while (owner->op == Op::If && !escapes(*owner)) owner = owner->owner();
    if (!is_single_access(*access) || owner != loops_.back().node) return std::nullopt;
    const Polynomial index = Polynomial::of(access->operand(1));
    if (access->op == Op::Load) {
      loaded.push_back(index);
      continue;
    }
    output.reads_before_writing |= std::ranges::count(loaded, index) > 0;
    if (std::ranges::count(output.elements, index) == 0) output.elements.push_back(index);
  }
  const Polynomial& first = output.elements.front();
  const auto is_own = [&](const Polynomial& index) { return std::ranges::count(output.elements, index) > 0; };
  const auto is_beside_first = [&](const Polynomial& index) { return (index - first).as_constant().has_value(); };
  if (!strides_of(first) || !std::ranges::all_of(output.elements, is_beside_first) ||
      !std::ranges::all_of(loaded, is_own))
    return std::nullopt;
  output.has_fixed_extent = !first.has_factor([](const Value* factor) { return !is_free_of_data(factor); }) &&
                            std::ranges::none_of(output.elements, [&](const Polynomial& element) {
                              return how_stored(body(), buffer, element) == Stored::ByData;
                            });
  return output;
}

/// Nothing unless the index is linear in every loop's.
std::optional<std::vector<Polynomial>> Producer::strides_of(const Polynomial& index) const {
  const auto varies = [&](const Value* factor) { return root()->defines_inside(factor); };
  std::vector<Polynomial> strides;
  Polynomial rest = index;
  for (const ForLoop loop : loops_) {
    const std::optional<Polynomial> stride = index.stride(loop.index());
    if (!stride || stride->is_zero() || stride->has_factor(varies)) return std::nullopt;
    strides.push_back(*stride);
    rest = rest.without(loop.index());
  }
  return rest.has_factor(varies) ? std::nullopt : std::optional(strides);
}

std::optional<Source> Producer::source_of(Node* load, const Output& output, Speculation& speculation) const {
  if (load->op != Op::Load || !is_single_access(*load)) return std::nullopt;
  Builder builder(load);
  const auto wide = [&](Value* value) { return builder.convert(value, Type::I64); };
  const std::vector<Polynomial> strides = *strides_of(output.elements.front());
  Values lengths;
  for (const Polynomial& stride : strides) lengths.push_back(wide(stride.build(builder, Type::I32)));
  std::vector<size_t> levels(loops_.size());  // Longest stride first.
  std::iota(levels.begin(), levels.end(), 0);
  std::ranges::sort(levels, std::greater(),
                    [&](size_t level) { return speculation.peek(lengths[level], nullptr).low; });

  const Polynomial index = in_terms_of(output.elements.front(), Polynomial::of(load->operand(1)), speculation);
  std::optional<Source> source;
  for (size_t element = 0; element < output.elements.size() && !source; ++element) {
    std::vector<Polynomial> iteration(loops_.size());
    Polynomial rest =
        index - output.elements[element].without([&](const Value* factor) { return root()->defines_inside(factor); });
    for (const size_t level : levels) std::tie(iteration[level], rest) = rest.divide(strides[level]);
    if (rest.is_zero()) source = {iteration, element};
  }
  if (!source) return std::nullopt;

  // No other iteration has that index if the shorter strides cannot make up for a step of a longer one, nor all of
  // them for an overflow.
  int64_t spread = 0;
  for (const Polynomial& element : output.elements)
    spread = std::max(
        spread, std::abs(int64_t{static_cast<int32_t>((element - output.elements[source->element]).constant_term())}));
  Value* reach = builder.i64(spread);
  for (auto level = levels.rbegin(); level != levels.rend(); ++level) {
    if (!speculation.compares(Op::Lt, reach, lengths[*level], load)) return std::nullopt;
    Value* at = wide(source->iteration[*level].build(builder, Type::I32));
    Value* below = builder.sub(at, wide(loops_[*level].low()));
    Value* above = builder.sub(builder.add(wide(loops_[*level].high()), -1), at);
    reach = builder.add(reach, builder.mul(builder.max(below, above), lengths[*level]));
  }
  return speculation.is_at_most(reach, UINT32_MAX, load) ? source : std::nullopt;
}

}  // namespace landspout::ir
