#pragma once

#include <nlohmann/json.hpp>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "format.hpp"
#include "html.hpp"
#include "options.hpp"
#include "timing.hpp"
#include "warpfit/forecast.hpp"

namespace warpfit::cli {

using Json = nlohmann::ordered_json;

/// Puts each line under the first, in a summary's second column.
std::string indented(const std::string& lines);

/// Null for an empty string.
Json text_or_null(const std::string& text);

/// Whether anything is printed or reported beside the result.
bool wants_summary(const CommonOptions& options);

/// What a subcommand reports. Each fact is added once, with its line of text and its JSON.
class Summary {
 public:
  /// For a subcommand that writes its own report, or none.
  explicit Summary(const CommonOptions& options) : options_(options) {}

  /// `one_run` is what the times are of, such as "one product".
  Summary(const CommonOptions& options, std::string subcommand, std::string one_run)
      : options_(options), title_(std::move(subcommand)), one_run_(std::move(one_run)) {}

  /// With no text, the fact is in the JSON alone.
  void add(const std::string& key, std::string_view text, Json json);

  /// Adds a file that has just been read. `size` and `facts` say what it holds.
  void add_input(const std::string& key, const std::string& path, const std::string& format,
                 std::string_view size, const Json& facts, ReadClock clock);

  /// Adds the device, the plan and the times.
  void add_plan(const Explanation& explanation, Backend backend, double planning_us, double measured_us);

  /// Adds what another card would do.
  void add_forecast(const Forecast& forecast);

  /// Adds the figures that `draw` returns, and calls it only if there is a report.
  template <class Draw>
  void add_figures(const Draw& draw) {
    if (has_report()) figures_html_ += draw();
  }

  /// Does nothing unless one is asked for.
  void write_report() const;

  /// Writes any report, and prints to standard output, or to standard error if the result takes that.
  void print() const;

 private:
  void add_explanation(const Explanation& explanation, double measured_us);
  [[nodiscard]] bool has_report() const { return !options_.report.empty() && !title_.empty(); }

  const CommonOptions& options_;
  std::vector<Fact> facts_;
  std::string explanation_;
  Json json_;
  std::string title_;
  std::string one_run_;
  std::string figures_html_;
  std::string plan_html_;
};

}  // namespace warpfit::cli
