#pragma once
#include "backends/device.h"
#include "backends/opencl/api.h"
#include "backends/opencl/source.h"

namespace landspout::backends::opencl {

struct Description {
  cl_device_id id;
  DeviceInfo info;
  ir::DeviceTraits traits;
  Dialect dialect;
};

/// Its context is created on first use.
std::unique_ptr<Device> make_device(Description description);

}  // namespace landspout::backends::opencl
