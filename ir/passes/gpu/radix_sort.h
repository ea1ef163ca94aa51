#pragma once
#include "ir/builder.h"
#include "ir/device_traits.h"
#include "ir/transform/sorting.h"

namespace landspout::ir {

/// Whether the device's groups and local memory are large enough for sort_by_radix().
bool can_sort_by_radix(const DeviceTraits& device, Element element);

/// Builds host code that sorts a range of at least one element, with scratch of about its size.
void sort_by_radix(Builder& builder, const DeviceTraits& device, Sort sort);

}  // namespace landspout::ir
