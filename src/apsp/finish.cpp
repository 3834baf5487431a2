// What is done with a method's rows: they become the caller's rows, pairs or centralities.
#include "apsp/parts.hpp"
#include "apsp/sides.hpp"
#include "core/element.hpp"

namespace warpfit::WARPFIT_SIDE {
namespace {

using apsp::Rows;

WARPFIT_KERNEL void copy_element(void* to, std::int64_t i, const void* from, std::int64_t j, int bytes) {
  if (bytes == 8) {
    static_cast<std::uint64_t*>(to)[i] = static_cast<const std::uint64_t*>(from)[j];
  } else {
    static_cast<std::uint32_t*>(to)[i] = static_cast<const std::uint32_t*>(from)[j];
  }
}

template <class T>
struct FinishPart {
  apsp::Finishing job;
  std::uint32_t* overflow;

  template <class Answer>
  WARPFIT_KERNEL void write(std::int64_t row, apsp::Part part) const {
    const apsp::Frame frame = job.frame;
    const std::uint32_t source = frame.sources[row];
    const std::uint32_t self = frame.original(source);
    const T* from = job.from.row<T>(row);
    Answer* to = job.to.row<Answer>(row);
    bool overflows = false;
    for (std::int64_t column = part.first; column < part.end; column += part.step) {
      const std::uint32_t target = frame.target(column);
      const bool own = frame.original(target) == self;
      const T found = own ? 0 : from[target];
      apsp::Wide<T> distance = found;
      bool reached = found != unreachable<T>;
      if (job.potentials != nullptr && reached && !own) {
        distance += static_cast<apsp::Wide<T>>(job.potentials[target] - job.potentials[source]);
      }
      reached = reached && static_cast<double>(distance) <= job.limit;
      to[column] = reached ? apsp::narrowed<Answer>(distance, overflows) : Answer{unreachable<Answer>};
      if (job.predecessors == nullptr) continue;
      job.predecessors[row * frame.columns + column] =
          reached && !own ? frame.original(job.traced[row * job.from.pitch + target]) : no_predecessor;
    }
    if (overflows) atomic_or(overflow, 1U);
  }

  WARPFIT_KERNEL void operator()(std::int64_t row, apsp::Part part) const {
    if (job.to.type == ElementType::f64) return write<double>(row, part);
    if (job.to.type == ElementType::f32) return write<float>(row, part);
    if (job.to.type == ElementType::i32) return write<std::int32_t>(row, part);
    write<std::int64_t>(row, part);
  }
};

}  // namespace

bool finish_rows(Stream stream, const apsp::Finishing& finishing) {
  const Flag overflow(stream);
  apsp::with_distance_type(finishing.from.type, [&]<class T>(T) {
    for_each_part(stream, finishing.frame.rows, finishing.frame.columns,
                  FinishPart<T>{finishing, overflow.word()});
  });
  return !overflow.raised();
}

void transpose_rows(Stream stream, Rows from, Rows to, std::int64_t rows) {
  const int bytes = bytes_of(to.type);
  for_each_entry(stream, rows, to.pitch, [=] WARPFIT_KERNEL(std::int64_t row, std::int64_t column) {
    copy_element(to.data, row * to.pitch + column, from.data, column * from.pitch + row, bytes);
  });
}

#ifdef __CUDACC__
void reduce_rows(Stream stream, const apsp::Frame& frame, apsp::Numbers numbers, Centrality* result) {
  using apsp::Sums;
  const auto add = [=] WARPFIT_KERNEL(Sums & sums, std::int64_t row, std::int64_t column, double distance) {
    if (distance != 0 || !frame.is_own(row, column)) sums.add(distance);
  };
  for (const Sums& sums : row_totals<Sums>(stream, numbers, frame.rows, frame.columns, add)) {
    *result++ = sums.result();
  }
}
#endif

apsp::Compacted compact(Stream stream, const apsp::Compaction& compaction) {
  const apsp::Compaction given = compaction;
  const std::int64_t rows = given.rows;
  apsp::Compacted result{Buffer((rows + 1) * sizeof(std::int64_t), side_memory, stream)};
  std::int64_t* offsets = result.offsets.as<std::int64_t>().data;
  fill(stream, offsets + rows, 0, sizeof *offsets);
  for_each_warp(stream, rows, [=] WARPFIT_KERNEL(std::int64_t row) {
    std::int64_t count = 0;
    for (std::int64_t first = 0; first < given.columns; first += warp_size) {
      count += count_lanes(ballot([&](int lane) { return given.keeps(row, first + lane); }));
    }
    one_lane([&] { offsets[row] = count; });
  });
  exclusive_sum(stream, offsets, rows + 1);
  const std::int64_t count = read(stream, offsets + rows);
  const int bytes = bytes_of(given.numbers.type);
  result.columns = Buffer(count * sizeof(std::uint32_t), side_memory, stream);
  result.values = Buffer(count * bytes, side_memory, stream);
  std::uint32_t* columns = result.columns.as<std::uint32_t>().data;
  char* values = result.values.as<char>().data;
  for_each_warp(stream, rows, [=] WARPFIT_KERNEL(std::int64_t row) {
    for (std::int64_t first = 0, place = offsets[row]; place < offsets[row + 1]; first += warp_size) {
      const std::uint32_t kept = ballot([&](int lane) { return given.keeps(row, first + lane); });
      each_lane_of(kept, [&](int lane, int rank) {
        columns[place + rank] = first + lane;
        copy_element(values, place + rank, given.numbers.data, row * given.columns + first + lane, bytes);
      });
      place += count_lanes(kept);
    }
  });
  return result;
}

}  // namespace warpfit::WARPFIT_SIDE
