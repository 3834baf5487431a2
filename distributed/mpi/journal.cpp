#include "mpi/journal.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>
#include <sstream>
#include <utility>

#include "core/arithmetic.hpp"
#include "io/text.hpp"

namespace warpfit::distributed {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view title = "warpfit journal ";

std::string first_line() { return io::join(title, WARPFIT_VERSION); }

std::string input_line(const std::vector<Table>& tables, std::uint64_t fingerprint) {
  std::string line = io::join("input ", fingerprint, " results");
  for (const Table& table : tables)
    line += io::join(' ', static_cast<int>(table.result), ':', table.path.filename());
  std::ranges::replace(line, '\n', ' ');
  return line;
}

}  // namespace

fs::path partial_path(const fs::path& path) { return path.string() + ".partial"; }

double partial_bytes(const fs::path& path) {
  struct stat status{};
  return stat(partial_path(path).c_str(), &status) == 0 ? static_cast<double>(status.st_blocks) * S_BLKSIZE
                                                        : 0;
}

Journal::Journal(std::vector<Table> tables, std::int64_t rows, std::uint64_t fingerprint, bool restarts)
    : tables_(std::move(tables)),
      rows_(rows),
      input_(input_line(tables_, fingerprint)),
      file_(tables_.front().path.string() + ".journal", O_RDWR | O_CREAT) {
  if (!file_.try_lock()) throw Error("another run is writing " + tables_.front().path.string());
  const std::string text = file_.read();
  if (!text.empty() && !text.starts_with(title))
    throw InputError(file_.path.string() + " is in the way: it is not a journal of warpfit's");
  // One that does not end its last line was cut off as it was made, before any block.
  if (restarts || !text.ends_with('\n')) {
    file_.clear();
  } else {
    read(text);
  }
}

Journal::~Journal() {
  if (finished_blocks() == 0) discard();
}

void Journal::refuse(const std::string& reason) const {
  throw InputError(io::join(partial_path(tables_.front().path).string(), " is from an unfinished run ",
                            reason,
                            "; repeat that run's command to resume it, or add --restart to discard it"));
}

void Journal::read(const std::string& text) {
  std::istringstream lines(text);
  std::string line;
  if (std::getline(lines, line); line != first_line()) refuse("of another version of warpfit");
  if (std::getline(lines, line); line != input_) refuse("with a different graph or different options");
  Plan plan;
  std::string key;
  std::string device;
  lines >> key >> device >> key >> plan.recipe.transposed >> key >> plan.block_rows >> key >> std::ws;
  std::getline(lines, plan.recipe.candidate) >> key;
  std::getline(lines.ignore(), marks_);
  plan.recipe.backend = device == "cuda" ? Backend::cuda : Backend::cpu;
  blocks_each_ = plan.block_rows > 0 ? divide_up(rows_, plan.block_rows) : -1;
  if (key != "marks" || blocks() != blocks_each_ * std::ssize(tables_)) refuse("whose journal is damaged");
  plan_ = plan;
}

bool Journal::holds_marked_rows(std::size_t table) const {
  const std::size_t last = marks(table).rfind(finished_mark);
  if (last == std::string::npos) return false;
  const Table& held = tables_[table];
  const std::int64_t rows = std::min<std::int64_t>(rows_, (last + 1) * plan_.value_or(Plan()).block_rows);
  std::error_code absent;
  const std::uintmax_t bytes = fs::file_size(partial_path(held.path), absent);
  return !absent && bytes >= held.header.size() + rows * held.row_bytes;
}

void Journal::begin(const Plan& plan) {
  plan_ = plan;
  blocks_each_ = divide_up(rows_, plan.block_rows);
  marks_.resize(blocks_each_ * tables_.size(), unfinished_mark);
  std::vector<fs::path> fresh;
  for (std::size_t table = 0; table < tables_.size(); ++table) {
    if (holds_marked_rows(table)) continue;
    std::fill_n(marks_.begin() + table * blocks_each_, blocks_each_, unfinished_mark);
    fresh.push_back(partial_path(tables_[table].path));
  }
  const std::string head =
      io::join(first_line(), '\n', input_, "\ndevice ", plan.recipe.backend == Backend::cuda ? "cuda" : "cpu",
               "\ntransposed ", plan.recipe.transposed, "\nblock-rows ", plan.block_rows, "\ncandidate ",
               plan.recipe.candidate, "\nmarks ");
  marks_offset_ = std::ssize(head);
  file_.write(0, head + marks_ + '\n');
  file_.sync();
  // A new file, in case a rank of a killed run still has the old one open.
  for (const fs::path& path : fresh) {
    fs::remove(path);
    const File created(path, O_WRONLY | O_CREAT | O_EXCL);
  }
}

std::string Journal::marks(std::size_t table) const {
  return marks_.substr(table * blocks_each_, blocks_each_);
}

void Journal::mark(std::size_t table, std::int64_t block) {
  const std::size_t place = table * blocks_each_ + block;
  file_.write(marks_offset_ + place, {&finished_mark, 1});
  marks_[place] = finished_mark;
}

std::int64_t Journal::finished_blocks() const { return std::ranges::count(marks_, finished_mark); }

void Journal::publish() {
  for (const Table& table : tables_) {
    const File partial(partial_path(table.path), O_WRONLY);
    partial.write(0, table.header);
    partial.sync();
    if (struct stat old{}; stat(table.path.c_str(), &old) == 0) chmod(partial.path.c_str(), old.st_mode);
  }
  for (const Table& table : tables_) fs::rename(partial_path(table.path), table.path);
  discard();
}

void Journal::discard() noexcept {
  if (std::exchange(is_discarded_, true)) return;
  std::error_code ignored;
  for (const Table& table : tables_) fs::remove(partial_path(table.path), ignored);
  fs::remove(file_.path, ignored);
}

}  // namespace warpfit::distributed
