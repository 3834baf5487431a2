#include "kernel/toolchain.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <random>
#include <sstream>

#include "kernel/source.hpp"
#include "warpfit/error.hpp"

namespace warpfit::kernel {
namespace {

namespace fs = std::filesystem;

/// Host code is only parsed, so a removed name may stand for any other of its type.
constexpr std::string_view old_names = R"(
#define cudaThreadSynchronize cudaDeviceSynchronize
#define cudaThreadExit cudaDeviceReset
#define __shfl(...) __shfl_sync(__activemask(), __VA_ARGS__)
#define __shfl_up(...) __shfl_up_sync(__activemask(), __VA_ARGS__)
#define __shfl_down(...) __shfl_down_sync(__activemask(), __VA_ARGS__)
#define __shfl_xor(...) __shfl_xor_sync(__activemask(), __VA_ARGS__)
#define __ballot(p) __ballot_sync(__activemask(), p)
#define __any(p) __any_sync(__activemask(), p)
#define __all(p) __all_sync(__activemask(), p)
#define clockRate pciBusID
#define memoryClockRate pciDeviceID
#define deviceOverlap asyncEngineCount
#define computeMode tccDriver
#define kernelExecTimeoutEnabled pciDomainID
)";

std::string require_tool(const std::string& name) {
  const fs::path path = find_tool(name);
  if (path.empty())
    throw InputError(name +
                     " is needed, and is not on the PATH. It comes with the CUDA toolkit, or with "
                     "conda-forge's cuda-nvcc, and needs no GPU");
  return path;
}

std::string first_errors(const std::string& printed) {
  std::istringstream lines(printed);
  std::string errors;
  int count = 0;
  for (std::string line; count < 5 && std::getline(lines, line);) {
    if (line.find("error") == std::string::npos && line.find("fatal") == std::string::npos) continue;
    if (line.find("detected in the compilation") == std::string::npos) errors += "\n  " + line;
    ++count;
  }
  return errors.empty() ? '\n' + printed : errors;
}

/// The number that ends just before `unit`.
int figure_before(const std::string& report, const std::string& unit) {
  const std::size_t end = report.find(unit);
  return end == std::string::npos ? 0 : std::stoi(report.substr(report.rfind(' ', end - 1) + 1));
}

template <class Make>
std::string cached(const fs::path& folder, const std::string& input, const Make& make) {
  if (folder.empty()) return make();
  const fs::path path = folder / std::to_string(std::hash<std::string>()(input));
  if (fs::exists(path)) return read_text_file(path);
  std::string made = make();
  fs::create_directories(folder);
  const fs::path partial = path.string() + '.' + std::to_string(std::random_device()());
  if (std::ofstream(partial, std::ios::binary) << made << std::flush) fs::rename(partial, path);
  return made;
}

}  // namespace

fs::path find_tool(const std::string& name) {
  const auto variable = [](const char* key) {
    const char* value = std::getenv(key);
    return std::string(value == nullptr ? "" : value);
  };
  std::istringstream folders(variable("PATH") + ':' + variable("CUDA_HOME") +
                             "/bin:/usr/local/cuda/bin:" WARPFIT_TOOL_FOLDERS);
  for (std::string folder; std::getline(folders, folder, ':');) {
    if (fs::path path = fs::path(folder) / name; !folder.empty() && access(path.c_str(), X_OK) == 0)
      return path;
  }
  return {};
}

Workshop::Workshop() {
  std::string name = fs::temp_directory_path() / "warpfit-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) throw Error("cannot make " + name + ": " + std::strerror(errno));
  folder_ = name;
}

Workshop::~Workshop() {
  std::error_code ignored;
  fs::remove_all(folder_, ignored);
}

void Workshop::write(const std::string& name, const std::string& bytes) const {
  if (!(std::ofstream(path(name), std::ios::binary) << bytes << std::flush))
    throw Error("cannot write " + path(name) + ": " + std::strerror(errno));
}

bool Workshop::run(std::vector<std::string> command, std::string& printed) const {
  std::vector<char*> words(command.size() + 1);
  std::ranges::transform(command, words.begin(), [](std::string& word) { return word.data(); });
  const std::string log = path("log");
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, log.c_str(), O_WRONLY | O_CREAT | O_TRUNC, 0600);
  posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
  pid_t child = 0;
  const int error = posix_spawn(&child, words[0], &actions, nullptr, words.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) throw Error("cannot start " + command[0] + ": " + std::strerror(error));
  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
  }
  printed = read_text_file(log);
  return status == 0;
}

std::string Toolchain::compile(const std::string& source,
                               const std::vector<fs::path>& include_folders) const {
  const std::string target = "-arch=sm_" + std::to_string(architecture);
  return cached(cache, target + source, [&] {
    const Workshop workshop;
    std::vector<std::string> command{require_tool("nvcc"),
                                     "-ptx",
                                     "-lineinfo",
                                     "-w",
                                     "--expt-relaxed-constexpr",
                                     "--extended-lambda",
                                     target,
                                     workshop.path("kernel.cu"),
                                     "-o",
                                     workshop.path("kernel.ptx")};
    if (const fs::path host = find_tool("g++"); !host.empty() && std::getenv("NVCC_CCBIN") == nullptr)
      command.push_back("-ccbin=" + host.string());
    for (const fs::path& folder : include_folders) {
      // nvcc hands its arguments to a shell, which a link with a plain name gets past unchanged.
      const std::string link = workshop.path("headers" + std::to_string(command.size()));
      fs::create_directory_symlink(fs::absolute(folder), link);
      command.push_back("-I" + link);
    }
    std::string printed;
    workshop.write("kernel.cu", source);
    if (workshop.run(command, printed)) return read_text_file(workshop.path("kernel.ptx"));
    // The source may be older than this toolkit, or newer than its default standard.
    const bool is_old = printed.find("is undefined") != std::string::npos ||
                        printed.find("has no member") != std::string::npos;
    if (is_old) workshop.write("kernel.cu", std::string(old_names) + source);
    if (!is_old) command.emplace_back("-std=c++20");
    if (!workshop.run(command, printed))
      throw InputError("nvcc cannot compile the source:" + first_errors(printed));
    return read_text_file(workshop.path("kernel.ptx"));
  });
}

Binary Toolchain::assemble(const std::string& ptx, const std::string& kernel) const {
  std::string target = "sm_" + std::to_string(architecture);
  if (const std::size_t at = ptx.find(".target sm_"); at != std::string::npos) {
    const std::string own = ptx.substr(at + 8, ptx.find_first_not_of("sm_0123456789af", at + 8) - at - 8);
    if (std::pair(own.size(), own) > std::pair(target.size(), target)) target = own;
  }
  const std::string both = cached(cache, target + (fuses ? "" : "unfused") + kernel + ptx, [&] {
    const Workshop workshop;
    workshop.write("kernel.ptx", ptx);
    std::string printed;
    if (!workshop.run({require_tool("ptxas"), "-v", "-suppress-debug-info",
                       fuses ? "-fmad=true" : "-fmad=false", "-arch=" + target, "-e", kernel,
                       workshop.path("kernel.ptx"), "-o", workshop.path("kernel.cubin")},
                      printed)) {
      throw InputError("ptxas cannot compile the kernel:" + first_errors(printed));
    }
    return printed + '\0' + read_text_file(workshop.path("kernel.cubin"));
  });
  const std::string report = both.substr(0, both.find('\0'));
  return {both.substr(report.size() + 1), figure_before(report, " registers"),
          figure_before(report, " bytes spill stores")};
}

}  // namespace warpfit::kernel
