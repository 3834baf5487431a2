// Plans a reduced question, and turns its method's rows into the caller's.
#pragma once

#include <cstdint>
#include <memory>
#include <string_view>

#include "apsp/reduce.hpp"
#include "apsp/sides.hpp"

namespace warpfit::apsp {

/// Larger blocks gain little, and take longer to map and to reach their reader.
inline constexpr double gpu_block_bytes = 512e6;
inline constexpr double cpu_block_bytes_per_thread = 4e6;

double answer_bytes(const Reduced& reduced);

/// The options that a solver takes, where so many bytes are `free`.
ApspOptions with_budget(ApspOptions options, const Reduced& reduced, double free);

/// Memory that is kept from one run to the next, and only grows.
class Scratch {
 public:
  void* take(std::size_t bytes, Memory memory);

 private:
  Buffer buffer_;
};

/// Consecutive rows of the answer, in the back end's memory.
struct Request {
  std::int64_t first = 0;  ///< A run starts at 0, or where `start_at` says.
  std::int64_t count = 0;
  void* distances = nullptr;
  std::uint32_t* predecessors = nullptr;  ///< Null if they are not wanted.
};

/// Whether to search from the targets.
enum class Transposing : std::uint8_t { if_worthwhile, never, always };

/// Ends the description of a plan that does.
inline constexpr std::string_view transposed_note = "; searched from the targets, against the arcs";

class Solver {
 public:
  /// `budget_bytes` must be set in the options. For a `card`, it only chooses what that would do, and cannot
  /// run.
  Solver(Reduced reduced, const ApspOptions& options, Transposing transposing = Transposing::if_worthwhile,
         const Profile* card = nullptr);
  Solver(const Solver&) = delete;

  /// For runs that leave out the rows before this one.
  void start_at(std::int64_t row) { start_ = row; }

  /// Returns when the rows are complete.
  void write(const Request& request);

  /// The rows for each call of `write`, if the caller holds so many bytes for each entry of them.
  [[nodiscard]] std::int64_t block_rows(int held_bytes, bool predecessors) const;

  /// Also for a card that is not there.
  [[nodiscard]] bool is_for_gpu() const { return card_ != nullptr || reduced_.home.memory == Memory::device; }

  /// Whether `reach` can be used.
  [[nodiscard]] bool reaches() const { return method_.reach && reduced_.working_limit() < infinity<double>; }
  [[nodiscard]] bool is_sparse() const { return options_.pairs && reaches(); }
  [[nodiscard]] Reached reach(std::int64_t first, std::int64_t count) const;

  [[nodiscard]] Frame frame(std::int64_t first, std::int64_t count) const;
  [[nodiscard]] const Reduced& reduced() const { return reduced_; }
  [[nodiscard]] const Explanation& explanation() const { return explanation_; }
  [[nodiscard]] Explanation& explanation() { return explanation_; }
  [[nodiscard]] std::int64_t batch() const { return method_.batch; }

  /// The share of the budget that is for blocks.
  [[nodiscard]] std::size_t block_budget() const { return options_.budget_bytes / 4; }

 private:
  [[nodiscard]] bool is_worth_transposing() const;
  [[nodiscard]] bool same_shape() const { return !reduced_.targets && reduced_.copied.empty(); }
  [[nodiscard]] bool traces(bool predecessors) const { return predecessors || !reduced_.own_weights.empty(); }
  [[nodiscard]] ElementType block_type() const;
  [[nodiscard]] bool writes_in_place() const { return same_shape() && block_type() == reduced_.answer; }
  [[nodiscard]] std::int64_t scratch_bytes_per_row(bool predecessors) const;
  [[nodiscard]] Block block(std::int64_t first, std::int64_t count) const;

  Method plan(Explanation& explanation) const;
  void write_block(const Request& request);
  void write_transposed(Solver& other, const Request& request);
  const std::uint32_t* trace(const Block& block);

  Reduced reduced_;
  ApspOptions options_;
  const Profile* card_;
  Explanation explanation_;
  Method method_;
  std::int64_t start_ = 0;
  std::unique_ptr<Solver> transposed_;  ///< If set, `method_` is planned only once predecessors are wanted.

  // In the back end's memory.
  Buffer sources_, targets_, copied_, potentials_, own_weights_;
  Scratch rows_, traced_, marks_, held_;
};

}  // namespace warpfit::apsp
