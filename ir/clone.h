#pragma once
#include <unordered_map>

#include "ir/builder.h"

namespace landspout::ir {

/// Copies nodes, within one function or into another, with some values replaced.
class Cloner {
 public:
  void map(const Value* original, Value* replacement) { values_[original] = replacement; }
  void map(const Values& originals, const Values& replacements);
  /// What stands for `original` in the copy: itself, if it was neither mapped nor copied.
  Value* lookup(Builder& builder, Value* original) const;
  Values lookup(Builder& builder, const Values& originals) const;

  /// Copies `node` with its contents and maps its results. A Break keeps a target that was not copied.
  Node* clone(Builder& builder, const Node& node);
  /// Copies the nodes of `region`. A final Yield is left out and its values are returned.
  Values clone_body(Builder& builder, const Region& region);
  /// Gives `to` arguments like those of `from`, and maps them.
  void clone_arguments(const Region& from, Region& to);

 private:
  std::unordered_map<const Value*, Value*> values_;
  std::unordered_map<const Node*, Node*> targets_;
};

Function& clone_into(Module& module, const Function& function);
Module clone(const Module& module);

}  // namespace landspout::ir
