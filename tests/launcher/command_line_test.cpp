#include "launcher/command_line.h"

#include <gmock/gmock.h>

#include "launcher/user_error.h"

namespace landspout::launcher {
namespace {

using testing::ElementsAre;

Words jvm_options(Words words) {
  words.emplace_back("Main");
  return parse_command_line(words).options.jvm_options;
}

TEST(CommandLine, OptionsBecomeProperties) {
  EXPECT_THAT(jvm_options({"--explain", "--fast-math", "--unchecked", "--check-races", "--offload-calls", "-pk"}),
              ElementsAre("-Dtornado.explain=true", "-Dtornado.fastMath=true", "-Dtornado.unchecked=true",
                          "-Dtornado.checkRaces=true", "-Dtornado.offloadCalls=true", "-Dtornado.printKernel=true"));
  EXPECT_THAT(jvm_options({"--trace=my trace.json"}), ElementsAre("-Dtornado.trace=my trace.json"));
  EXPECT_THAT(
      jvm_options({"--dumpProfiler", "p.json"}),
      ElementsAre("-Dtornado.profiler=true", "-Dtornado.log.profiler=true", "-Dtornado.profiler.dump.dir=p.json"));
  EXPECT_THAT(jvm_options({"--enableProfiler", "CONSOLE"}), ElementsAre("-Dtornado.profiler=true"));
}

TEST(CommandLine, JvmOptionsHaveFiveSpellings) {
  for (const Words& words : {Words{"--jvm=-Da=1 -Xmx1g"}, Words{"--jvm", " -Da=1  -Xmx1g"}, Words{"-J-Da=1 -Xmx1g"},
                             Words{"-J=-Da=1 -Xmx1g"}, Words{"-Da=1", "-Xmx1g"}}) {
    EXPECT_THAT(jvm_options(words), ElementsAre("-Da=1", "-Xmx1g"));
  }
}

TEST(CommandLine, ModulePathMayCarryJvmOptions) {
  const CommandLine line = parse_command_line({"--module-path", "a:my mods --add-modules x -Db=2", "-m", "x/Main"});
  EXPECT_THAT(line.options.module_path, ElementsAre("a", "my mods"));
  EXPECT_THAT(line.options.jvm_options, ElementsAre("--add-modules=x", "-Db=2"));
  EXPECT_EQ(line.program.kind, Program::Kind::kModule);
}

TEST(CommandLine, WordsAfterTheProgramAreItsOwn) {
  const CommandLine line = parse_command_line({"--params=a b", "Main", "--help", "@x", "--params", "c 'd e'"});
  EXPECT_EQ(line.action, Action::kRun);
  EXPECT_THAT(line.program.arguments, ElementsAre("a", "b", "--help", "@x", "c", "d e"));
}

TEST(CommandLine, ChoosesDeviceAndHost) {
  EXPECT_EQ(parse_command_line({"--device=CUDA", "Main"}).options.device, "cuda");
  EXPECT_EQ(parse_command_line({"--device", "1:0", "Main"}).options.device, "1:0");
  EXPECT_EQ(parse_command_line({"--vm=landspout", "Main"}).options.host, Host::kLandspout);
  EXPECT_EQ(parse_command_line({"--vm=landspout", "--hotspot", "Main"}).options.host, Host::kHotSpot);
}

TEST(CommandLine, TornadoVmsQueryClassListsTheDevices) {
  const CommandLine line = parse_command_line({"uk.ac.manchester.tornado.drivers.TornadoDeviceQuery", "verbose"});
  EXPECT_EQ(line.action, Action::kListDevices);
  EXPECT_THAT(line.program.arguments, ElementsAre());
}

TEST(CommandLine, RefusesWhatItCannotRead) {
  for (const char* word : {"--device=1:", "--device=gpu", "--device=", "--vm=j9", "--trace=", "--igv", "--jvm=Main",
                           "--enableProfiler=loud", "--fastmath"}) {
    EXPECT_THROW(parse_command_line({word, "Main"}), UsageError) << word;
  }
  EXPECT_THROW(parse_command_line({"-cp"}), UsageError);
  EXPECT_THROW(parse_command_line({"--explain"}), UsageError);
}

TEST(ArgumentFile, ReadsQuotesCommentsAndWindowsFiles) {
  EXPECT_THAT(
      parse_argument_file("\xEF\xBB\xBF# note\r\n-cp \"my dir\"/a # more\r\n-Dx='a\\tb'\r\n\"one\\\r\n   two\" ''"),
      ElementsAre("-cp", "my dir/a", "-Dx=a\tb", "onetwo", ""));
}

TEST(ArgumentFile, ReadsBackWhatIsQuoted) {
  for (const std::string word : {"plain", "", "a b", "it's \"x\"", "back\\slash", "#$HOME"}) {
    EXPECT_THAT(parse_argument_file(quote(word)), ElementsAre(word));
  }
}

}  // namespace
}  // namespace landspout::launcher
