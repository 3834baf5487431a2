#include "temporary.hpp"

#include <spawn.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <random>
#include <string_view>

#include "warpfit/error.hpp"

namespace warpfit::cli {
namespace {

/// Walking a folder allocates memory, which a signal's handler may not.
void remove_in_another_process(const char* folder) {
  const std::array<const char*, 5> words{"/bin/rm", "-rf", "--", folder, nullptr};
  if (pid_t child = 0;
      posix_spawn(&child, words[0], nullptr, nullptr, const_cast<char**>(words.data()), environ) == 0)
    waitpid(child, nullptr, 0);
}

std::string_view last_words(int signal) {
  if (signal == SIGPIPE) return {};  // The reader has what it wanted, as `head` does.
  if (signal == SIGBUS) return "warpfit: an input file shrank, or its disk failed, while it was being read\n";
  return isatty(STDERR_FILENO) != 0 ? "\nwarpfit: interrupted\n" : "warpfit: interrupted\n";
}

void clean_up_and_end(int signal) {
  Temporary::remove_all();
  const std::string_view words = last_words(signal);
  [[maybe_unused]] const auto written = write(STDERR_FILENO, words.data(), words.size());
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

std::filesystem::path system_scratch() {
  const char* chosen = std::getenv("TMPDIR");
  return chosen != nullptr && *chosen != '\0' ? chosen : "/tmp";
}

}  // namespace

void clean_up_at_any_end() {
  for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGXCPU, SIGPIPE, SIGBUS}) {
    if (std::signal(signal, clean_up_and_end) == SIG_IGN) std::signal(signal, SIG_IGN);
  }
  std::signal(SIGXFSZ, SIG_IGN);       // Past a limit on file size, a write then fails as on a full disk.
  std::atexit(Temporary::remove_all);  // OpenMP calls exit if it cannot start a thread.
}

Temporary::Temporary(const std::filesystem::path& folder, Kind kind)
    : kind_(kind),
      path_(std::filesystem::absolute(folder) / (".warpfit-" + std::to_string(std::random_device()()))),
      last_path_(path_ + '~') {
  newest = this;
}

Temporary::~Temporary() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
  newest = older_;
}

void Temporary::remove_all() {
  for (const Temporary* each = newest; each != nullptr; each = each->older_) {
    if (each->kind_ == Kind::file) {
      unlink(each->name());
    } else if (std::rename(each->name(), each->last_path_.c_str()) == 0) {
      remove_in_another_process(each->last_path_.c_str());
    }
  }
}

ScratchFolder::ScratchFolder() : folder_(system_scratch(), Temporary::Kind::folder) {
  if (mkdir(folder_.name(), S_IRWXU) != 0) {
    const std::string cause = std::strerror(errno);
    throw Error("cannot make a temporary folder in " + system_scratch().string() + ": " + cause +
                "; TMPDIR names another place");
  }
  setenv("TMPDIR", folder_.name(), 1);
}

}  // namespace warpfit::cli
