// What lets a run resume. Only rank 0 touches it.
//
// The rows of NAME gather in NAME.partial, whose header stays blank so that no reader takes it for a whole
// file. A journal beside the first one holds the input's fingerprint, the plan, and a mark for each block. A
// block is marked only after the disk has it, so a mark that is lost costs time and never a wrong row.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "mpi/file.hpp"
#include "mpi/task.hpp"

namespace warpfit::distributed {

/// A result whose rows all have one size.
struct Table {
  std::filesystem::path path;
  Result result = Result::distances;
  std::string header;
  std::int64_t row_bytes = 0;
};

std::filesystem::path partial_path(const std::filesystem::path& path);

/// The space that an unfinished run has taken for this result already.
double partial_bytes(const std::filesystem::path& path);

class Journal {
 public:
  struct Plan {
    apsp::Recipe recipe;
    std::int64_t block_rows = 0;
  };

  /// Throws if another run is writing these tables, or, unless it `restarts`, has left them for another
  /// input.
  Journal(std::vector<Table> tables, std::int64_t rows, std::uint64_t fingerprint, bool restarts);
  Journal(const Journal&) = delete;

  /// Leaves nothing behind if there is nothing to resume from.
  ~Journal();

  /// That of the run which this one resumes.
  [[nodiscard]] const std::optional<Plan>& plan() const { return plan_; }

  void begin(const Plan& plan);

  [[nodiscard]] const std::vector<Table>& tables() const { return tables_; }
  [[nodiscard]] std::string marks(std::size_t table) const;
  void mark(std::size_t table, std::int64_t block);

  /// Over all the tables.
  [[nodiscard]] std::int64_t blocks() const { return std::ssize(marks_); }
  [[nodiscard]] std::int64_t finished_blocks() const;

  /// Gives the finished tables their headers and their names.
  void publish();

  /// Removes the journal and any partial files.
  void discard() noexcept;

  [[noreturn]] void refuse(const std::string& reason) const;

 private:
  void read(const std::string& text);
  [[nodiscard]] bool holds_marked_rows(std::size_t table) const;

  std::vector<Table> tables_;
  std::int64_t rows_;
  std::string input_;  ///< The line that identifies it.
  File file_;
  std::optional<Plan> plan_;
  std::int64_t blocks_each_ = 0;
  std::string marks_;
  std::int64_t marks_offset_ = 0;
  bool is_discarded_ = false;
};

}  // namespace warpfit::distributed
