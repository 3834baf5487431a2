// A sum of decision trees, as tools/train.py exports them.
#pragma once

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

 private:
  struct Node {
    std::int32_t feature = -1;  ///< Negative in a leaf.
    std::uint32_t above = 0;    ///< The child for values past the threshold. The other is the next node.
    double value = 0;
  };

  std::vector<std::string> names_;
  std::vector<Node> nodes_;
  std::vector<std::uint32_t> roots_;
};

}  // namespace warpfit
