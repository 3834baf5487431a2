#include "model/trees.hpp"

#include <algorithm>
#include <bit>
#include <charconv>
#include <cmath>
#include <iterator>
#include <utility>

#include "warpfit/error.hpp"

namespace warpfit {
namespace {

constexpr std::size_t most_depth = 64;

std::vector<std::string_view> words_of(std::string_view text) {
  std::vector<std::string_view> words;
  for (std::size_t begin = 0; (begin = text.find_first_not_of(" \n", begin)) != std::string_view::npos;) {
    words.push_back(text.substr(begin, text.find_first_of(" \n", begin) - begin));
    begin += words.back().size();
  }
  return words;
}

template <class T>
T number(std::string_view word) {
  T value{};
  const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), value);
  if (error != std::errc() || end != word.data() + word.size())
    throw Error("a learned model has '" + std::string(word) + "' for a number");
  return value;
}

}  // namespace

Trees::Trees(std::string_view text) {
  const std::size_t header = std::min(text.find('\n'), text.size());
  for (const std::string_view name : words_of(text.substr(0, header))) names_.emplace_back(name);
  std::vector<std::uint32_t> open;  // Splits whose second child is still to come.
  bool after_leaf = true;
  for (const std::string_view word : words_of(text.substr(header))) {
    const auto at = static_cast<std::uint32_t>(nodes_.size());
    if (after_leaf && open.empty()) {
      roots_.push_back(at);
    } else if (after_leaf) {
      nodes_[open.back()].above = at;
      open.pop_back();
    }
    const std::size_t mark = word.find('<');
    after_leaf = mark == std::string_view::npos;
    // A split holds its feature's number in `cut` until the cuts are listed.
    nodes_.push_back({0, after_leaf ? 0U : number<std::uint16_t>(word.substr(0, mark)),
                      number<double>(word.substr(mark + 1))});
    if (after_leaf) continue;
    if (nodes_.back().cut >= names_.size())
      throw Error("a learned model splits on a feature that it does not name");
    open.push_back(at);
    if (open.size() >= most_depth) throw Error("a learned model has a tree that is too deep");
  }
  if (!open.empty()) throw Error("a learned model ends within a tree");
  list_cuts();
}

void Trees::list_cuts() {
  std::vector<std::vector<double>> thresholds(names_.size(), {HUGE_VAL});
  for (const Node& node : nodes_) {
    if (node.above != 0) thresholds[node.cut].push_back(node.value);
  }
  for (std::vector<double>& each : thresholds) {
    first_cuts_.push_back(static_cast<std::uint32_t>(cuts_.size()));
    std::ranges::sort(each);
    std::ranges::unique_copy(each, std::back_inserter(cuts_));
  }
  first_cuts_.push_back(static_cast<std::uint32_t>(cuts_.size()));
  for (Node& node : nodes_) {
    if (node.above != 0) node.cut = first_cut_from(node.cut, node.value);
  }
}

std::uint32_t Trees::first_cut_from(std::size_t feature, double value) const {
  std::uint32_t first = first_cuts_[feature];
  for (std::uint32_t count = first_cuts_[feature + 1] - first; count > 1; count -= count / 2)
    first += cuts_[first + count / 2 - 1] < value ? count / 2 : 0;
  return first;
}

Trees::Column Trees::operator()(std::span<const Column> columns, std::size_t rows) const {
  std::vector<std::uint64_t> at_most(cuts_.size());  // The rows whose value is at most each cut.
  for (std::size_t feature = 0; feature < names_.size(); ++feature) {
    const Column& values = columns[feature];
    std::uint32_t cut = 0;
    for (std::size_t row = 0; row < rows; ++row) {
      if (row == 0 || values[row] != values[row - 1]) cut = first_cut_from(feature, values[row]);
      at_most[cut] |= std::uint64_t{1} << row;
    }
    for (cut = first_cuts_[feature] + 1; cut < first_cuts_[feature + 1]; ++cut)
      at_most[cut] |= at_most[cut - 1];
  }
  Column sums{};
  std::array<std::pair<std::uint32_t, std::uint64_t>, most_depth + 1> waiting;
  for (const std::uint32_t root : roots_) {
    waiting[0] = {root, rows == 0 ? 0 : ~std::uint64_t{0} >> (64 - rows)};
    for (std::size_t count = 1; count > 0;) {
      auto [at, mask] = waiting[--count];
      while (nodes_[at].above != 0) {
        const std::uint64_t below = mask & at_most[nodes_[at].cut];
        waiting[count] = {nodes_[at].above, mask ^ below};
        count += below != 0 && below != mask ? 1 : 0;
        at = below != 0 ? at + 1 : nodes_[at].above;
        mask = below != 0 ? below : mask;
      }
      for (const double leaf = nodes_[at].value; mask != 0; mask &= mask - 1)
        sums[std::countr_zero(mask)] += leaf;
    }
  }
  return sums;
}

double Trees::operator()(std::span<const Feature> features) const {
  if (!std::ranges::equal(features, names_, {}, &Feature::name))
    throw Error("a learned model was trained on other features; train it again");
  std::vector<Column> columns(features.size());
  for (std::size_t i = 0; i < features.size(); ++i) columns[i][0] = features[i].value;
  return (*this)(columns, 1)[0];
}

}  // namespace warpfit
