// Runs the built commands as a user does, each test in an empty folder.
#pragma once

#include <gmock/gmock.h>

#include <cstdlib>
#include <filesystem>

#include "launcher/process.h"

namespace landspout::launcher {

struct Outcome {
  int status;
  std::string output;  ///< Both streams.
};

class CommandTest : public testing::Test {
 protected:
  void SetUp() override {
    folder_ = testing::TempDir() + "landspout test XXXXXX";
    ASSERT_NE(mkdtemp(folder_.data()), nullptr);
    std::filesystem::current_path(folder_);
  }

  void TearDown() override {
    std::filesystem::current_path(BUILD_TREE);
    std::filesystem::remove_all(folder_);
  }

  static Outcome run(const std::string& program, const Words& arguments) {
    Words command{"sh", "-c", "exec \"$@\" 2>&1", "sh", program};
    append(command, arguments);
    Process process(command, 1);
    const std::string output = process.read_all();
    return {process.wait(), output};
  }

  static Outcome tornado(const Words& arguments) { return run(BUILD_TREE "/bin/tornado", arguments); }

  static void expect_refusal(const Outcome& outcome, int status, const std::string& cause) {
    EXPECT_EQ(outcome.status, status) << outcome.output;
    EXPECT_EQ(split(outcome.output, "\n").size(), 1) << outcome.output;
    EXPECT_THAT(outcome.output, testing::HasSubstr(cause));
  }

 private:
  std::string folder_;
};

}  // namespace landspout::launcher
