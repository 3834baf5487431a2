// The results of trials, kept in the store: one file for each device and shape of input, so that processes
// never edit what another wrote. docs/calibration.md defines the format.
#pragma once

#include <string>
#include <vector>

#include "model/planner.hpp"

namespace warpfit {

struct Timed {
  std::string name;
  double us;
};

/// The winner first.
using Choice = std::vector<Timed>;

/// One line that inputs share if their features agree to within a few percent, on the same device.
std::string shape_of(const std::string& job, const Wishes& wishes, const Explanation& estimate);

/// Empty if there is none that can be read.
Choice recall(const std::string& shape);

/// Empty if it is of another shape. Throws an InputError if it is damaged, or of a later version.
Choice parse_choice(std::string_view text, const std::string& shape);

/// Returns nothing, or a sentence that says why it failed, with a space before it.
std::string remember(const std::string& shape, const Choice& choice);

}  // namespace warpfit
