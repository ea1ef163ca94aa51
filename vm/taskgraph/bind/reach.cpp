#include "vm/taskgraph/bind/reach.h"

#include <algorithm>
#include <set>

#include "vm/taskgraph/bind/hidden_data.h"

namespace landspout::taskgraph {
namespace {

bool may_enter(const frontend::Class& type, Collections collections) {
  const std::string_view name = type.name;
  if (is_collection(type)) return collections == Collections::Enter;
  if (hides_its_fields(type)) return false;
  constexpr std::string_view kApi = "uk/ac/manchester/tornado/api/";
  return !name.starts_with(kApi) || name.substr(kApi.size()).starts_with("types/");
}

bool may_lead_on(const frontend::Field& field) { return field.descriptor != "Ljava/lang/String;"; }

class Walk {
 public:
  Walk(Heap& heap, Collections collections, Watches& watches)
      : heap_(heap), collections_(collections), watches_(watches), seen_(heap) {}

  Reach from(std::span<const ObjectRef> roots) {
    pending_.assign(roots.begin(), roots.end());
    // NOLINTNEXTLINE(modernize-loop-convert): visiting adds to the list.
    for (size_t next = 0; next < pending_.size(); ++next) visit(ObjectRef(std::move(pending_[next])));
    return std::move(reach_);
  }

 private:
  void visit(const ObjectRef& object) {
    if (const int32_t known = seen_.count(); seen_.number_of(object) <= known) return;
    if (LeafRef leaf = Leaf::of_array(heap_, object)) return reach_.leaves.push_back(std::move(leaf));
    const frontend::Class& type = heap_.class_of(object);
    if (type.component != nullptr) return visit_list(watches_.read_elements(object), 0);
    for (const auto* owner = &type; owner != nullptr && may_enter(*owner, collections_); owner = owner->super) {
      for (const frontend::Field& field : heap_.instance_fields(*owner)) visit_field(object, field);
    }
  }

  /// The classes that declare the fields of the list's objects. Nothing if some are arrays.
  std::optional<std::set<const frontend::Class*>> owners_in(const ObjectRef& list) {
    std::set<const frontend::Class*> owners;
    for (const int32_t index : heap_.lists().first_of_each_class(list)) {
      const ObjectRef object = heap_.element_of(list, index);
      const frontend::Class* owner = object ? &heap_.class_of(object) : nullptr;
      if (object && (owner->component != nullptr || heap_.array_info(object))) return std::nullopt;
      for (; owner != nullptr && may_enter(*owner, collections_); owner = owner->super) owners.insert(owner);
    }
    return owners;
  }

  void visit_list(const ObjectRef& list, int depth) {
    const int32_t count = heap_.length_of(list);
    const auto owners = count >= kShortestList ? owners_in(list) : std::nullopt;
    if (!owners || (depth == kDeepestList && !owners->empty())) {
      for (int32_t i = 0; i < count; ++i) pending_.push_back(heap_.element_of(list, i));
      return;
    }
    for (const frontend::Class* owner : *owners) {
      const ObjectRef holders = heap_.lists().instances_in(list, *owner, watches_.keeper());
      for (const frontend::Field& field : heap_.instance_fields(*owner)) {
        if (is_primitive(field)) {
          if (!field.is_final) reach_.groups.push_back({holders, &field});
        } else if (may_lead_on(field)) {
          // Objects that link to their own kind would multiply the lists.
          const bool is_link = field.descriptor.substr(1, field.descriptor.size() - 2) == owner->name;
          visit_list(watches_.read_all(holders, field), is_link ? kDeepestList : depth + 1);
        }
      }
    }
  }

  void visit_field(const ObjectRef& holder, const frontend::Field& field) {
    if (is_primitive(field)) {
      if (!field.is_final) reach_.leaves.push_back(Leaf::of_field(heap_, holder, field));
    } else if (may_lead_on(field)) {
      pending_.push_back(watches_.read(holder, field));
    }
  }

  Heap& heap_;
  Collections collections_;
  Watches& watches_;
  ObjectNumbers seen_;
  std::vector<ObjectRef> pending_;
  Reach reach_;
};

}  // namespace

Reach reach_of(Heap& heap, std::span<const ObjectRef> roots, Collections collections, Watches& watches) {
  return Walk(heap, collections, watches).from(roots);
}

}  // namespace landspout::taskgraph
