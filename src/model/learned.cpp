#include "model/learned.hpp"

#include <algorithm>
#include <cmath>
#include <mutex>
#include <optional>

#include "model/clues.hpp"
#include "model/trees.hpp"

namespace warpfit {
namespace {

/// As tools/train_planner.py writes it. Both sums have the same inputs, each a clue or "clue/clue".
struct Text {
  std::string_view words;  ///< Of its candidates' names, with a space before and after each.
  std::string_view correction;
  std::string_view spread;
};

using std::string_view_literals::operator""sv;
#include "model/learned.inc"

/// The residuals of the analytic model alone, as a share of the time.
constexpr double plain_spread = 0.4;

/// Widens the residuals on another generation of cards than the one that was measured.
constexpr double foreign_spread = 1.5;

/// The interval is never so wide that it would start at no time at all.
constexpr double most_spread = 0.9;

void adjust(const Profile& profile, Prediction& time, double correction, double spread) {
  const double middle_us = time.middle_us();
  spread =
      spread * (profile.major == trained_major ? 1 : foreign_spread) + (profile.doubt - 1) / profile.doubt;
  const double half_us = std::max(std::min(spread, most_spread) * middle_us, time.high_us - middle_us);
  time.low_us = correction * (middle_us - half_us);
  time.high_us = correction * (middle_us + half_us);
  time.correction = correction;
  for (double& us : time.mappings_us) us *= correction;
}

/// Up to a column's length of candidates, with their clues.
class Batch {
 public:
  Batch(const Profile& profile, std::span<const Feature> features,
        std::span<PricedCandidate* const> candidates)
      : rows_(candidates.size()) {
    names_.assign(trait_names.begin(), trait_names.end());
    columns_.reserve(names_.size() + features.size() + 16);
    columns_.resize(names_.size());
    for (const Feature& feature : features) column_of(clue_name(feature)).fill(feature.value);
    first_word_ = names_.size();
    for (std::size_t row = 0; row < rows_; ++row) {
      const Traits traits = traits_of(profile, *candidates[row]);
      for (std::size_t i = 0; i < traits.size(); ++i) columns_[i][row] = traits[i];
      for (std::string_view name = candidates[row]->name; !name.empty();) {
        const Word word = take_word(name);
        column_of(word.clue)[row] = word.value;
      }
    }
  }

  [[nodiscard]] std::vector<Trees::Column> inputs(const std::vector<std::string>& names) const {
    std::vector<Trees::Column> inputs;
    inputs.reserve(names.size());
    for (const std::string_view name : names) {
      const std::size_t slash = name.find('/');
      Trees::Column& input = inputs.emplace_back(clue(name.substr(0, slash)));
      if (slash == std::string_view::npos) continue;
      const Trees::Column& divisor = clue(name.substr(slash + 1));
      for (std::size_t row = 0; row < rows_; ++row) input[row] /= std::max(divisor[row], 1e-9);
    }
    return inputs;
  }

 private:
  /// What no candidate has is 0.
  [[nodiscard]] const Trees::Column& clue(std::string_view name) const {
    static constexpr Trees::Column absent{};
    const bool is_word = name.starts_with('@');
    const auto found = std::find(names_.begin() + static_cast<std::ptrdiff_t>(is_word ? first_word_ : 0),
                                 names_.end(), name.substr(is_word ? 1 : 0));
    return found == names_.end() ? absent : columns_[found - names_.begin()];
  }

  Trees::Column& column_of(std::string_view name) {
    const auto found =
        std::find(names_.begin() + static_cast<std::ptrdiff_t>(first_word_), names_.end(), name);
    if (found != names_.end()) return columns_[found - names_.begin()];
    names_.emplace_back(name);
    return columns_.emplace_back();
  }

  std::size_t rows_;
  std::size_t first_word_ = 0;
  std::vector<std::string> names_;
  std::vector<Trees::Column> columns_;
};

struct Model {
  Trees correction;
  Trees spread;
};

/// Each is read when it is first needed.
const Model& model_of(std::size_t index) {
  static std::array<std::once_flag, texts.size()> flags;
  static std::array<std::optional<Model>, texts.size()> models;
  std::call_once(flags[index],
                 [&] { models[index] = {Trees(texts[index].correction), Trees(texts[index].spread)}; });
  return *models[index];  // NOLINT(bugprone-unchecked-optional-access)
}

bool knows(const Text& text, std::string_view name) {
  while (!name.empty()) {
    const std::string_view clue = take_word(name).clue;
    std::size_t at = 0;
    do {
      at = text.words.find(clue, at + 1);
      if (at == std::string_view::npos) return false;
    } while (text.words[at - 1] != ' ' || text.words[at + clue.size()] != ' ');
  }
  return true;
}

void correct_by(const Model& model, const Profile& profile, std::span<const Feature> features,
                std::span<PricedCandidate* const> candidates) {
  const auto inputs = Batch(profile, features, candidates).inputs(model.correction.names());
  const Trees::Column corrections = model.correction(inputs, candidates.size());
  const Trees::Column spreads = model.spread(inputs, candidates.size());
  for (std::size_t row = 0; row < candidates.size(); ++row)
    adjust(profile, candidates[row]->prediction, std::exp(corrections[row]), std::exp(spreads[row]));
}

}  // namespace

void correct(const Profile& profile, std::span<const Feature> features,
             std::span<PricedCandidate> candidates) {
  std::array<std::vector<PricedCandidate*>, texts.size()> known;
  for (PricedCandidate& candidate : candidates) {
    const auto* text =
        std::ranges::find_if(texts, [&](const Text& each) { return knows(each, candidate.name); });
    if (text == texts.end()) {
      for (PricedCandidate& each : candidates) adjust(profile, each.prediction, 1, plain_spread);
      return;
    }
    known[text - texts.begin()].push_back(&candidate);
  }
  for (std::size_t index = 0; index < texts.size(); ++index) {
    for (std::span<PricedCandidate* const> left = known[index]; !left.empty();) {
      const std::size_t count = std::min(left.size(), Trees::Column().size());
      correct_by(model_of(index), profile, features, left.first(count));
      left = left.subspan(count);
    }
  }
}

}  // namespace warpfit
