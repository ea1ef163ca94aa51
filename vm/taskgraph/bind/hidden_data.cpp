#include "vm/taskgraph/bind/hidden_data.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "classfile/descriptor.h"
#include "vm/taskgraph/bind/effects.h"
#include "vm/taskgraph/bind/leaf.h"

namespace landspout::taskgraph {

bool is_collection(const frontend::Class& type) {
  const std::string_view name = type.name;
  return name.starts_with("java/util/") && name.rfind('/') == name.find('/', std::strlen("java/"));
}

bool hides_its_fields(const frontend::Class& type) {
  constexpr std::string_view kJdk[] = {"java/", "javax/", "jdk/", "sun/", "com/sun/"};
  return !is_collection(type) && !type.name.starts_with(kAtomics) &&
         std::ranges::any_of(kJdk, [&](std::string_view prefix) { return type.name.starts_with(prefix); });
}

bool leads_into_hiding(const frontend::Path& path) {
  if (path.step != frontend::Path::Step::Field || !hides_its_fields(*path.field.owner)) return false;
  // A lambda only passes on what the program has given it, and can therefore declare.
  const std::string& owner = path.field.owner->name;
  return owner != "java/lang/String" && owner.find("$$Lambda") == std::string::npos;
}

void refuse_hidden_writes(const frontend::Sketch& sketch, bool is_plain_call) {
  const std::vector<Effect> effects = effects_of(sketch);
  for (size_t i = 0; i < effects.size(); ++i) {
    for (int at = effects[i].writes ? sketch.bindings[i].path : -1; at >= 0; at = sketch.paths[at].parent) {
      const frontend::Path& path = sketch.paths[at];
      if (!leads_into_hiding(path) || (is_plain_call && path.field.owner->name.starts_with("java/util/stream/")))
        continue;
      throw ir::Unsupported(ir::Obstacle{"jdk-object",
                                         fmt::format("it writes into a {}, which no transfer would bring back",
                                                     classfile::dotted_name(path.field.owner->name)),
                                         "keep the values in an array, or in a class of your own", sketch.method});
    }
  }
}

}  // namespace landspout::taskgraph
