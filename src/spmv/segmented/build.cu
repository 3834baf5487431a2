#include <array>
#include <string>

#include "spmv/segmented/source.hpp"
#include "spmv/slots.cuh"
#include "warpfit/error.hpp"

namespace warpfit::on_gpu {
namespace {

using std::to_string;

/// Fills in all of each strip but its place, and gives its size in units of the alignment.
void measure_strips(Stream stream, const Source& source, const Cuts& cuts, Strip* strips, std::int64_t* sizes,
                    std::int64_t* most_sums) {
  for_each_warp(stream, cuts.count, [=] __device__(std::int64_t i) {
    const Cut cut = cuts.cuts[i];
    std::uint32_t sums = 0;
    for (std::uint32_t k = this_lane(); k < cut.row_count; k += warp_size)
      sums += source.csr.length(cut.row + k) > 0;
    sums = __reduce_add_sync(all_lanes, sums);
    Strip strip{.row = cut.row};
    strip.set_rows(cut.row_count, cut.part.count > 0, sums < cut.row_count);
    const std::uint32_t bytes = source.measure(strip, source.entries_of(cut));
    one_lane([&] {
      strips[i] = strip;
      sizes[i] = divide_up(bytes, strip_alignment);
      atomic_max(reinterpret_cast<std::uint64_t*>(most_sums), std::uint64_t{sums});
    });
  });
}

/// The strip's bytes start as zeros.
__device__ void write_rows(std::byte* start, const Strip& strip, const CsrView& csr, const Cut& cut,
                           EntryRange range) {
  for (std::uint32_t k = this_lane(); k / warp_size * warp_size < cut.row_count; k += warp_size) {
    const bool filled = k < cut.row_count && csr.length(cut.row + k) > 0;
    const std::uint32_t lanes = __ballot_sync(all_lanes, filled);
    if (strip.has_empty_rows()) {
      one_lane([&] { reinterpret_cast<std::uint32_t*>(start + Strip::notes_at)[k / warp_size] = lanes; });
    }
    if (!filled) continue;
    const auto last = static_cast<int>(std::min(csr.offsets[cut.row + k + 1], range.end) - range.begin - 1);
    const int depth = strip.quads() * quad;
    atomic_or(reinterpret_cast<std::uint32_t*>(start) + last / depth, 1U << last % depth);
  }
  if (strip.is_part()) one_lane([&] { *reinterpret_cast<Part*>(start + Strip::notes_at) = cut.part; });
}

__device__ void write_index(std::byte* start, const Strip& strip, std::uint32_t at, std::uint32_t distance) {
  const bool split = strip.index_bytes() == 3;
  write_narrowed(start + strip.indices_at(), at, split ? 2 : strip.index_bytes(), distance);
  if (split) write_narrowed(start + strip.third_bytes_at(), at, 1, distance >> 16);
}

/// Which of a row's entries goes in a slot, if the row has the slots from `begin` to `end` of the strip.
/// A row that spans lanes is dealt across them, so that they read neighbouring parts of x together.
__device__ int entry_for_slot(int lane, int slot, int depth, int begin, int end) {
  const auto earlier_before = [&](int place) {
    const int lanes = place / depth;
    const int rest = place % depth;
    return lanes * slot + min(rest, slot) + min(lane, lanes + (rest > slot ? 1 : 0));
  };
  return begin + earlier_before(end) - earlier_before(begin);
}

__device__ void write_entries(std::byte* start, const Strip& strip, const Source& source, const Cut& cut,
                              const ValueWriter& writer) {
  const CsrView& csr = source.csr;
  const EntryRange range = source.entries_of(cut);
  StripDictionary& dictionary = StripDictionary::of_this_warp();
  if (strip.is_coded()) {
    dictionary.collect(csr, range, dictionary_size);
    dictionary.write(start + strip.dictionary_at(), csr.type, source.value_bytes);
  }
  // Four lanes take the slots of a quad, and their neighbours those of the next runs.
  const int depth = strip.quads() * quad;
  for (int lane = this_lane() / quad; lane < static_cast<int>(strip.lanes()); lane += warp_size / quad) {
    const std::int64_t run = range.begin + lane * depth;
    const std::int64_t* row = csr.offsets + cut.row + last_at_most(csr.offsets + cut.row, cut.row_count, run);
    for (int slot = this_lane() % quad; slot < depth && run + slot < range.end; slot += quad) {
      while (row[1] <= run + slot) ++row;
      const auto begin = static_cast<int>(std::max(row[0], range.begin) - range.begin);
      const auto end = static_cast<int>(std::min(row[1], range.end) - range.begin);
      const std::int64_t entry = range.begin + entry_for_slot(lane, slot, depth, begin, end);
      const std::uint32_t column = csr.column[entry];
      const std::uint32_t at = slot_index(lane, strip.lanes(), slot, quad, 1);
      write_index(start, strip, at,
                  (source.numbers != nullptr ? source.numbers[column] : column) - strip.base);
      if (strip.is_coded()) {
        start[strip.values_at() + at] = dictionary.code_of(csr, entry);
      } else {
        writer.put(start + strip.values_at(), slot_index(lane, strip.lanes(), slot, quad, source.value_bytes),
                   entry);
      }
    }
  }
}

/// Gives each block an even share of the time. That grows with the entries, the rows and the strips.
void share_out(Stream stream, const CsrView& csr, const Cuts& cuts, int blocks, std::uint32_t* firsts) {
  for_each(stream, blocks + 1, [=] __device__(std::int64_t block) {
    const auto cost_before = [&](std::int64_t i) {
      const Cut cut = i < cuts.count ? cuts.cuts[i] : Cut{static_cast<std::uint32_t>(csr.rows)};
      const std::int64_t entry =
          cut.part.count > 0 ? entries_of_part(csr, cut.row, cut.part).begin : csr.offsets[cut.row];
      return entry + 2 * std::int64_t{cut.row} + 128 * i;
    };
    firsts[block] = first_at_least(cuts.count, cost_before(cuts.count) * block / blocks, cost_before);
  });
}

std::string describe(const Problem& problem, const Source& source, const Cuts& cuts, const HotColumns& hot) {
  return to_string(cuts.count) + " strips" +
         (cuts.parts > 0 ? ", " + to_string(cuts.parts) + " of them parts of long rows" : "") + "; " +
         problem.features.values.description() + (source.may_code ? ", or a strip's own dictionary" : "") +
         (hot.shape.count > 0 ? "; " + to_string(hot.shape.count) + " columns of x in shared memory" : "");
}

}  // namespace

spmv::Layout build_segmented(const Problem& problem, StripLimits limits, const HotColumns& hot,
                             SegmentedLaunch launch) {
  const Stream stream = problem.stream;
  Converter temporaries{stream, {}};
  Source source(problem);
  if (hot.shape.count > 0) {
    source.may_code = false;  // The kernel has no registers to spare.
    source.numbers = number_columns(temporaries, source.csr.columns, hot);
    source.last_number = source.csr.columns + hot.shape.count - 1;
  }
  const Cuts cuts = cut_strips(temporaries, source.csr, limits);
  auto* measured = temporaries.allocate<Strip>(cuts.count);
  auto* places = temporaries.allocate<std::int64_t>(cuts.count + 2);
  using Totals = std::array<std::int64_t, 2>;
  fill(stream, places + cuts.count, 0, sizeof(Totals));
  measure_strips(stream, source, cuts, measured, places, places + cuts.count + 1);
  exclusive_sum(stream, places, cuts.count + 1);
  const auto [units, most_sums] = read(stream, reinterpret_cast<const Totals*>(places + cuts.count));
  if (units > UINT32_MAX)
    throw LimitError("the strips would take more than 128 GiB: use the candidate 'csr'");

  spmv::Layout layout;
  const std::int64_t table_at = units * strip_alignment;
  const std::int64_t firsts_at = table_at + (cuts.count + 1) * std::int64_t{sizeof(Strip)};
  const std::int64_t hot_at = firsts_at + (launch.blocks + 1) * std::int64_t{sizeof(std::uint32_t)};
  auto* bytes = layout.allocate<std::byte>(hot_at + hot.columns.bytes(), Memory::device);
  auto* strips = reinterpret_cast<Strip*>(bytes + table_at);
  auto* firsts = reinterpret_cast<std::uint32_t*>(bytes + firsts_at);
  fill(stream, bytes, 0, table_at);
  copy(stream, bytes + hot_at, hot.columns.as<char>().data, hot.columns.bytes());
  share_out(stream, source.csr, cuts, launch.blocks, firsts);
  const ValueWriter writer =
      make_value_writer(stream, source.csr, problem.features.values, problem.updatable, layout);
  for_each_warp(stream, cuts.count + 1, [=] __device__(std::int64_t i) {
    Strip strip = i < cuts.count ? measured[i] : Strip{};
    strip.place = places[i];
    one_lane([&] { strips[i] = strip; });
    if (i == cuts.count) return;
    std::byte* start = bytes + places[i] * strip_alignment;
    const Cut cut = cuts.cuts[i];
    write_rows(start, strip, source.csr, cut, source.entries_of(cut));
    write_entries(start, strip, source, cut, writer);
  });
  layout.scratch_bytes = cuts.parts * sizeof(PartSlot);
  layout.description = describe(problem, source, cuts, hot);
  const SegmentedView view{strips,    bytes,
                           firsts,    static_cast<std::uint32_t>(most_sums),
                           hot.shape, reinterpret_cast<const std::uint32_t*>(bytes + hot_at)};
  set_segmented_kernel(view, cuts.count, writer.view, launch, layout);
  return layout;
}

}  // namespace warpfit::on_gpu
