#pragma once
#include "ir/passes/pass.h"

namespace landspout::ir {

/// If neighbouring work-items take whole rows of a local array, as in `tile[localIdx * 64 + k]`, they all want one bank
/// of local memory and take turns. A gap after each row spreads them over the banks, and keeps wide accesses aligned.
bool pad_local_arrays(Function& function, PassContext& context);

}  // namespace landspout::ir
