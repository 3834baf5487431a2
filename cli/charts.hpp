// The charts of reports, as HTML. Each has a bounded size, however much it is given to draw.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "warpfit/explanation.hpp"

namespace warpfit::cli {

enum class Scale : std::uint8_t { linear, logarithmic };

struct Bar {
  std::string label;
  double height = 0;
  std::string hint;  ///< Shown under the pointer.
};

/// A few dozen bars at most.
std::string bar_chart(const std::vector<Bar>& bars, const std::string& x_name, Scale scale);

/// Value i stands at `first` + i. A long series keeps the least and the greatest of each stretch. What the
/// scale cannot show is left out. A `goal` above 0 is drawn as a dashed line.
std::string line_chart(std::span<const double> values, double first, const std::string& x_name, Scale scale,
                       double goal = 0);

struct TimedChoice {
  std::string name;
  Prediction prediction;
  double measured_us = 0;  ///< 0 unless it was timed.
};

/// Each predicted interval as a bar, and each measured time as a dot. The first is the chosen one.
std::string interval_chart(const std::vector<TimedChoice>& choices);

/// A dot for each count, row by row, darker for more. `aspect` is the picture's width over its height.
std::string density_picture(std::span<const std::uint64_t> counts, std::uint32_t columns, double aspect,
                            const std::string& description);

}  // namespace warpfit::cli
