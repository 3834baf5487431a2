// Measured times, with all that the planner was told. The model can so be trained and scored with no GPU.
//
// It is text with tabs. "case", the operation, the family, 1 if that is held out, and a name start a case.
// A line of "features" follows, with names and values, and then a "run" for each candidate: its name, its
// microseconds or 0 if it was not timed, and its Work.
#pragma once

#include <filesystem>
#include <iosfwd>
#include <string>
#include <vector>

#include "warpfit/explanation.hpp"

namespace warpfit::bench {

struct Label {
  std::string family;
  bool held_out = false;
  std::string name;
};

struct Measured {
  std::string operation;
  Label label;
  std::vector<Feature> features;
  std::vector<PricedCandidate> candidates;  ///< With no predictions.
};

void write_case(std::ostream& out, const Measured& measured);

/// The file may be compressed.
std::vector<Measured> read_cases(const std::filesystem::path& path);

}  // namespace warpfit::bench
