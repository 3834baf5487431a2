// Only the ordering can tell what elimination will cost, and its time is lost if another candidate wins. So
// it starts only where it could win, and gives up once it has spent a share of the cheapest rival's time.
#include "apsp/eliminate/offer.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <limits>
#include <string>

#include "apsp/dense/cubic.hpp"

namespace warpfit::apsp::eliminate {
namespace {

constexpr double share_of_rival = 0.1;

/// An ordering that is so short is not worth a second thought.
constexpr double trifle_us = 100;

/// Fronts, rows and slots are counted in 32 bits.
constexpr std::int64_t most_entries = std::int64_t{1} << 29;

/// The model's time to close a core of `n` vertices.
double core_us(const Problem& problem, std::int64_t n, bool symmetric) {
  const ElementType type = bytes_of(problem.graph.type) == 8 ? ElementType::f64 : ElementType::f32;
  return n == 0 ? 0 : cheapest_cubic(problem.profile, {n, type, symmetric}).us;
}

/// Of one run. Runs without number count as many.
double share_of_setup(const Problem& problem) { return 1.0 / (problem.runs > 0 ? problem.runs : 1000); }

double cheapest_us(const Problem& problem, const Candidates& candidates) {
  double least = std::numeric_limits<double>::infinity();
  for (const auto& candidate : candidates) {
    const double run_us = predict(problem.profile, candidate.work).middle_us();
    least = std::min(least, run_us + share_of_setup(problem) * candidate.setup_us);
  }
  return least;
}

bool could_win(const Problem& problem, double rival_us) {
  const double ordering_us = least_ordering_us(problem.graph);
  const double answer_bytes = 1.0 * problem.rows * problem.graph.vertices * bytes_of(problem.block_type);
  return ordering_us < trifle_us ||
         2 * share_of_setup(problem) * ordering_us + streaming_us(problem.profile, answer_bytes, 0) <
             rival_us;
}

/// Whatever the budget, factors may be a few times the graph. They may not be the answer in disguise.
double most_factor_bytes(const Problem& problem) {
  const double graph_bytes = 16.0 * problem.graph.vertices + 8.0 * problem.graph.arcs;
  return std::max(static_cast<double>(problem.budget_bytes), 1e6 + 32 * graph_bytes);
}

/// Tells the ordering where to stop.
class Stop {
 public:
  Stop(const Problem& problem, double rival_us)
      : problem_(problem),
        rival_us_(rival_us),
        allowed_us_(std::max({trifle_us, 2 * least_ordering_us(problem.graph),
                              share_of_rival * rival_us / share_of_setup(problem)})),
        asked_(setting(problem, "core=")) {
    const int value_bytes = bytes_of(problem.graph.type);
    const double most =
        std::min<double>(problem.graph.vertices, std::sqrt(most_factor_bytes(problem) / 2 / value_bytes));
    for (std::int64_t size = 16; size <= most;
         size = size < 128 ? 2 * size : round_up(size + size / 8, 128)) {
      cores_.push_back({size, close_us(size)});
    }
    // A sweep's sums take about twice as long as those of a large dense matrix.
    constexpr double large = 8192;
    sum_us_ = 2 * core_us(problem, large, false) / (large * large * large);
  }

  /// The core whose closing saves the most, if the vertices still to go cost what the last ones did.
  std::int64_t operator()(const Standing& now) {
    history_.push_back(now);
    if (4.0 * now.fill > most_factor_bytes(problem_)) return now.left;
    if (asked_) return *asked_;
    if (gives_up()) return now.left;
    const double us = vertex_us();
    return std::ranges::min(cores_, {}, [&](const Core& core) { return core.us - core.size * us; }).size;
  }

 private:
  struct Core {
    std::int64_t size = 0;
    double us = 0;
  };

  [[nodiscard]] double close_us(std::int64_t size) const {
    return core_us(problem_, size, problem_.graph.symmetric);
  }

  /// The last standing whose limit was less by this factor, or else the first. One pass says little: on a
  /// regular mesh several take nothing, and the next a third.
  [[nodiscard]] const Standing& earlier(int factor) const {
    const auto is_lower = [&](const Standing& then) {
      return then.degree * factor <= history_.back().degree;
    };
    return *std::find_if(history_.rbegin(), history_.rend() - 1, is_lower);
  }

  /// When the limit triples, even a solid mesh loses a sixth of its vertices. The heart of a network does
  /// not.
  [[nodiscard]] bool has_stalled() const {
    const Standing& then = earlier(3);
    return then.degree * problem_.graph.vertices > 2 * problem_.graph.arcs &&
           history_.back().left > 0.88 * then.left;
  }

