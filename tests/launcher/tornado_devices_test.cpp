#include "tests/launcher/command.h"

namespace landspout::launcher {
namespace {

using testing::ContainsRegex;
using testing::StartsWith;
using TornadoDevices = CommandTest;

TEST_F(TornadoDevices, ListsInTornadoVmsFormatAndSaysWhatIsMissing) {
  const Outcome outcome = tornado({"-Dtornado.enabled.backends=cpu", "--devices"});
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.output, StartsWith("\nNumber of Tornado drivers: 1\nDriver: CPU\n"
                                         "  Total number of CPU devices  : 1\n  Tornado device=0:0  (DEFAULT)\n"));
  EXPECT_THAT(outcome.output, ContainsRegex("Global Memory Size: [0-9]+\\.[0-9] [MGT]B\n"));
  EXPECT_THAT(outcome.output, ContainsRegex("\nNot available: CUDADriver: [^\n]+\n"));
}

TEST_F(TornadoDevices, PrintsJson) {
  const Outcome outcome = tornado({"--devices", "--json", "--device=cpu"});
  EXPECT_THAT(outcome.output, ContainsRegex(R"("name": "CPU",[^}]*"id": "0:0",[^}]*"default": true,)"));
}

TEST_F(TornadoDevices, AnAbsentDeviceIsRefusedBeforeTheProgramStarts) {
  expect_refusal(tornado({"--device=9:0", "-cp", PROGRAMS_JAR, "Echo", "a"}), 1, "tornado: There is no back end 9");
  expect_refusal(run(BUILD_TREE "/bin/tornado-test", {"--device=0:99"}), 1, "device 99");
}

}  // namespace
}  // namespace landspout::launcher
