#include "bfs/depth.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "core/arithmetic.hpp"
#include "core/side.hpp"

namespace warpfit::WARPFIT_SIDE::bfs {
namespace {

// More of any of these would lengthen planning, which takes about a millisecond.
constexpr int balls = 5;
constexpr int most_radius = 16;
constexpr std::uint32_t most_members = 4096;
constexpr int lanes = 8;        ///< That share a member's neighbours.
constexpr int most_steps = 16;  ///< Of each lane. A hub's further neighbours are passed by.

/// The vertices at each distance from a ball's centre.
using Shells = std::array<std::uint32_t, most_radius + 1>;

struct Balls {
  Shells shells[balls];
  std::uint32_t members[balls][most_members];  ///< In order of distance, as far as they fit.
};

struct Grower {
  const std::int64_t* offsets;
  const std::uint32_t* neighbours;
  Balls* found;
  std::uint32_t* marks;
  std::int64_t words;  ///< Of each ball's marks.

  WARPFIT_KERNEL void add(int ball, int radius, std::uint32_t inner, std::uint32_t vertex) const {
    const std::uint32_t bit = 1U << vertex % 32;
    if ((atomic_or(marks + ball * words + vertex / 32, bit) & bit) != 0) return;
    const std::uint32_t place = inner + atomic_add(&found->shells[ball][radius], 1U);
    if (place < most_members) found->members[ball][place] = vertex;
  }

  /// A ball that has overflowed stops, so its shells do not depend on the order of the threads.
  WARPFIT_KERNEL void grow(int ball, int radius, std::uint32_t member, int lane) const {
    const Shells& shells = found->shells[ball];
    if (member >= shells[radius - 1]) return;
    std::uint32_t inner = 0;
    for (int shell = 0; shell < radius; ++shell) inner += shells[shell];
    if (inner > most_members) return;
    const std::uint32_t vertex = found->members[ball][inner - 1 - member];
    const std::int64_t end = std::min(offsets[vertex + 1], offsets[vertex] + lanes * most_steps);
    for (std::int64_t at = offsets[vertex] + lane; at < end; at += lanes)
      add(ball, radius, inner, neighbours[at]);
  }
};

Growth growth_of(const Shells& shells, double vertices) {
  std::array<double, most_radius + 1> within{};
  int radius = 0;
  for (within[0] = 1; radius < most_radius && shells[radius + 1] > 0; ++radius)
    within[radius + 1] = within[radius] + shells[radius + 1];
  const bool is_whole = radius < most_radius && within[radius] <= most_members;
  const int half = radius / 2;
  const double dimension =
      radius == 0
          ? 1
          : std::max(1.0, std::log(within[radius] / within[half]) / std::log((radius + 0.5) / (half + 0.5)));
  if (is_whole) return {dimension, radius + 1.0};
  // A ball that has met a mesh's edge grows more slowly. A small world has only a short tail.
  const double slowing = dimension < 1.3 ? 1.5 : dimension < 3.5 ? 2 : 1.4;
  return {dimension,
          1 + slowing * radius * std::pow(std::max(1.0, vertices / within[radius]), 1 / dimension)};
}

}  // namespace

Growth sample_growth(Stream stream, const Graph& graph) {
  const std::int64_t edges = graph.out.count();
  if (edges == 0) return {};
  const std::int64_t words = divide_up(graph.vertices, 32);
  const Temporary<Balls> found(stream, 1);
  const Temporary<std::uint32_t> marks(stream, balls * words);
  fill(stream, found.data(), 0, sizeof(Balls::shells));
  fill(stream, marks.data(), 0, balls * words * sizeof(std::uint32_t));
  const Grower grower{graph.out.offsets, graph.out.list, found.data(), marks.data(), words};
  // The start of a random edge is likely to lie in the largest component.
  for_each(stream, balls, [=, vertices = graph.vertices] WARPFIT_KERNEL(std::int64_t ball) {
    const std::int64_t edge = (2 * ball + 1) * edges / (2 * balls + 1);
    grower.add(static_cast<int>(ball), 0, 0,
               static_cast<std::uint32_t>(last_at_most(grower.offsets, vertices, edge)));
  });
  const auto widest = static_cast<std::uint32_t>(std::min<std::int64_t>(most_members, graph.vertices));
  for (int radius = 1; radius <= most_radius; ++radius) {
    for_each(stream, std::int64_t{balls} * widest * lanes, [=] WARPFIT_KERNEL(std::int64_t i) {
      const auto task = static_cast<std::uint32_t>(i / lanes);
      grower.grow(static_cast<int>(task / widest), radius, task % widest, static_cast<int>(i % lanes));
    });
  }
  const auto shells = read(stream, reinterpret_cast<const std::array<Shells, balls>*>(found.data()));
  std::array<Growth, balls> growths;
  std::ranges::transform(shells, growths.begin(), [&](const Shells& each) {
    return growth_of(each, static_cast<double>(graph.enterable));
  });
  std::ranges::sort(growths, {}, &Growth::depth);
  return growths[balls / 2];
}

}  // namespace warpfit::WARPFIT_SIDE::bfs