  /// One that would win if it stopped now may take its time.
  [[nodiscard]] bool gives_up() const {
    const Standing& now = history_.back();
    if (now.spent_us > allowed_us_) return 2 * close_us(now.left) > rival_us_;
    return has_stalled() && close_us(now.left * 3 / 4) > rival_us_;
  }

  /// To eliminate a vertex adds a row and its shortcuts. In a network it also widens the way into a core that
  /// hardly shrinks. In a mesh that is won back later.
  [[nodiscard]] double vertex_us() const {
    const Standing& now = history_.back();
    const Standing& then = earlier(2);
    const bool stalled = has_stalled();
    const double gone = std::max<double>(then.left - now.left, stalled ? 1 : now.left / 8.0);
    const double degree = now.degree;
    const double lane_sums = degree + (stalled ? 2 * (now.gates - then.gates) * now.left / gone : 0);
    return share_of_setup(problem_) * (now.spent_us - then.spent_us) / gone +
           sum_us_ * (problem_.rows * lane_sums + 8 * degree * degree);
  }

  const Problem& problem_;
  double rival_us_;
  double allowed_us_;
  std::optional<std::int64_t> asked_;
  double sum_us_;
  std::vector<Core> cores_{{}};
  std::vector<Standing> history_;
};

std::string describe(const Layout& layout) {
  return std::to_string(layout.vertices - layout.core) + " vertices eliminated in " +
         std::to_string(layout.fronts.size() - layout.levels[1].front) + " groups on " +
         std::to_string(layout.levels.size() - 2) + " levels, and a dense core of " +
         std::to_string(layout.core);
}

}  // namespace

Census::Census(const Layout& layout, const Problem& problem) {
  std::vector<double> below(layout.fronts.size());
  for (std::size_t index = layout.fronts.size(); index-- > 0;) {
    const Front& front = layout.fronts[index];
    const double members = front.members;
    const double share = (below[index] += members) / layout.vertices;
    if (front.parent != none) {
      below[front.parent] += below[index];
    } else {
      crossing_sums += share * front.width() * layout.core_pitch;
    }
    if (front.first_row < layout.core) continue;
    const double columns = round_up(front.degree, warp_size);
    const double sides = problem.graph.symmetric ? 1 : 2;
    factor_sums += members * (members * (warp_size + sides * columns) + front.degree * columns);
    climb_sums += share * members * (columns + warp_size);
    product_sums += round_up(front.members, slice_rows) * front.width();
  }
}

std::optional<std::int64_t> setting(const Problem& problem, std::string_view key) {
  const std::string& name = problem.candidate;
  const std::size_t place = name.find(key);
  std::uint32_t number = 0;
  if (place == std::string::npos) return std::nullopt;
  const auto read = std::from_chars(name.data() + place + key.size(), name.data() + name.size(), number);
  return read.ec == std::errc() ? std::optional<std::int64_t>(number) : std::nullopt;
}

void offer(const Problem& problem, const Side& side, Candidates& candidates) {
  const Graph& graph = problem.graph;
  const bool forced = problem.candidate.starts_with("eliminate");
  if ((!forced && !problem.candidate.empty()) || graph.type == ElementType::i64) return;
  if (graph.vertices + graph.arcs > most_entries || (!forced && graph.matrix() != nullptr)) return;
  const double rival_us = forced ? std::numeric_limits<double>::infinity() : cheapest_us(problem, candidates);
  if (!could_win(problem, rival_us)) return;

  const Order order = minimum_degree(graph, Stop(problem, rival_us));
  const double close_us = core_us(problem, std::ssize(order.core), graph.symmetric);
  if (close_us > 2 * rival_us + trifle_us) return;
  const auto layout = std::make_shared<const Layout>(gather(order));
  const double factor_bytes = 1.0 * factor_entries(*layout, graph.symmetric) * bytes_of(graph.type);
  Sweeps sweeps = side.sweeps(problem, layout);
  if (sweeps.scratch_bytes == 0 || factor_bytes > most_factor_bytes(problem)) return;

  // Closing the core is all arithmetic.
  const double busy = std::min<double>(problem.profile.multiprocessors, sweeps.work.blocks);
  sweeps.work.instructions += close_us * problem.profile.instructions_per_us * busy / sweeps.work.rounds;
  const auto bytes = static_cast<std::size_t>(factor_bytes) + sweeps.scratch_bytes;
  candidates.push_back(
      {.name = "eliminate core=" + std::to_string(layout->core) + sweeps.settings,
       .work = sweeps.work,
       .setup_us = streaming_us(problem.profile, factor_bytes, 12),
       .build =
           [=, batch = side.batch] {
             return Method{
                 .fill = sweeps.build(), .batch = batch, .description = describe(*layout), .bytes = bytes};
           },
       .bytes = static_cast<double>(bytes)});
}

}  // namespace warpfit::apsp::eliminate
