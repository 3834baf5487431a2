#include "spmv/features.hpp"

#include <bit>
#include <cmath>
#include <numeric>

#include "spmv/packed/walk.hpp"

namespace warpfit::WARPFIT_SIDE {
namespace {

// More samples would steady the estimates, which only rank candidates, and slow the planning of small inputs.
constexpr std::int64_t most_samples = 64;
constexpr std::int64_t run_length = 2048;  // About what one multiprocessor has in flight.
constexpr double cached_sectors = 6000;    // What a multiprocessor's own cache holds.

/// Sums over samples are in fixed point, so that their order does not matter.
constexpr std::uint64_t unit = 1 << 16;

struct Counts {
  RowLengths lengths;
  std::uint64_t sectors;
  std::uint64_t long_run_sectors;
  std::uint64_t in_order;
  std::uint64_t diagonal;
  std::uint64_t stencil;
  std::uint64_t index_bytes;
  std::uint64_t steps;
  std::uint64_t lines[3];
};

void count_lengths(Stream stream, const CsrView& csr, RowLengths* total) {
  for_each_chunk(stream, csr.rows, [=] WARPFIT_KERNEL(std::int64_t begin, std::int64_t end) {
    RowLengths own{};
    for (std::int64_t row = begin; row < end; ++row) {
      const std::int64_t length = csr.length(row);
      const int bin = side_memory == Memory::host ? std::bit_width<std::uint64_t>(length - (length > 0))
                                                  : bits_for(length);
      ++own.rows[bin];
      own.entries[bin] += length;
      own.longest = std::max<std::uint64_t>(own.longest, length);
    }
    for (int bin = bits_for(static_cast<std::int64_t>(own.longest)); bin >= 0; --bin) {
      if (own.rows[bin] == 0) continue;
      atomic_add(&total->rows[bin], own.rows[bin]);
      atomic_add(&total->entries[bin], own.entries[bin]);
    }
    atomic_max(&total->longest, own.longest);
  });
}

/// Evenly spaced runs of entries.
struct Runs {
  std::int64_t length;
  std::int64_t count;

