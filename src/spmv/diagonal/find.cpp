#include <map>

#include "core/key_set.hpp"
#include "spmv/diagonal/diagonal.hpp"

namespace warpfit::WARPFIT_SIDE {
namespace {

using OffsetSet = KeySet<9>;

/// Keeps keys positive, and in the order of their offsets.
constexpr std::int64_t key_bias = std::int64_t{1} << 32;

struct Survey {
  OffsetSet offsets;
  std::uint64_t values[OffsetSet::slots];  ///< The bits of one value from the diagonal in that slot.
  std::uint32_t count;                     ///< Past the limit if the matrix does not suit.
  std::uint32_t values_vary;
};

WARPFIT_KERNEL void compare_value(Survey* survey, int slot, std::uint64_t bits) {
  std::uint64_t seen = atomic_load(&survey->values[slot]);
  if (seen == OffsetSet::vacant) seen = atomic_replace(&survey->values[slot], OffsetSet::vacant, bits);
  if (bits == OffsetSet::vacant || (seen != OffsetSet::vacant && seen != bits)) {
    atomic_max(&survey->values_vary, 1U);
  }
}

/// Looks at `count` rows from all over the matrix. Neighbouring lanes share a row, to read it in one piece.
void survey_rows(Stream stream, const CsrView& csr, std::int64_t count, Survey* survey) {
  constexpr int lanes = 4;
  const std::int64_t spacing = csr.rows / count;
  for_each(stream, count * lanes, [=] WARPFIT_KERNEL(std::int64_t i) {
    if (atomic_load(&survey->count) > most_diagonals) return;
    const std::int64_t row = i / lanes * spacing + (spacing > 1 ? hash_bits(i / lanes, 24) % spacing : 0);
    const bool compares = atomic_load(&survey->values_vary) == 0;
    const std::int64_t begin = csr.offsets[row];
    const std::int64_t end = csr.offsets[row + 1];
    for (std::int64_t entry = begin + i % lanes; entry < end; entry += lanes) {
      const std::uint32_t column = csr.column[entry];
      const std::uint64_t bits = compares ? bits_of(csr.values, entry, bytes_of(csr.type)) : 0;
      const auto [slot, is_new] = survey->offsets.insert(key_bias + column - row);
      if (slot < 0 || (entry > begin && csr.column[entry - 1] >= column)) {
        return atomic_max(&survey->count, most_diagonals + 1U);
      }
      if (is_new && atomic_add(&survey->count, 1U) >= most_diagonals) return;
      if (compares) compare_value(survey, slot, bits);
    }
  });
}

Diagonals diagonals_in(const Survey& survey, ElementType type) {
  std::map<std::uint64_t, std::uint64_t> sorted;
  for (int slot = 0; slot < OffsetSet::slots; ++slot) {
    if (survey.offsets.keys[slot] != OffsetSet::vacant)
      sorted[survey.offsets.keys[slot]] = survey.values[slot];
  }
  Diagonals diagonals;
  for (const auto& [key, bits] : sorted) {
    diagonals.offsets.push_back(static_cast<std::int32_t>(key - key_bias));
    if (survey.values_vary == 0 && survey.count <= diagonals_in_word) {
      diagonals.stencil.push_back(real_from_bits(bits, type));
    }
  }
  if (!std::ranges::all_of(diagonals.stencil, [](double value) { return std::isfinite(value); }))
    diagonals.stencil = {};
  return diagonals;
}

}  // namespace

std::optional<Diagonals> find_diagonals(const Problem& problem) {
  const CsrView& csr = problem.csr;
  if (csr.entries == 0 || problem.features.lengths.longest > most_diagonals ||
      std::max(csr.rows, csr.columns) > INT32_MAX) {
    return std::nullopt;
  }
  Survey survey{.values_vary = problem.updatable || is_complex(csr.type) ? 1U : 0};
  std::ranges::fill(survey.offsets.keys, OffsetSet::vacant);
  std::ranges::fill(survey.values, OffsetSet::vacant);
  const Temporary<Survey> shared(problem.stream, 1);
  copy(problem.stream, shared.data(), &survey, sizeof survey);
  // After a sample, most matrices' threads return at once, and the others' find the keys there already.
  for (const std::int64_t count : {std::min<std::int64_t>(csr.rows, 256), csr.rows}) {
    survey_rows(problem.stream, csr, count, shared.data());
  }
  survey = read(problem.stream, shared.data());
  return survey.count <= most_diagonals ? std::optional(diagonals_in(survey, csr.type)) : std::nullopt;
}

}  // namespace warpfit::WARPFIT_SIDE
