#include <optional>
#include <random>

#include "apsp/dense/cubic.hpp"
#include "spmv/support.hpp"

namespace warpfit {
namespace {

using apsp::Cubic;
using apsp::Narrow;

constexpr std::int64_t absent = INT64_MAX / 2;

/// Whole weights, which every type adds exactly.
struct Weights {
  explicit Weights(std::int64_t vertices, bool is_symmetric = false)
      : n(vertices), symmetric(is_symmetric), entries(n * n, absent) {}

  void set(std::int64_t from, std::int64_t to, std::int64_t weight) {
    entries[from * n + to] = weight;
    if (symmetric) entries[to * n + from] = weight;
  }

  /// By the textbook's three loops.
  [[nodiscard]] const std::vector<std::int64_t>& distances() const {
    if (!d.empty()) return d;
    d = entries;
    for (std::int64_t i = 0; i < n; ++i) d[i * n + i] = 0;
    for (std::int64_t k = 0; k < n; ++k) {
      for (std::int64_t i = 0; i < n; ++i) {
        for (std::int64_t j = 0; j < n; ++j)
          d[i * n + j] = std::min(d[i * n + j], d[i * n + k] + d[k * n + j]);
      }
    }
    return d;
  }

  std::int64_t n;
  bool symmetric;
  std::vector<std::int64_t> entries;
  mutable std::vector<std::int64_t> d;
};

/// With loops and zero weights. Few arcs leave long paths, and pairs with none.
Weights random_weights(std::int64_t n, bool symmetric, std::int64_t arcs, std::int64_t greatest) {
  std::mt19937 random(n);
  Weights weights(n, symmetric);
  for (std::int64_t arc = 0; arc < arcs; ++arc) {
    const std::int64_t from = random() % n;
    const std::int64_t to = random() % n;
    weights.set(from, to, random() % (greatest + 1));
  }
  return weights;
}

class Close : public test::OnEachTarget {
 protected:
  static std::vector<Cubic> methods(Narrow narrow) {
    const bool squares = GetParam().algorithm == "squaring";
    return {{squares, {64, 64}, narrow}, {squares, {128, 64}, narrow}, {squares, {256, 128}, narrow}};
  }

  template <class T>
  static void close(apsp::Square<T> matrix, const std::optional<Cubic>& method) {
    if (backend() == Backend::cpu)
      return method ? on_cpu::close(nullptr, matrix, *method) : on_cpu::close(nullptr, matrix);
#ifdef WARPFIT_HAS_CUDA
    return method ? on_gpu::close(nullptr, matrix, *method) : on_gpu::close(nullptr, matrix);
#endif
  }

  /// Rows have a gap after them, which must stay as it is.
  template <class T>
  static void expect_textbook(const Weights& weights, std::optional<Cubic> method) {
    constexpr T greatest =
        std::numeric_limits<T>::has_infinity ? apsp::no_arc<T> : std::numeric_limits<T>::max();
    const std::int64_t n = weights.n;
    const auto spread_out = [&](const std::vector<std::int64_t>& entries, T missing) {
      std::vector<T> rows(n * (n + 3), 12345);
      for (std::int64_t place = 0; place < n * n; ++place) {
        rows[place + place / n * 3] = entries[place] == absent ? missing : static_cast<T>(entries[place]);
      }
      return rows;
    };
    if (method && sizeof(T) == 8) method->blocking.side = apsp::least_depth;
    const test::Resident matrix(spread_out(weights.entries, greatest), backend());
    close<T>({matrix.span().data, n, n + 3, weights.symmetric, -1}, method);
    EXPECT_TRUE(matrix.get() == spread_out(weights.distances(), -1))
        << n << " vertices, symmetric " << weights.symmetric << ", type "
        << static_cast<int>(element_type<T>()) << ", "
        << (method ? method->name(element_type<T>()) : "the default");
  }

  static void expect_textbook_in_any_lanes(const Weights& weights) {
    for (const Narrow narrow : {Narrow::tried, Narrow::guessed}) {
      for (const Cubic& method : methods(narrow)) expect_textbook<std::int32_t>(weights, method);
    }
  }
};

INSTANTIATE_TEST_SUITE_P(On, Close,
                         testing::Values(test::Target{Backend::cpu, "floyd_warshall"},
                                         test::Target{Backend::cpu, "squaring"},
                                         test::Target{Backend::cuda, "floyd_warshall"},
                                         test::Target{Backend::cuda, "squaring"}),
                         testing::PrintToStringParamName());

TEST_P(Close, EveryTypeGivesTheTextbooksDistancesAroundEachEdgeOfATile) {
  for (const std::int64_t n : {0, 1, 2, 3, 63, 64, 65, 129, 256, 321}) {
    for (const bool symmetric : {false, true}) {
      const Weights weights = random_weights(n, symmetric, symmetric ? n : 2 * n, 50);
      for (const Cubic& method : methods(Narrow::never)) {
        expect_textbook<float>(weights, method);
        expect_textbook<double>(weights, method);
        expect_textbook<std::int32_t>(weights, method);
        expect_textbook<std::int64_t>(weights, method);
      }
      for (const Cubic& method : methods(Narrow::proven)) expect_textbook<std::int32_t>(weights, method);
      expect_textbook<float>(weights, std::nullopt);
    }
  }
}

TEST_P(Close, BrieflyEachBlockingTakesSeveralTiles) {
  const Weights weights = random_weights(129, true, 3000, 50);
  for (const Cubic& method : methods(Narrow::never)) expect_textbook<float>(weights, method);
}

TEST_P(Close, BrieflyTakesTheWidestAndNarrowestLanes) {
  const Weights weights = random_weights(129, false, 6000, 50);
  expect_textbook<double>(weights, methods(Narrow::never).front());
  expect_textbook<std::int32_t>(weights, methods(Narrow::tried).back());
}

TEST_P(Close, NarrowLanesAreExactWhetherOrNotDistancesFit) {
  for (const bool symmetric : {false, true}) {
    for (const std::int64_t greatest : {100, 6000, 200'000, 1'000'000'000}) {
      expect_textbook_in_any_lanes(
          random_weights(270, symmetric, greatest < 10'000 ? 600 : 100'000, greatest));
    }
  }
}

TEST_P(Close, ADistanceAtTheLimitOfNarrowLanesIsNotLost) {
  for (const std::int64_t length : {32'765, 32'766, 32'767, 32'768, 65'534}) {
    Weights weights(140);
    weights.set(130, 70, length / 2);
    weights.set(70, 5, length - length / 2);
    expect_textbook_in_any_lanes(weights);
  }
}

TEST_P(Close, APathThroughEveryVertexIsFoundInAnyOrder) {
  for (const std::int64_t stride : {1, 256, 100}) {
    Weights weights(257);
    for (std::int64_t i = 0; i < 256; ++i) weights.set(i * stride % 257, (i + 1) * stride % 257, 4'000'000);
    for (const Cubic& method : methods(Narrow::never)) expect_textbook<std::int32_t>(weights, method);
  }
}

}  // namespace
}  // namespace warpfit
