// What the two sides share of an offer: how far to eliminate, whether to try at all, and the count of work.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "apsp/eliminate/layout.hpp"
#include "apsp/method.hpp"
#include "core/element.hpp"

namespace warpfit::apsp::eliminate {

/// The work of one run. Sums are additions with their minima.
struct Census {
  Census(const Layout& layout, const Problem& problem);

  double factor_sums = 0;

  // For each lane.
  double climb_sums = 0;
  double crossing_sums = 0;
  double product_sums = 0;
};

/// How a side sweeps a layout within the budget.
struct Sweeps {
  Work work;                      ///< Of a run, apart from the closing of the core.
  std::size_t scratch_bytes = 0;  ///< 0 if it cannot.
  std::function<std::function<void(const Block&)>()> build;
  std::string settings;  ///< For the end of the name.
};

struct Side {
  Sweeps (*sweeps)(const Problem& problem, const std::shared_ptr<const Layout>& layout);
  std::int64_t batch;
};

void offer(const Problem& problem, const Side& side, Candidates& candidates);

/// Calls `f` with a zero of the working type, of those that are not declined.
template <class F>
auto with_working_type(ElementType type, F f) {
  if (type == ElementType::i32) return f(std::int32_t{});
  return type == ElementType::f32 ? f(float{}) : f(double{});
}

/// The number after `key`, such as "core=", in the name that the caller asked for.
std::optional<std::int64_t> setting(const Problem& problem, std::string_view key);

}  // namespace warpfit::apsp::eliminate
