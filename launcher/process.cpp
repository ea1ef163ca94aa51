#include "launcher/process.h"

#include <fcntl.h>
#include <langinfo.h>
#include <poll.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <clocale>
#include <csignal>
#include <cstdio>
#include <system_error>

namespace landspout::launcher {
namespace {

std::vector<char*> to_argv(const Words& command) {
  std::vector<char*> argv;
  for (const std::string& word : command) argv.push_back(const_cast<char*>(word.c_str()));
  argv.push_back(nullptr);
  return argv;
}

/// In the C locale, which containers and cron jobs have, a JVM cannot name a file with other letters than ASCII's.
void allow_letters_in(const Words& command) {
  std::error_code gone;
  const std::string text = join(command, " ") + std::filesystem::current_path(gone).string();
  if (std::ranges::all_of(text, [](unsigned char byte) { return byte < 0x80; })) return;
  const locale_t locale = newlocale(LC_CTYPE_MASK, "", nullptr);
  const bool is_ascii = locale == nullptr || std::string_view(nl_langinfo_l(CODESET, locale)) == "ANSI_X3.4-1968";
  if (locale != nullptr) freelocale(locale);
  if (is_ascii) setenv("LC_ALL", "C.UTF-8", /*overwrite=*/1);
}

[[noreturn]] void cannot_start(const Words& command, int error) {
  throw std::system_error(error, std::generic_category(), "cannot start " + command.front());
}

}  // namespace

void replace_process(const Words& command) {
  allow_letters_in(command);
  std::fflush(nullptr);
  execv(command.front().c_str(), to_argv(command).data());
  cannot_start(command, errno);
}

Process::Process(const Words& command, int captured) {
  allow_letters_in(command);
  std::array<int, 2> ends{-1, -1};
  if (captured >= 0 && pipe2(ends.data(), O_CLOEXEC) != 0) cannot_start(command, errno);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  if (captured >= 0) posix_spawn_file_actions_adddup2(&actions, ends[1], captured);
  std::fflush(nullptr);
  const int error = posix_spawnp(&id_, command.front().c_str(), &actions, nullptr, to_argv(command).data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (captured >= 0) close(ends[1]);
  output_ = ends[0];
  if (error == 0) return;
  if (output_ >= 0) close(output_);
  cannot_start(command, error);
}

Process::~Process() {
  if (id_ != 0) {
    kill();
    wait();
  }
  if (output_ >= 0) close(output_);
}

Process::Read Process::read(std::string& buffer, int milliseconds) {
  pollfd waiting{output_, POLLIN, 0};
  if (poll(&waiting, 1, milliseconds) <= 0) return Read::kNothingYet;
  std::array<char, 1 << 14> chunk;
  const ssize_t size = ::read(output_, chunk.data(), chunk.size());
  if (size <= 0) return Read::kEnd;
  buffer.append(chunk.data(), size);
  return Read::kData;
}

std::string Process::read_all() {
  std::string output;
  while (read(output, -1) != Read::kEnd) {
  }
  return output;
}

int Process::wait() {
  int status = 0;
  while (waitpid(id_, &status, 0) < 0 && errno == EINTR) {
  }
  id_ = 0;
  return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}

void Process::kill() const {
  if (id_ != 0) ::kill(id_, SIGKILL);
}

}  // namespace landspout::launcher
