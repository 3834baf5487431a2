#include "figures.hpp"

#include <algorithm>
#include <bit>

#include "charts.hpp"
#include "core/words.hpp"
#include "format.hpp"
#include "html.hpp"
#include "warpfit/bfs.hpp"

namespace warpfit::cli {
namespace {

using Indices = std::span<const std::uint32_t>;

struct Noun {
  std::string one;
  std::string many;

  [[nodiscard]] std::string operator()(double count) const { return counted(count, one, many); }
};

struct Pattern {
  std::int64_t rows;
  std::int64_t columns;
  Indices row_indices;
  Indices column_indices;
  bool mirrored;  ///< Each entry off the diagonal stands for two.
};

/// A bar for each length if the longest is short, and else for each power of two.
std::string draw_lengths(const std::string& title, Indices lengths, const Noun& owner, const Noun& item) {
  constexpr std::uint32_t most_bars = 32;
  const auto [shortest, longest] = std::ranges::minmax(lengths);
  const bool doubles = longest > most_bars;
  const auto bar_of = [&](std::uint32_t length) -> std::size_t {
    return doubles ? std::bit_width(length) : length;
  };
  std::vector<std::uint64_t> counts(bar_of(longest) + 1);
  std::uint64_t total = 0;
  for (const std::uint32_t length : lengths) {
    ++counts[bar_of(length)];
    total += length;
  }
  std::vector<Bar> bars;
  for (std::size_t bar = 0; bar < counts.size(); ++bar) {
    const bool is_range = doubles && bar > 1;
    const std::uint64_t least = is_range ? std::uint64_t{1} << (bar - 1) : bar;
    const std::string label = least >> 20 > 0   ? join(least >> 20, "Mi")
                              : least >> 14 > 0 ? join(least >> 10, "Ki")
                                                : join(least);
    const auto count = static_cast<double>(counts[bar]);
    bars.push_back({is_range ? label + '+' : label, count,
                    owner(count) + " with " +
                        (is_range ? format_number(least) + " to " + item(2 * least - 1) : item(least))});
  }
  const std::string range =
      shortest == longest ? "Each has " + item(longest)
                          : join("Each has from ", format_number(shortest), " to ", item(longest), ", and ",
                                 format_number(static_cast<double>(total) / lengths.size()), " on average");
  return html_figure(title, bar_chart(bars, item.many, Scale::logarithmic),
                     join("How many ", owner.many, " have so many ", item.many, ". ", range, '.'));
}

std::string draw_pattern(const Pattern& pattern, const std::string& title, const std::string& lengths_title,
                         const Noun& row, const Noun& entry) {
  if (pattern.rows == 0 || pattern.columns == 0) return {};
  // A dot covers whole rows and columns, or a regular pattern would show false stripes.
  constexpr std::int64_t most_dots = 256;
  const auto dot_rows = static_cast<std::uint32_t>((pattern.rows - 1) / most_dots + 1);
  const auto dot_columns = static_cast<std::uint32_t>((pattern.columns - 1) / most_dots + 1);
  const auto width = static_cast<std::uint32_t>((pattern.columns - 1) / dot_columns + 1);
  std::vector<std::uint64_t> counts(((pattern.rows - 1) / dot_rows + 1) * width);
  io::Storage<std::uint32_t> lengths(pattern.rows, 0);
  const auto count = [&](std::uint32_t i, std::uint32_t j) {
    ++counts[i / dot_rows * width + j / dot_columns];
    ++lengths[i];
  };
  for (std::size_t k = 0; k < pattern.row_indices.size(); ++k) {
    const std::uint32_t i = pattern.row_indices[k];
    const std::uint32_t j = pattern.column_indices[k];
    count(i, j);
    if (pattern.mirrored && i != j) count(j, i);
  }
  constexpr double most_oblong = 4;
  const double aspect = static_cast<double>(pattern.columns) / static_cast<double>(pattern.rows);
  const double shown = std::clamp(aspect, 1 / most_oblong, most_oblong);
  std::string caption = join(format_number(pattern.rows), " by ", format_number(pattern.columns),
                             shown == aspect ? ". " : ", not to scale. ");
  caption += dot_rows == 1 && dot_columns == 1 && std::ranges::max(counts) <= 1
                 ? "Each square is one " + entry.one + '.'
                 : join("A dot covers ", format_number(dot_rows), " by ", format_number(dot_columns),
                        ", and the darkest holds ", entry(std::ranges::max(counts)), '.');
  return html_figure(title, density_picture(counts, width, shown, title), caption) +
         draw_lengths(lengths_title, lengths, row, entry);
}

}  // namespace

std::string draw_matrix(const io::Matrix& matrix) {
  return draw_pattern({matrix.rows, matrix.columns, matrix.row_indices, matrix.column_indices, false},
                      "Sparsity", "Row lengths", {"row", "rows"}, {"entry", "entries"});
}

std::string draw_graph(const io::Graph& graph) {
  const bool is_undirected = graph.direction == Direction::undirected;
  return draw_pattern({graph.vertices(), graph.vertices(), graph.from, graph.to, is_undirected},
                      "Adjacency matrix", is_undirected ? "Degrees" : "Out-degrees", {"vertex", "vertices"},
                      {"edge", "edges"});
}

std::string draw_chains(const io::Chains& chains) {
  const std::vector<double> first(chains.dimensions.begin(), chains.dimensions.begin() + chains.offsets[1]);
  std::string html = html_figure(chains.size() == 1 ? "Dimensions" : "Dimensions of the first chain",
                                 line_chart(first, 0, "place in the chain", Scale::linear),
                                 "Matrix i has the dimensions at places i - 1 and i.");
  if (chains.size() == 1) return html;
  std::vector<std::uint32_t> lengths(chains.size());
  for (std::size_t c = 0; c < lengths.size(); ++c) lengths[c] = chains.offsets[c + 1] - chains.offsets[c] - 1;
  return html + draw_lengths("Chain lengths", lengths, {"chain", "chains"}, {"matrix", "matrices"});
}

std::string draw_levels(std::span<const std::uint32_t> levels) {
  std::vector<double> sizes;
  for (const std::uint32_t level : levels) {
    if (level == unreached) continue;
    if (level >= sizes.size()) sizes.resize(level + std::size_t{1});
    ++sizes[level];
  }
  const auto widest = std::ranges::max_element(sizes);
  return html_figure("Levels", line_chart(sizes, 0, "level", Scale::linear),
                     join("The vertices at each level. The widest, level ", widest - sizes.begin(), ", has ",
                          format_number(*widest), '.'));
}

std::string draw_convergence(std::span<const double> residuals, double tolerance) {
  const std::string chart = line_chart(residuals, 1, "iteration", Scale::logarithmic, tolerance);
  if (chart.empty()) return {};
  return html_figure(
      "Convergence", chart,
      join("The residual after each iteration.", tolerance > 0 ? " The dashed line is the tolerance." : ""));
}

}  // namespace warpfit::cli
