#include "tests/launcher/command.h"

namespace landspout::launcher {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

class TornadoTest : public CommandTest {
 protected:
  static Outcome tornado_test(Words arguments) {
    append(arguments, {"-cp", PROGRAMS_JAR});
    return run(BUILD_TREE "/bin/tornado-test", arguments);
  }
};

TEST_F(TornadoTest, ReportsEachWayToEndAndSurvivesAnExit) {
  const Outcome outcome = tornado_test({"-V", "--xml", "report.xml", "MixedTests"});
  EXPECT_EQ(outcome.status, 1);
  for (const char* line : {R"(assumes +\.+  \[UNSUPPORTED ASSUMPTION: needs a moon\])",
                           R"(fails +\.+  \[FAILED\].{5}\[REASON\] <sum> & . expected:<1> but was:<2>)",
                           R"(halts +\.+  \[FAILED\].{5}\[REASON\] the JVM exited with status 0)",
                           R"(isMarked +\.+  \[NOT VALID TEST: UNSUPPORTED\])",
                           R"(needsDoubles +\.+  \[FP64 UNSUPPORTED FOR CURRENT DEVICE\])",
                           R"(runsWithoutBailout +\.+  \[PASS\])", "Test ran: 6, Failed: 2, Unsupported: 3"}) {
    EXPECT_THAT(outcome.output, ContainsRegex(line));
  }
  EXPECT_THAT(*read_file("tornado_unittests.log"), HasSubstr("at MixedTests.fails(MixedTests.java:"));
  const std::string xml = *read_file("report.xml");
  EXPECT_THAT(xml, HasSubstr(R"(<testsuite name="MixedTests" tests="7" failures="2" errors="0" skipped="4">)"));
  EXPECT_THAT(xml, HasSubstr("&lt;sum&gt; &amp;   expected"));
}

TEST_F(TornadoTest, RunsOneMethod) {
  const Outcome outcome = tornado_test({"MixedTests#runsWithoutBailout"});
  EXPECT_EQ(outcome.output, "Test ran: 1, Failed: 0\n");
  EXPECT_EQ(outcome.status, 0);
}

TEST_F(TornadoTest, VerboseModeSetsTheClassUpForEachMethod) {
  EXPECT_THAT(tornado_test({"-V", "SharedFixtureTests"}).output, HasSubstr("Test ran: 2, Failed: 0,"));
}

TEST_F(TornadoTest, FailsAMethodThatDoesNotExist) {
  const Outcome outcome = tornado_test({"MixedTests#absent"});
  EXPECT_THAT(outcome.output, HasSubstr("there is no such test"));
  EXPECT_EQ(outcome.status, 1);
}

TEST_F(TornadoTest, FindsTheTestsOfAJarAndEndsAHang) {
  const Outcome outcome = tornado_test({"--timeout", "8", "--exclude", "Mixed", "--exclude", "Shared", PROGRAMS_JAR});
  EXPECT_THAT(outcome.output, HasSubstr("[REASON] no fixture"));
  EXPECT_THAT(outcome.output, HasSubstr("[REASON] timed out after 8 s"));
  EXPECT_THAT(outcome.output, HasSubstr("\n0 passed, 2 failed, 0 skipped\n"));
  EXPECT_THAT(outcome.output, Not(HasSubstr("Echo")));
  EXPECT_EQ(outcome.status, 1);
}

TEST_F(TornadoTest, RefusesInOneLine) {
  expect_refusal(tornado_test({"Absent"}), 1, "cannot find class Absent");
  expect_refusal(tornado_test({"gone.jar"}), 1, "gone.jar: no such jar");
  expect_refusal(tornado_test({"--xml", "gone/report.xml", "MixedTests"}), 1, "cannot write gone/report.xml");
  expect_refusal(tornado_test({"--timeout", "soon"}), 2, "not 'soon'");
}

}  // namespace
}  // namespace landspout::launcher
