#include "model/trees.hpp"

#include <algorithm>
#include <charconv>

#include "warpfit/error.hpp"

namespace warpfit {
namespace {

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
    nodes_.push_back({after_leaf ? -1 : number<std::uint16_t>(word.substr(0, mark)), 0,
                      number<double>(word.substr(mark + 1))});
    if (nodes_.back().feature >= std::ssize(names_))
      throw Error("a learned model splits on a feature that it does not name");
    if (!after_leaf) open.push_back(at);
  }
  if (!open.empty()) throw Error("a learned model ends within a tree");
}

double Trees::operator()(std::span<const Feature> features) const {
  if (!std::ranges::equal(features, names_, {}, &Feature::name))
    throw Error("a learned model was trained on other features; train it again");
  double sum = 0;
  for (std::uint32_t at : roots_) {
    while (nodes_[at].feature >= 0)
      at = features[nodes_[at].feature].value <= nodes_[at].value ? at + 1 : nodes_[at].above;
    sum += nodes_[at].value;
  }
  return sum;
}

}  // namespace warpfit
