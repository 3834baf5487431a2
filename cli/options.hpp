// The options that subcommands share, and the one way by which they reach a plan.
#pragma once

#include <string>
#include <vector>

#include "grammar.hpp"
#include "warpfit/calibration.hpp"

namespace warpfit::cli {

struct CommonOptions {
  Backend backend = Backend::automatic;
  std::string dtype;  ///< Empty for the one that the input implies.
  Planning planning = Planning::estimate;
  std::string candidate;
  std::optional<DeviceProfile> card;  ///< If set, only say what this would do.
  bool explain = false;
  bool json = false;
  std::string output;  ///< Empty for none.
  std::string report;
};

/// For a subcommand that makes a plan. With no `dtypes` there is no --dtype.
void add_common_options(Grammar& grammar, CommonOptions& options,
                        const std::vector<std::string>& dtypes = {});

Option add_device_option(Grammar& grammar, CommonOptions& options, const std::string& help);

/// --explain and --json.
void add_summary_options(Grammar& grammar, CommonOptions& options, const std::string& explain_help);

void add_report_option(Grammar& grammar, CommonOptions& options, const std::string& help);

/// An option that names a file of results, in one of the formats of `output_format`.
Option add_result_file(Grammar& grammar, const std::string& names, std::string& path,
                       const std::string& help);

/// A plan's own options, with the common ones filled in.
template <class PlanOptions>
PlanOptions plan_options(const CommonOptions& common, PlanOptions own = {}) {
  own.backend = common.backend;
  own.candidate = common.candidate;
  own.planning = common.planning;
  return own;
}

/// Before any work is done, refuses what would lose a file and any output that cannot be written. The output
/// and the report are always checked. Empty names are none.
void check_files(const CommonOptions& options, const std::vector<std::string>& inputs,
                 std::vector<std::string> more_outputs = {});

}  // namespace warpfit::cli
