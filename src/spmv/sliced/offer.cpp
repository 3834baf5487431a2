// The sliced candidates, and the work that each would do.
#include <string>

#include "primitives/registers.hpp"
#include "spmv/sliced/sliced.hpp"
#include "spmv/threads.hpp"

namespace warpfit::on_cpu {
namespace {

/// The shortest coding that needs no dictionary, for values that have one.
ValueCensus without_dictionary(const ValueCensus& values, ElementType type) {
  const auto halves = [](std::uint64_t key) {
    const auto value = std::bit_cast<double>(key);
    return key == ValueTable::vacant || static_cast<float>(value) == value;
  };
  if (type == ElementType::f64 && std::ranges::all_of(values.table.keys, halves))
    return {Coding::halved, sizeof(float)};
  return {Coding::plain, bytes_of(type)};
}

/// What the sliced layout would be with these values, on one thread with the widest registers.
Work estimate(const Problem& problem, const ValueCensus& values) {
  const Features& features = problem.features;
  // The features count diagonals with gaps, and a slice takes only those that have none in its rows.
  const double filled = std::min(1.0, 1 / (warp_size * std::max(features.steps_per_entry, 1e-3)));
  const double whole = std::pow(filled, 4);
  const double diagonal = features.diagonal_share * whole;
  const double stencil = features.stencil_share * whole;
  const double index_bytes = (features.index_bytes > 3 ? 4 : 2) * (1 - diagonal);
  const double decoding = values.coding == Coding::dictionary ? 1.3 : 0;

  Work work = problem.vector_work();
  work.bytes += problem.entries() * (index_bytes + values.stored_bytes * (1 - stencil)) +
                2 * problem.rows() * (1 - diagonal);
  work.instructions =
      problem.entries() * (1.6 * (1 - diagonal) + 0.7 * diagonal + (0.2 + decoding) * (1 - stencil)) +
      problem.rows() * 3;
  return work;
}

void offer_with(const Problem& problem, const ValueCensus& values, const std::string& name,
                Candidates& candidates) {
  const Work alone = estimate(problem, values);
  const double setup_us = streaming_us(problem.profile, problem.csr_bytes() + alone.bytes, 2) +
                          60 * (problem.entries() + 2 * problem.rows()) /
                              problem.profile.instructions_per_us / sliced::threads_to_build(problem.csr);
  for (const int bytes : register_widths()) {
    if (bytes > 32) continue;  // The kernel has no wider form.
    for (const int threads : thread_counts(problem.profile)) {
      Work work = on_threads(alone, problem.csr, threads);
      work.instructions *= bytes == 16 ? 1.3 : 1;
      const sliced::Launch launch{threads, bytes, work.bytes > problem.profile.cache_bytes};
      const auto build = [&problem, values, launch] {
        spmv::Layout layout;
        sliced::set_kernel(sliced::build(problem, values, layout), launch, layout);
        return layout;
      };
      candidates.push_back(
          {name + " bits=" + std::to_string(8 * bytes) + " threads=" + std::to_string(threads), work,
           setup_us, build, alone.bytes - problem.vector_work().bytes});
    }
  }
}

}  // namespace

// A dictionary saves bytes but costs a load for each entry, so the model weighs it against none.
void offer_sliced(const Problem& problem, Candidates& candidates) {
  const ValueCensus& values = problem.features.values;
  const bool coded = values.coding == Coding::dictionary;
  offer_with(problem, coded ? without_dictionary(values, problem.csr.type) : values, "sliced values=direct",
             candidates);
  if (coded) offer_with(problem, values, "sliced values=dictionary", candidates);
}

}  // namespace warpfit::on_cpu
