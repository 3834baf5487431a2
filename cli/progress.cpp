#include "progress.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <iostream>
#include <string>

namespace warpfit::cli {
namespace {

constexpr double bar_period_us = 0.25e6;
constexpr double line_period_us = 10e6;
constexpr int bar_width = 30;
constexpr const char* clear_line = "\r\033[K";

std::string rough_time(double seconds) {
  if (seconds < 100) return fmt::format("{:.0f} s", seconds);
  return seconds < 6000 ? fmt::format("{:.0f} min", seconds / 60) : fmt::format("{:.1f} h", seconds / 3600);
}

}  // namespace

ProgressBar::ProgressBar(std::int64_t rows, bool shares_terminal)
    : total_(rows),
      on_terminal_(isatty(STDERR_FILENO) != 0),
      silent_(shares_terminal && isatty(STDOUT_FILENO) != 0),
      next_us_(on_terminal_ ? bar_period_us : line_period_us) {}

ProgressBar::~ProgressBar() {
  if (drawn_) std::cerr << clear_line;
}

void ProgressBar::advance(std::int64_t rows) {
  done_ += rows;
  elapsed_us_ += stopwatch_.lap_us();
  if (silent_ || elapsed_us_ < next_us_ || done_ == 0 || done_ >= total_) return;
  next_us_ = elapsed_us_ + (on_terminal_ ? bar_period_us : line_period_us);
  const double share = static_cast<double>(done_) / static_cast<double>(total_);
  const std::string text =
      fmt::format("{:.0f}% done, {} left", 100 * share, rough_time(elapsed_us_ / 1e6 * (1 / share - 1)));
  if (on_terminal_) {
    const std::string bar(static_cast<std::size_t>(share * bar_width), '#');
    std::cerr << fmt::format("{}[{:{}}] {}", clear_line, bar, bar_width, text);
    drawn_ = true;
  } else {
    std::cerr << "warpfit: " + text + '\n';
  }
}

}  // namespace warpfit::cli
