// What candidates are given, and what they offer.
#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "model/planner.hpp"
#include "spmv/features.hpp"
#include "spmv/layout.hpp"

namespace warpfit::WARPFIT_SIDE {

struct Problem {
  Stream stream;
  CsrView csr;
  Features features;
  Profile profile;
  bool updatable;

  [[nodiscard]] double entries() const { return static_cast<double>(csr.entries); }
  [[nodiscard]] double rows() const { return static_cast<double>(csr.rows); }
  [[nodiscard]] double x_bytes() const { return static_cast<double>(csr.columns) * bytes_of(csr.type); }
  [[nodiscard]] double csr_bytes() const { return entries() * (4 + bytes_of(csr.type)) + 8 * rows(); }

  /// The part of the work that no layout changes.
  [[nodiscard]] Work vector_work() const {
    const double gathers = entries() * features.sectors_per_entry;
    const double span = std::min(x_bytes(), 32 * gathers);
    // Where neighbours share sectors, the reading of x moves along it, and little is wanted at a time.
    const double scattered = std::pow(features.sectors_per_entry, 2);
    return {
        .bytes = span + rows() * bytes_of(csr.type), .gathers = gathers, .gathered_bytes = span * scattered};
  }
};

using Candidates = std::vector<Candidate<spmv::Layout>>;

/// A GPU's candidates are priced on either side, so that a card need not be there, but built only on its own.
template <class Build>
std::function<spmv::Layout()> built_on_gpu([[maybe_unused]] const Build& build) {
  if constexpr (side_memory == Memory::device) return build;
  return {};
}

// Each adds nothing if it declines the problem, which must outlive the candidates. These are the CPU's.
void offer_csr(const Problem& problem, Candidates& candidates);
void offer_sliced(const Problem& problem, Candidates& candidates);

// A GPU's.
void offer_warp_csr(const Problem& problem, Candidates& candidates);
void offer_diagonal(const Problem& problem, Candidates& candidates);
void offer_packed(const Problem& problem, Candidates& candidates);
void offer_padded(const Problem& problem, Candidates& candidates);
void offer_segmented(const Problem& problem, Candidates& candidates);

/// For products with many vectors in row-major order. It also reprices the candidates that came before it.
void offer_wide_csr(const Problem& problem, std::int64_t vectors, Candidates& candidates);

/// All that the device of the problem's profile offers.
Candidates offered(const Problem& problem, const SpmvOptions& options);

/// The matrix must outlive it.
Problem problem_of(const CsrView& csr, Profile profile, const SpmvOptions& options);

}  // namespace warpfit::WARPFIT_SIDE
