// What bench_model can be asked to do.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "model/measurements.hpp"
#include "model/profile.hpp"

namespace warpfit::bench {

struct SurveyOptions {
  std::vector<std::string> operations;  ///< Each is NAME:SECONDS.
  std::vector<std::filesystem::path> data;
  std::uint64_t first = 0;
  bool only_held_out = false;
};

/// Prints the measurements, and says whether all results were right.
bool run_survey(const SurveyOptions& options);

/// Prints the table that tools/train_planner.py reads, with no held-out family in it.
void print_clues(const Profile& profile, const std::vector<Measured>& cases);

/// Prints how the planner does on the held-out families. Each run also goes to `points`, unless that is
/// empty.
void print_scores(const Profile& profile, const std::vector<Measured>& cases, const std::string& points);

}  // namespace warpfit::bench
