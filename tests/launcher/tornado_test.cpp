#include "launcher/java_command.h"
#include "tests/launcher/command.h"

namespace landspout::launcher {
namespace {

using testing::AllOf;
using testing::EndsWith;
using testing::HasSubstr;
using testing::Not;
using Tornado = CommandTest;

TEST_F(Tornado, PassesArgumentsPropertiesAndStatus) {
  const Outcome outcome = tornado(
      {"--device=cpu", "-cp", PROGRAMS_JAR, "Echo", "a b", "$tornado.default.device", "$tornado.home", "exit=7"});
  EXPECT_EQ(outcome.output, "[a b][cpu][" + std::filesystem::canonical(BUILD_TREE).string() + "]");
  EXPECT_EQ(outcome.status, 7);
}

TEST_F(Tornado, ReadsArgumentFilesAndWildcards) {
  std::filesystem::copy(PROGRAMS_JAR, "programs.JAR");
  write_file("options", "--explain\r\n-cp ./*\r\nEcho\r\n");
  EXPECT_EQ(tornado({"@options", "$tornado.explain"}).output, "[true]");
}

TEST_F(Tornado, TakesAnyLettersInPathsInAnyLocale) {
  std::filesystem::copy(PROGRAMS_JAR, "gr\u00f6\u00dfe \u98a8.jar");
  write_file("options", "-cp 'gr\u00f6\u00dfe \u98a8.jar' Echo \u00e9");
  for (const char* locale : {"LC_ALL=C", "LC_ALL=C.UTF-8", "LC_ALL=xx_XX.UTF-8"})
    EXPECT_EQ(run("env", {locale, BUILD_TREE "/bin/tornado", "@options"}).output, "[\u00e9]") << locale;
}

TEST_F(Tornado, RunsAJar) {
  std::filesystem::copy(PROGRAMS_JAR, "app.jar");
  ASSERT_EQ(run(JDK "/bin/jar", {"--update", "--file", "app.jar", "--main-class", "Echo"}).status, 0);
  EXPECT_EQ(tornado({"-jar", "app.jar", "--params", "a b"}).output, "[a][b]");
}

TEST_F(Tornado, ResolvesTheModulesThatASourceFileNames) {
  write_file("Lanes.java", R"(void main() throws Exception {
    Class.forName("uk.ac.manchester.tornado.runtime.TornadoCoreRuntime");
    IO.print(jdk.incubator.vector.IntVector.SPECIES_128.length() + new uk.ac.manchester.tornado.api.types.arrays.IntArray(3).getSize());
  })");
  EXPECT_THAT(tornado({"--vm=auto", "Lanes.java"}).output,
              AllOf(HasSubstr("because of the Vector API"), EndsWith("\n7")));
}

TEST_F(Tornado, ResolvesIncubatorModulesOnlyForJarsThatNameThem) {
  const auto pack = [](const std::string& jar, const Words& contents) {
    Words arguments{"-J-XX:TieredStopAtLevel=1", "--create", "--no-compress", "--file", jar};
    append(arguments, contents);
    ASSERT_EQ(run(JDK "/bin/jar", arguments).status, 0);
  };
  const std::string cache = std::filesystem::current_path() / "cache";
  const std::string tornado = BUILD_TREE "/bin/tornado";
  const auto output_with = [&](const std::string& option, const std::string& path) {
    return run("env", {"XDG_CACHE_HOME=" + cache, tornado, "--hotspot", "-cp", PROGRAMS_JAR, option, path, "Echo", "a"})
        .output;
  };
  write_file("Large.class", std::string(9 << 20, ' ') + "tornado.runtime");
  pack("large.jar", {"Large.class"});
  EXPECT_EQ(output_with("-cp", "large.jar"), "[a]");
  EXPECT_FALSE(std::filesystem::is_empty(cache + "/landspout/jars"));

  write_file("Lanes.class", "jdk/incubator/vector/IntVector");
  pack("inner.jar", {"Lanes.class"});
  pack("large.jar", {"Large.class", "inner.jar"});
  write_file("manifest", "Class-Path: gone.jar lar\n ge.jar\n");
  pack("pointer.jar", {"--manifest", "manifest"});
  EXPECT_THAT(output_with("-cp", "large.jar"), HasSubstr("incubator"));
  EXPECT_THAT(output_with("-cp", "pointer.jar"), HasSubstr("incubator"));

  std::filesystem::create_directory("modules");
  EXPECT_EQ(output_with("-p", "modules"), "[a]");
}

TEST_F(Tornado, PlainJavaNeedsOnlyTheArgumentFile) {
  const std::string argfile = "@" BUILD_TREE "/tornado-argfile";
  const Outcome outcome =
      run(JDK "/bin/java", {argfile, "--add-modules", "tornado.annotation,tornado.drivers.common,tornado.drivers.cuda",
                            "-cp", PROGRAMS_JAR, "Echo", "a"});
  EXPECT_THAT(outcome.output, EndsWith("[a]"));
}

TEST_F(Tornado, DescribesItself) {
  EXPECT_THAT(tornado({}).output, HasSubstr("Usage: tornado"));
  EXPECT_THAT(tornado({"--version"}).output, HasSubstr("Backends installed: \n\t - cpu"));
  EXPECT_THAT(tornado({"--printJavaFlags", "--fast-math"}).output, EndsWith(" -Dtornado.fastMath=true\n"));
}

TEST_F(Tornado, ChoosesTheVirtualMachine) {
  const auto flags = [](Words options) {
    options.emplace_back("--printJavaFlags");
    return tornado(options).output;
  };
  EXPECT_THAT(flags({"--hotspot", "-Xss3m"}), AllOf(Not(HasSubstr("-XXaltjvm")), EndsWith(" -Xss3m\n")));
  EXPECT_THAT(flags({"-Xss3m"}), AllOf(HasSubstr("-XXaltjvm"), EndsWith(" -Xss6m\n")));
  EXPECT_THAT(flags({"--offload-calls"}), HasSubstr("-XXaltjvm"));
  EXPECT_THAT(flags({"--vm=auto", "-javaagent:a.jar"}),
              AllOf(Not(HasSubstr("-XXaltjvm")), HasSubstr("on HotSpot because of -javaagent:a.jar")));
  expect_refusal(tornado({"--offload-calls", "--hotspot", "-cp", PROGRAMS_JAR, "Echo"}), 2, "needs Landspout's VM");
  EXPECT_THAT(tornado({"--vm=landspout", "-cp", PROGRAMS_JAR, "Echo", "$java.vm.name"}).output, HasSubstr("Landspout"));
}

TEST_F(Tornado, StartsTheDriverBesideTheVmAndWaitsForItAtExit) {
  const std::string option = "-Dlandspout.startCuda=true";
  const auto command_for = [](const std::string& device) {
    return java_command({.device = device, .class_path = {PROGRAMS_JAR}}, {.name = "Echo"});
  };
  EXPECT_THAT(command_for("cuda"), testing::Contains(option));
  EXPECT_THAT(command_for("cpu"), Not(testing::Contains(option)));
  EXPECT_THAT(command_for(""), Not(testing::Contains(option))) << "Echo does not name the API";

  const std::string driver = "LD_LIBRARY_PATH=" BUILD_TREE "/tests/launcher";
  const std::string tornado = BUILD_TREE "/bin/tornado";
  EXPECT_EQ(run("env", {driver, tornado, option, "-cp", PROGRAMS_JAR, "Echo"}).output, "[driver]");
  EXPECT_EQ(run("env", {driver, tornado, option, "-cp", PROGRAMS_JAR, "Echo", "exit=0"}).output, "[driver]");
}

TEST_F(Tornado, RefusesInOneLine) {
  write_file("cut.jar", read_file(PROGRAMS_JAR)->substr(0, 500));
  write_file("loop", "@loop");
  expect_refusal(tornado({"-cp", PROGRAMS_JAR, "a.Missing"}), 1, "cannot find class a.Missing");
  expect_refusal(tornado({"-cp", "gone.jar", "Echo"}), 1, "gone.jar does not exist");
  expect_refusal(tornado({"-cp", "cut.jar", "Echo"}), 1, "cut.jar: damaged");
  expect_refusal(tornado({"-jar", "gone.jar"}), 1, "gone.jar: no such jar");
  expect_refusal(tornado({"-jar", "cut.jar"}), 1, "cut.jar: damaged");
  expect_refusal(tornado({"-jar", PROGRAMS_JAR}), 1, "no Main-Class");
  expect_refusal(tornado({"Gone.java"}), 1, "Gone.java: no such source file");
  expect_refusal(tornado({"@gone"}), 1, "cannot read the argument file gone");
  expect_refusal(tornado({"@loop"}), 1, "does loop name itself?");
  expect_refusal(tornado({"--bogus", "Echo"}), 2, "unknown option --bogus");
  expect_refusal(tornado({"--device=abacus", "Echo"}), 2, "not 'abacus'");
}

TEST_F(Tornado, RefusesAJarThatExpandsBeyondTheLimit) {
  std::filesystem::create_directory("META-INF");
  write_file("META-INF/MANIFEST.MF", std::string(65 << 20, ' '));
  ASSERT_EQ(run(JDK "/bin/jar", {"--create", "--no-manifest", "--file", "large.jar", "META-INF"}).status, 0);
  expect_refusal(tornado({"-jar", "large.jar"}), 1, "large.jar: META-INF/MANIFEST.MF expands to more than 64 MiB");
}

TEST_F(Tornado, IgnoresABadEntryThatTheProgramDoesNotNeed) {
  EXPECT_EQ(tornado({"-cp", "gone.jar:" PROGRAMS_JAR, "Echo", "a"}).output, "[a]");
}

}  // namespace
}  // namespace landspout::launcher
