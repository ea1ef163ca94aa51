#pragma once
#include "backends/capabilities.h"
#include "backends/levelzero/queue.h"

namespace landspout::backends::levelzero {

struct Description {
  ze_driver_handle_t driver;
  Engine engine;
  DeviceInfo info;
  ir::DeviceTraits traits;
  Capabilities capabilities;
};

std::unique_ptr<Device> make_device(Description description);

}  // namespace landspout::backends::levelzero
