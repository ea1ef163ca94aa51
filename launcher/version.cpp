#include "launcher/version.h"

namespace landspout::launcher {

std::string_view version_text() {
  return "version=" LANDSPOUT_VERSION
         "\nproduct=Landspout\napi=5.2.0\n\nBackends installed: \n\t - cpu\n\t - cuda\n\t - opencl\n\t - levelzero\n";
}

}  // namespace landspout::launcher
