#include "output.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <memory>

#include "core/host_memory.hpp"
#include "io/text.hpp"
#include "temporary.hpp"
#include "warpfit/error.hpp"

namespace warpfit::cli {
namespace {

namespace fs = std::filesystem;

void check(bool succeeded, const fs::path& path) {
  if (succeeded) return;
  const char* cause = std::strerror(errno);
  throw Error(
      io::join("cannot write ", is_standard_output(path) ? "standard output" : path.string(), ": ", cause));
}

bool is_stream(const fs::path& path) {
  std::error_code unknown;
  return is_standard_output(path) || path.parent_path() == "/dev/fd" || path == "/dev/stderr" ||
         fs::is_other(path, unknown);
}

/// The file that is replaced: a link's target, and not the link.
fs::path follow_links(const fs::path& path) {
  std::error_code unknown;
  const fs::path target = fs::weakly_canonical(fs::absolute(path), unknown);
  errno = unknown.value();
  check(!unknown, path);
  return fs::is_symlink(target) ? follow_links(target.parent_path() / fs::read_symlink(target)) : target;
}

}  // namespace

bool is_standard_output(const fs::path& path) { return path == "-" || path == "/dev/stdout"; }

std::optional<io::VectorFormat> output_format(const fs::path& path) {
  const std::string extension = io::lower_case(path.extension().string());
  if (extension == ".npy") return io::VectorFormat::npy;
  if (extension == ".csv") return io::VectorFormat::csv;
  if (extension == ".mtx") return io::VectorFormat::matrix_market;
  if (extension == ".txt" || is_stream(path)) return io::VectorFormat::lines;
  return std::nullopt;
}

fs::path ids_path(const fs::path& path) {
  const auto format = output_format(path);
  if (format != io::VectorFormat::npy && format != io::VectorFormat::matrix_market) return {};
  return fs::path(path).replace_extension(".ids.csv");
}

fs::path file_replaced_by(const fs::path& path) { return is_stream(path) ? fs::path() : follow_links(path); }

void require_writable(const fs::path& path) {
  if (is_standard_output(path)) return;
  check(access(path.c_str(), W_OK) == 0 || errno == ENOENT, path);
  if (is_stream(path)) return;
  const fs::path target = follow_links(path);
  if (fs::is_directory(target)) throw Error(io::join("cannot write ", path.string(), ": it is a directory"));
  check(access(target.parent_path().c_str(), W_OK | X_OK) == 0, path);
}

fs::path targets_path(const fs::path& path) { return fs::path(path).replace_extension(".targets.csv"); }

void require_space(const fs::path& path, double bytes) {
  if (is_stream(path)) return;
  std::error_code unknown;
  const fs::space_info space = fs::space(follow_links(path).parent_path(), unknown);
  const auto free = static_cast<double>(space.available);
  if (unknown || space.capacity == 0 || bytes <= free) return;
  throw LimitError(io::join(path.string(), " needs at least ", format_bytes(bytes), ", and its disk has ",
                            format_bytes(free), " free"));
}

void write_output(const fs::path& path, const std::function<void(const io::Sink&)>& produce) {
  write_outputs(std::array{Output{path, produce}});
}

void write_outputs(std::span<const Output> outputs) {
  if (outputs.empty()) return;
  const fs::path& path = outputs.front().path;
  const auto write_and_close = [&](std::FILE* opened) {
    check(opened != nullptr, path);
    const auto close = opened == stdout ? std::fflush : std::fclose;
    std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(opened, close);
    outputs.front().produce([&](std::string_view bytes) {
      check(bytes.empty() || std::fwrite(bytes.data(), bytes.size(), 1, opened) == 1, path);
    });
    check(close(file.release()) == 0, path);
  };
  if (is_stream(path)) {
    write_and_close(is_standard_output(path) ? stdout : std::fopen(path.c_str(), "ab"));
    return write_outputs(outputs.subspan(1));
  }

  const fs::path target = follow_links(path);
  const Temporary draft(target.parent_path());
  std::FILE* file = std::fopen(draft.name(), "wbx");
  if (struct stat old{}; file != nullptr && stat(target.c_str(), &old) == 0)
    fchmod(fileno(file), old.st_mode);
  write_and_close(file);
  write_outputs(outputs.subspan(1));
  check(std::rename(draft.name(), target.c_str()) == 0, path);
}

}  // namespace warpfit::cli
