// A sum of decision trees, as tools/train.py exports them.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "warpfit/explanation.hpp"

namespace warpfit {

class Trees {
 public:
  /// The first line names the features. Then come the trees, each in preorder: a split is
  /// "FEATURE<THRESHOLD", with the feature's number, and a leaf is its value. Throws an Error if the text is
  /// anything else.
  explicit Trees(std::string_view text);

  /// Throws unless the features are those named, in that order.
  [[nodiscard]] double operator()(std::span<const Feature> features) const;

  /// The values of one feature, or the sums, for several rows.
  using Column = std::array<double, 64>;

  /// With a column for each name. All rows go down a tree together, as the bits of a mask, so rows that are
  /// alike cost little more than one.
  [[nodiscard]] Column operator()(std::span<const Column> columns, std::size_t rows) const;

  [[nodiscard]] const std::vector<std::string>& names() const { return names_; }

 private:
  struct Node {
    std::uint32_t above = 0;  ///< The child for values past the threshold, or 0 in a leaf. The other is next.
    std::uint32_t cut = 0;    ///< The threshold's place in `cuts_`.
    double value = 0;         ///< Or the threshold.
  };

  void list_cuts();
  [[nodiscard]] std::uint32_t first_cut_from(std::size_t feature, double value) const;

  std::vector<std::string> names_;
  std::vector<Node> nodes_;
  std::vector<std::uint32_t> roots_;
  std::vector<double> cuts_;               ///< Each feature's thresholds, ascending, and then infinity.
  std::vector<std::uint32_t> first_cuts_;  ///< Of each feature, and the end.
};

}  // namespace warpfit