  Runs(const CsrView& csr, std::int64_t most_length, std::int64_t most_count)
      : length(std::min(csr.entries, most_length)),
        count(std::min(most_count, csr.entries / std::max<std::int64_t>(length, 1))) {}
};

/// Each run marks its sectors in a bitmap of its own, which has room enough that few collide.
void count_sectors([[maybe_unused]] Stream stream, const CsrView& csr, Runs runs, std::uint64_t* sectors) {
  const int bitmap_bits = std::max(bits_for(runs.length) + 4, 5);
  const std::int64_t words = (1 << bitmap_bits) / 32;
  const int sector_bits = bits_for(32 / bytes_of(csr.type));
  const auto bit_of = [=] WARPFIT_KERNEL(std::int64_t run, std::int64_t i) {
    return hash_bits(csr.column[csr.entries / runs.count * run + i] >> sector_bits, bitmap_bits);
  };
#ifdef __CUDACC__
  const Temporary<std::uint32_t> bitmaps(stream, runs.count * words);
  std::uint32_t* bitmap = bitmaps.data();
  fill(stream, bitmap, 0, runs.count * words * sizeof *bitmap);
  for_each_chunk(stream, runs.count * runs.length, [=] WARPFIT_KERNEL(std::int64_t begin, std::int64_t end) {
    for (std::int64_t i = begin; i < end; ++i) {
      const std::int64_t run = i / runs.length;
      const std::uint32_t bit = bit_of(run, i % runs.length);
      atomic_or(&bitmap[run * words + bit / 32], 1U << bit % 32);
    }
  });
  for_each_chunk(stream, runs.count * words, [=] WARPFIT_KERNEL(std::int64_t begin, std::int64_t end) {
    std::uint64_t marked = 0;
    for (std::int64_t i = begin; i < end; ++i) marked += count_lanes(bitmap[i]);
    atomic_add(sectors, marked);
  });
#else
  for (std::int64_t run = 0; run < runs.count; ++run) {
    std::vector<std::uint32_t> bitmap(words);
    std::uint64_t marked = 0;
    for (std::int64_t i = 0; i < runs.length; ++i) {
      const std::uint32_t bit = bit_of(run, i);
      marked += ~bitmap[bit / 32] >> bit % 32 & 1;
      bitmap[bit / 32] |= 1U << bit % 32;
    }
    *sectors += marked;
  }
#endif
}

/// The lines of x that a warp reads in one load, if each lane takes the entry `entry_of(lane)`.
template <class Entry>
WARPFIT_KERNEL std::uint64_t count_lines(const CsrView& csr, Entry entry_of) {
  const std::uint32_t per_line = 128 / bytes_of(csr.type);
  PerLane<std::uint32_t> lines;
  each_lane(
      [&](int lane) { lines[lane] = csr.column[std::min(entry_of(lane), csr.entries - 1)] / per_line; });
  std::uint64_t count = 0;
  for (int lane = 0; lane < warp_size; ++lane) {
    const std::uint32_t line = from_lane(lines, lane);
    count += first_lane(ballot([&](int other) { return lines[other] == line; })) == lane ? 1 : 0;
  }
  return count;
}

/// Shapes a slice round each of some evenly spaced entries: its group of rows, or else a piece of its row.
void sample_slices(Stream stream, const CsrView& csr, std::int64_t samples, bool stencils, Counts* counts) {
  for_each_warp(stream, samples, [=] WARPFIT_KERNEL(std::int64_t sample) {
    const std::int64_t entry = csr.entries * (2 * sample + 1) / (2 * samples);
    const std::int64_t row = last_at_most(csr.offsets, csr.rows, entry);
    const std::int64_t first = row / warp_size * warp_size;
    const bool in_order = stays_in_order(csr, first, most_depth);
    const int spread = in_order ? 0 : warp_bits;
    Cursors cursors;
    each_lane([&](int lane) {
      cursors[lane] = in_order
                          ? whole_row(csr, first + lane)
                          : EntryRange{entry + lane, std::min(csr.offsets[row + 1], entry + 4 * warp_size)};
    });
    const Shape shape = shape_of(csr, cursors, spread, stencils);
    const std::uint64_t lines[]{
        count_lines(csr, [&](int lane) { return entry + lane; }),
        count_lines(csr, [&](int lane) { return entry + 16 * lane; }), count_lines(csr, [&](int lane) {
          return csr.offsets[std::min(first + lane, csr.rows - 1)] + entry - csr.offsets[row];
        })};
    one_lane([&] {
      for (int way = 0; way < 3; ++way) atomic_add(&counts->lines[way], lines[way]);
      atomic_add(&counts->index_bytes, unit * index_bytes_of(shape.kind));
      if (shape.kind <= Kind::diagonal && in_order) atomic_add(&counts->diagonal, unit);
      if (shape.kind == Kind::stencil && in_order) atomic_add(&counts->stencil, unit);
      if (in_order) atomic_add(&counts->in_order, unit);
      if (in_order) atomic_add(&counts->steps, unit * shape.steps / shape.entries);
    });
  });
}

}  // namespace

Features measure_features(Stream stream, const CsrView& csr, bool compress_values) {
  Features features;
  features.values = take_census(stream, csr, compress_values);
  const Runs runs(csr, run_length, most_samples);
  // Only a GPU's multiprocessors have so small a cache, and only a large matrix fills it.
  const Runs long_runs(csr, long_run_length, std::min<std::int64_t>(16, csr.entries >> 21));
  const Temporary<Counts> shared(stream, 1);
  fill(stream, shared.data(), 0, sizeof(Counts));
  count_lengths(stream, csr, &shared.data()->lengths);
  count_sectors(stream, csr, runs, &shared.data()->sectors);
  count_sectors(stream, csr, long_runs, &shared.data()->long_run_sectors);
  sample_slices(stream, csr, runs.count, compress_values && allows_stencils(features.values, csr),
                shared.data());
  const Counts counts = read(stream, shared.data());
  features.lengths = counts.lengths;
  if (csr.entries == 0) return features;

  const auto ratio = [](auto part, auto whole) {
    return whole > 0 ? static_cast<double>(part) / static_cast<double>(whole) : 0;
  };
  features.mean_length = ratio(csr.entries, csr.rows);
  double variance = 0;
  for (int bin = 0; bin < RowLengths::bins; ++bin) {
    variance += ratio(counts.lengths.rows[bin], csr.rows) *
                std::pow(counts.lengths.mean_in(bin) - features.mean_length, 2);
  }
  features.length_deviation = std::sqrt(variance);
  features.sectors_per_entry = ratio(counts.sectors, runs.count * runs.length);
  features.misses_per_entry = features.sectors_per_entry;
  if (long_runs.count > 0) {
    const double sectors = ratio(counts.long_run_sectors, long_runs.count);
    features.misses_per_entry = std::lerp(features.sectors_per_entry, sectors / long_run_length,
                                          std::min(1.0, cached_sectors / sectors));
  }
  features.in_order_share = ratio(counts.in_order, runs.count * unit);
  features.diagonal_share = ratio(counts.diagonal, runs.count * unit);
  features.stencil_share = ratio(counts.stencil, runs.count * unit);
  features.index_bytes = ratio(counts.index_bytes, runs.count * unit);
  features.lines_along = ratio(counts.lines[0], runs.count);
  features.lines_apart = ratio(counts.lines[1], runs.count);
  features.lines_across = ratio(counts.lines[2], runs.count);
  features.steps_per_entry = ratio(counts.steps, counts.in_order);
  return features;
}

std::vector<Feature> Features::named(const CsrView& csr) const {
  const auto share_past = [&](int bin) {
    return std::reduce(lengths.entries + bin + 1, std::end(lengths.entries), 0.0) /
           std::max<double>(1, csr.entries);
  };
  return {{"rows", static_cast<double>(csr.rows)},
          {"columns", static_cast<double>(csr.columns)},
          {"entries", static_cast<double>(csr.entries)},
          {"bytes a number", static_cast<double>(bytes_of(csr.type))},
          {"mean row length", mean_length},
          {"deviation of row length", length_deviation},
          {"longest row", static_cast<double>(lengths.longest)},
          {"sectors of x an entry", sectors_per_entry},
          {"misses of x an entry", misses_per_entry},
          {"lines of x along rows", lines_along},
          {"lines of x across rows", lines_across},
          {"lines of x every 16th entry", lines_apart},
          {"share in rows over 32", share_past(5)},
          {"share in rows over 512", share_past(9)},
          {"share in even groups of rows", in_order_share},
          {"share on diagonals", diagonal_share},
          {"share in stencils", stencil_share},
          {"index bytes an entry", index_bytes},
          {"value bytes an entry", static_cast<double>(values.stored_bytes)}};
}

}  // namespace warpfit::WARPFIT_SIDE
