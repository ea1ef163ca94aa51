// Finds annotations by type in the raw attributes (JVMS 4.7.16 to 4.7.20). Types are descriptors: `La/b/Reduce;`.
#pragma once

#include <string_view>
#include <vector>

#include "classfile/class_file.h"

namespace landspout::classfile {

std::vector<std::string_view> annotation_types(const ConstantPool& pool, const Declaration& declaration);

/// The annotation types of each declared parameter, not counting a receiver. Empty if none is annotated.
std::vector<std::vector<std::string_view>> parameter_annotation_types(const ConstantPool& pool, const Method& method);

/// The local-variable entries of a RuntimeVisibleTypeAnnotations attribute inside Code.
std::vector<LocalAnnotation> read_local_annotations(const ConstantPool& pool, ByteView attribute);

}  // namespace landspout::classfile
