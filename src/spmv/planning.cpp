#include "spmv/planning.hpp"

#include "core/convert.hpp"
#include "core/interruption.hpp"
#include "spmv/problem.hpp"

namespace warpfit::WARPFIT_SIDE {
namespace {

/// So few repay no layout, and would not even repay the look at the matrix that prices one.
constexpr std::int64_t few_products = 4;

bool keeps_csr(const SpmvOptions& options) {
  return options.candidate.empty() && options.products > 0 && options.products <= few_products;
}

spmv::Planned plan(const MatrixView& matrix, ElementType type, bool transpose, const SpmvOptions& options) {
  const Csr csr = validated_csr(options.stream, matrix, type, transpose);
  checkpoint("planning");
  const Problem problem =
      problem_of(csr, side_memory == Memory::device ? gpu_profile() : cpu_profile(), options);
  const Candidates candidates = offered(problem, options);
  checkpoint("planning");
  Explanation explanation{.features = problem.features.named(csr)};
  spmv::Layout layout =
      build_cheapest(problem.profile, candidates, {options.products, options.candidate}, explanation);
  finish(options.stream);
  explanation.layout = layout.description;
  for (const Buffer& buffer : layout.owned) explanation.bytes += buffer.bytes();
  return {std::move(layout), std::move(explanation)};
}

void update(const std::vector<spmv::Planned>& planned, Array values, ElementType type, Stream stream) {
  Converter converter{stream, {}};
  const void* converted = converter.values(values, type);
  for (const spmv::Planned& each : planned) each.layout.update(converted, stream);
}

}  // namespace

Problem problem_of(const CsrView& csr, Profile profile, const SpmvOptions& options) {
  return {options.stream, csr,
          measure_features(options.stream, csr, !options.updatable && !keeps_csr(options)),
          std::move(profile), options.updatable};
}

Candidates offered(const Problem& problem, const SpmvOptions& options) {
  Candidates candidates;
  if (problem.profile.backend == Backend::cuda) {
    if (!keeps_csr(options)) {
      for (const auto offer : {offer_diagonal, offer_padded, offer_segmented, offer_packed})
        offer(problem, candidates);
    }
    offer_warp_csr(problem, candidates);
    offer_wide_csr(problem, options.row_major_vectors, candidates);
  } else {
#ifndef __CUDACC__
    if (!keeps_csr(options)) offer_sliced(problem, candidates);
    offer_csr(problem, candidates);
#endif
  }
  // An update needs the place of each entry.
  for (auto& candidate : candidates) candidate.bytes += problem.updatable ? 8 * problem.entries() : 0;
  return candidates;
}

spmv::Side spmv_side() { return {plan, update}; }

}  // namespace warpfit::WARPFIT_SIDE
