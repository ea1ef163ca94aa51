#include "vm/taskgraph/heap.h"

namespace landspout::taskgraph {

bool is_subclass(const frontend::Class& type, const frontend::Class& ancestor) {
  return &type == &ancestor || (type.super != nullptr && is_subclass(*type.super, ancestor));
}

bool is_kernel_context(const frontend::Class& type) {
  return type.name == "uk/ac/manchester/tornado/api/KernelContext" ||
         (type.super != nullptr && is_kernel_context(*type.super));
}

}  // namespace landspout::taskgraph
