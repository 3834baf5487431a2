#pragma once

#include <cstdint>

#include "timing.hpp"

namespace warpfit::cli {

/// Shows on standard error how far a long job is: as a bar on a terminal, and else as a line now and then.
class ProgressBar {
 public:
  /// `shares_terminal` says that results go to standard output, where a bar would garble them.
  ProgressBar(std::int64_t rows, bool shares_terminal);
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar();

  void advance(std::int64_t rows);

 private:
  std::int64_t total_;
  std::int64_t done_ = 0;
  bool on_terminal_;
  bool silent_;
  bool drawn_ = false;
  Stopwatch stopwatch_;
  double elapsed_us_ = 0;
  double next_us_;
};

}  // namespace warpfit::cli
