#include "bfs/trial.hpp"

#include <algorithm>
#include <vector>

#include "core/arithmetic.hpp"
#include "model/trials.hpp"

namespace warpfit {
namespace {

/// Searches from a few scattered vertices, the same for every candidate.
class Searches {
 public:
  Searches(Backend backend, std::int64_t vertices, Stream stream)
      : backend_(backend), vertices_(vertices), stream_(stream) {}

  double mean_us(Searcher& searcher, const Patience& patience) {
    const Buffer buffer(vertices_ * sizeof(std::uint32_t), memory_of(backend_));
    std::uint32_t* levels = buffer.as<std::uint32_t>().data;
    if (sources_.empty()) pick_sources(searcher, levels);
    const auto search_all = [&] {
      for (const std::uint32_t& source : sources_)
        searcher.search({{&source, 1}, levels, nullptr, unreached, stream_});
    };
    return time_us(backend_, stream_, search_all, patience) / static_cast<double>(sources_.size());
  }

 private:
  /// Those of a sample that reach the most: a search from outside the giant component would time only its
  /// start.
  void pick_sources(Searcher& searcher, std::uint32_t* levels) {
    constexpr int sampled = 8;
    constexpr std::size_t wanted = 3;
    std::vector<std::uint32_t> copied(backend_ == Backend::cuda ? vertices_ : 0);
    std::vector<std::pair<std::int64_t, std::uint32_t>> missed;
    for (int sample = 1; sample <= sampled; ++sample) {
      const auto source = static_cast<std::uint32_t>(hash_bits(sample, 32) % vertices_);
      searcher.search({{&source, 1}, levels, nullptr, unreached, stream_});
      if (!copied.empty()) copy_bytes(copied.data(), levels, vertices_ * sizeof *levels, stream_);
      const std::uint32_t* seen = copied.empty() ? levels : copied.data();
      missed.emplace_back(std::count(seen, seen + vertices_, unreached), source);
    }
    std::ranges::sort(missed);
    for (std::size_t i = 0; i < wanted; ++i) sources_.push_back(missed[i].second);
  }

  Backend backend_;
  std::int64_t vertices_;
  Stream stream_;
  std::vector<std::uint32_t> sources_;
};

}  // namespace

std::unique_ptr<Searcher> measured_search(const PlanSearch& plan, Backend backend, std::int64_t vertices,
                                          const BfsOptions& options, Explanation& explanation) {
  if (vertices <= 0) return plan(options);
  std::unique_ptr<Searcher> searcher;
  Searches searches(backend, vertices, options.stream);
  const auto replan = [&](const std::string& candidate) -> Explanation& {
    searcher.reset();
    explanation = {};
    searcher = plan(with_candidate(options, candidate));
    return explanation;
  };
  plan_by_trials({"bfs", {options.runs, options.candidate}, replan, [&](const Patience& patience) {
                    return searches.mean_us(*searcher, patience);
                  }});
  return searcher;
}

}  // namespace warpfit
