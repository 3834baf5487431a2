// What a plan knows about itself: what the planner saw, what it weighed, and what it chose.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <iosfwd>
#include <string>
#include <vector>

#include "warpfit/work.hpp"

namespace warpfit {

enum class Planning : std::uint8_t {
  estimate,  ///< By the model alone.
  measure    ///< Also time the candidates whose intervals overlap the best, and remember the winner.
};

/// A measured property of the input.
struct Feature {
  std::string name;
  double value = 0;
};

/// The model's time for one run.
struct Prediction {
  double low_us = 0;
  double high_us = 0;
  std::string limit;  ///< The resource that bounds it, such as "memory bandwidth".

  /// With the blocks mapped to multiprocessors in four ways, from perfect balance to whole waves.
  std::array<double, 4> mappings_us = {};
  double correction = 1;  ///< The learned factor that the mappings include.

  [[nodiscard]] double middle_us() const { return (low_us + high_us) / 2; }
};

/// One algorithm with its layout and launch shape.
struct PricedCandidate {
  std::string name;
  Prediction prediction;
  double setup_us = 0;  ///< The model's time to build it.
  double bytes = 0;     ///< The memory that it is expected to hold.
  Work work = {};
  double measured_us = 0;  ///< 0 unless it was timed.
};

struct Explanation {
  std::string device;   ///< "NVIDIA H100 80GB HBM3", "CPU, 16 threads".
  std::string profile;  ///< Where the model's figures for the device come from.
  std::vector<Feature> features;
  std::vector<PricedCandidate> candidates;  ///< The chosen one, then the others from the cheapest up.
  std::string reason;                       ///< Why the first was chosen.
  std::string layout;                       ///< How the chosen one stores the input.
  std::size_t bytes = 0;                    ///< The memory that the layout holds.

  [[nodiscard]] const PricedCandidate& chosen() const { return candidates.front(); }
};

std::ostream& operator<<(std::ostream& out, const Explanation& explanation);

}  // namespace warpfit
