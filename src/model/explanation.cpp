#include "warpfit/explanation.hpp"

#include <algorithm>
#include <cmath>
#include <iomanip>
#include <ostream>
#include <set>
#include <sstream>
#include <utility>

#include "core/host_memory.hpp"

namespace warpfit {
namespace {

/// Three digits, or a whole number in full.
std::string short_number(double value) {
  std::ostringstream text;
  if (value >= 100) text << std::fixed;
  text << std::setprecision(value >= 100 ? 0 : 3) << value;
  return text.str();
}

/// The first few, the best of each other algorithm, and all that were timed.
std::vector<PricedCandidate> worth_showing(const std::vector<PricedCandidate>& candidates) {
  constexpr std::size_t first_few = 4;
  std::vector<PricedCandidate> shown;
  std::set<std::string> algorithms;
  for (const auto& candidate : candidates) {
    const bool new_algorithm = algorithms.insert(candidate.name.substr(0, candidate.name.find(' '))).second;
    if (new_algorithm || shown.size() < first_few || candidate.measured_us > 0) shown.push_back(candidate);
  }
  return shown;
}

void print_mappings(std::ostream& text, const PricedCandidate& candidate) {
  const Prediction& time = candidate.prediction;
  if (time.mappings_us.back() == 0) return;
  const char* before = "Model: ";
  for (const double us : time.mappings_us) text << std::exchange(before, ", ") << short_number(us);
  text << " us, from perfect balance to whole waves";
  if (time.correction != 1) text << ", with a learned factor of " << short_number(time.correction);
  if (candidate.work.most_rounds > 0) {
    text << "; " << short_number(candidate.work.fewest_rounds) << " to "
         << short_number(candidate.work.most_rounds) << " rounds";
  }
  text << '\n';
}

}  // namespace

std::ostream& operator<<(std::ostream& out, const Explanation& explanation) {
  std::ostringstream text;  // Leaves the caller's stream flags alone.
  text << std::left << "Device: " << explanation.device << " (" << explanation.profile << ")\nFeatures:\n";
  for (const auto& [name, value] : explanation.features) {
    text << "  " << std::setw(32) << name << short_number(value) << '\n';
  }
  const auto shown = worth_showing(explanation.candidates);
  text << "Candidates (" << shown.size() << " of " << explanation.candidates.size() << "):\n";
  std::size_t width = 0;
  for (const auto& candidate : shown) width = std::max(width, candidate.name.size() + 2);
  for (const auto& candidate : shown) {
    const Prediction& time = candidate.prediction;
    text << (&candidate == shown.data() ? "* " : "  ") << std::setw(static_cast<int>(width)) << candidate.name
         << std::setw(20) << short_number(time.low_us) + " to " + short_number(time.high_us) + " us "
         << time.limit;
    if (candidate.measured_us > 0) text << "; measured " << short_number(candidate.measured_us) << " us";
    text << '\n';
  }
  if (!shown.empty()) print_mappings(text, shown.front());
  text << "Why: " << explanation.reason << '\n'
       << "Layout: " << explanation.layout << "; " << format_bytes(static_cast<double>(explanation.bytes))
       << '\n';
  return out << text.str();
}

}  // namespace warpfit
