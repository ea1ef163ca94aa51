#include "tests/tools/scenes.h"

namespace landspout::launcher {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::HasSubstr;
using JavaDevice = SceneTest;

TEST_F(JavaDevice, MakesTheSameTransfers) {
  EXPECT_EQ(play({}, {"transfers"}).output, "[0.0, 0.0][4.0, 8.0]cpu-0-0\n");
  EXPECT_EQ(play({"--device=java"}, {"transfers"}).output, "[0.0, 0.0][4.0, 8.0]java\n");
  EXPECT_EQ(play({"-Dg.twice.device=java"}, {"transfers"}).output, "[0.0, 0.0][4.0, 8.0]java\n");
}

TEST_F(JavaDevice, PrintsAndWaitsAtBarriersWithoutAWarning) {
  for (const char* host : {"--vm=hotspot", "--vm=landspout"}) {
    EXPECT_EQ(play({host, "--device=java", "-Dtornado.recover.bailout=false"}, {"barriers"}).output,
              "********[3, 2, 1, 0, 7, 6, 5, 4]\n");
  }
}

TEST_F(JavaDevice, ADebuggerStopsInATask) {
  const std::string launcher = BUILD_TREE "/bin/tornado";
  const std::string jdb = JDK "/bin/jdb";
  Process program(
      {launcher, "--hotspot", "--device=java", "-agentlib:jdwp=transport=dt_socket,server=y,address=127.0.0.1:0", "-cp",
       PROGRAMS_JAR, "Scenes", "transfers"},
      STDOUT_FILENO);
  const auto read_until = [](Process& process, std::string_view end) {
    std::string text;
    while (text.find(end) == std::string::npos && process.read(text, 120'000) == Process::Read::kData) continue;
    return text;
  };
  const std::string port = split(read_until(program, "\n"), " \n").back();
  // jdb's input has to stay open, or it leaves.
  Process debugger({"sh", "-c", "mkfifo input && exec \"$0\" -attach \"$1\" <>input", jdb, "127.0.0.1:" + port},
                   STDOUT_FILENO);
  // Commands that come before its first prompt race with its handling of the VM's start.
  ASSERT_THAT(read_until(debugger, "main[1]"), HasSubstr("main[1]"));
  write_file("input", "stop in Scenes.twice\nmonitor locals\nmonitor where\ncont\n");
  EXPECT_THAT(
      read_until(debugger, "Scenes.transfers ("),
      AllOf(HasSubstr("Breakpoint hit"), HasSubstr("Scenes.twice()"), HasSubstr("from = instance of float[2]")));
}

TEST_F(JavaDevice, JaCoCoCoversATask) {
  if (!std::filesystem::exists(JACOCO)) GTEST_SKIP() << "`tools/setup --for-tests` installs JaCoCo";
  const std::string agent = "-javaagent:" JACOCO "/org.jacoco.agent-runtime.jar=includes=Scenes";
  EXPECT_EQ(play({"--hotspot", "--device=java", agent}, {"transfers", "barriers"}).status, 0);
  const Outcome covered = run(JDK "/bin/java", {"-cp", JACOCO "/*", HERE "/Coverage.java", PROGRAMS_JAR});
  EXPECT_THAT(split(covered.output, "\n"),
              AllOf(Contains("twice"), Contains("reverse"), testing::Not(Contains("churn"))));
}

}  // namespace
}  // namespace landspout::launcher
