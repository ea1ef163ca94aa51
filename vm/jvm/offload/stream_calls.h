// The terminal operations of the JDK's streams. The engine's frontend reads the pipeline from its objects.
#pragma once

#include <optional>

#include "vm/jvm/classes/class.h"
#include "vm/jvm/offload/call_size.h"

namespace landspout::jvm {

/// For a pipeline's implementation of a terminal operation, the public method that it implements; otherwise null.
Method* stream_operation_of(const Method& method);

/// Nothing unless the stream is parallel and ready. `types` and `args` start with the stream.
std::optional<CallSize> measure_stream(std::span<const BasicType> types, const Slot* args);

/// How many elements the source has, if that is known and fits an array.
std::optional<int32_t> source_length(Object* stream);

/// One that stays ready when the original has run.
Object* copy_of_stream(Object* stream);

void mark_consumed(Object* stream);

}  // namespace landspout::jvm
