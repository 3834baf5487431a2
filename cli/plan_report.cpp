#include "plan_report.hpp"

#include <set>

#include "charts.hpp"
#include "core/host_memory.hpp"
#include "format.hpp"
#include "html.hpp"

namespace warpfit::cli {
namespace {

/// The first few, the best of each other algorithm, and all that were timed.
std::vector<TimedChoice> worth_drawing(const std::vector<PricedCandidate>& candidates) {
  constexpr std::size_t first_few = 8;
  std::vector<TimedChoice> drawn;
  std::set<std::string> algorithms;
  for (const PricedCandidate& candidate : candidates) {
    const bool is_new = algorithms.insert(candidate.name.substr(0, candidate.name.find(' '))).second;
    if (is_new || drawn.size() < first_few || candidate.measured_us > 0)
      drawn.push_back({candidate.name, candidate.prediction, candidate.measured_us});
  }
  return drawn;
}

Table table_of(const std::vector<PricedCandidate>& candidates) {
  Table table{{"candidate", "from", "to", "measured", "limit", "set-up", "memory"}};
  for (const PricedCandidate& each : candidates) {
    table.push_back({each.name, format_time(each.prediction.low_us), format_time(each.prediction.high_us),
                     each.measured_us > 0 ? format_time(each.measured_us) : "", each.prediction.limit,
                     each.setup_us > 0 ? format_time(each.setup_us) : "",
                     each.bytes > 0 ? format_bytes(each.bytes) : ""});
  }
  return table;
}

}  // namespace

std::string html_plan(const Explanation& explanation, double measured_us, const std::string& one_run) {
  std::vector<PricedCandidate> candidates = explanation.candidates;
  if (measured_us > 0) candidates.front().measured_us = measured_us;
  std::vector<Fact> features;
  features.reserve(explanation.features.size());
  for (const auto& [name, value] : explanation.features) features.push_back({name, format_number(value)});

  const std::string choice = html_facts({{"chosen", explanation.chosen().name},
                                         {"why", explanation.reason},
                                         {"layout", explanation.layout},
                                         {"model", explanation.device + ": " + explanation.profile}});
  const std::string times =
      html_paragraph(
          "Times are of " + one_run +
          ". A bar is the predicted interval, given with what limits it, and a dot is a measured time.") +
      interval_chart(worth_drawing(candidates)) +
      html_details("Table of " + counted(static_cast<double>(candidates.size()), "candidate", "candidates"),
                   html_table(table_of(candidates)));
  return html_section("The choice", choice) + html_section("Predicted and measured times", times) +
         html_section("What the planner saw", html_numbers(features));
}

}  // namespace warpfit::cli
