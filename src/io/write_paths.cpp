#include "io/write_paths.hpp"

#include <algorithm>
#include <array>
#include <charconv>

#include "apsp/weights.hpp"
#include "io/chunks.hpp"
#include "io/text.hpp"

namespace warpfit::io {
namespace {

template <class T>
void append(std::string& text, T number) {
  if constexpr (std::is_floating_point_v<T>) {
    if (apsp::is_whole(number)) return append(text, static_cast<std::int64_t>(number));
  }
  std::array<char, 32> digits;
  text.append(digits.data(), std::to_chars(digits.begin(), digits.end(), number).ptr - digits.data());
}

/// Calls `print(text, row, column, entry)` for each entry of a block.
template <class Print>
void print_entries(const RowBlock& block, std::size_t columns, const Sink& sink, const Print& print) {
  print_blocks(block.distances.size, sink, [&](std::size_t first, std::size_t last, std::string& text) {
    std::size_t row = block.first_row + first / columns;
    for (std::size_t i = first, column = first % columns; i < last; ++i) {
      print(text, row, column, i);
      if (++column < columns) continue;
      column = 0;
      ++row;
    }
  });
}

template <class Print>
void print_entries(const PairBlock& block, const Sink& sink, const Print& print) {
  const std::int64_t* offsets = block.offsets.data;
  print_blocks(block.distances.size, sink, [&](std::int64_t first, std::int64_t last, std::string& text) {
    std::int64_t row = std::upper_bound(offsets, offsets + block.rows, first) - offsets - 1;
    for (std::int64_t i = first; i < last; ++i) {
      while (offsets[row + 1] <= i) ++row;
      print(text, block.first_row + row, block.columns.data[i], i);
    }
  });
}

auto coordinate_printer(const Array& distances) {
  return [&distances](std::string& text, std::size_t row, std::size_t column, std::size_t i) {
    for (const std::size_t place : {row, column}) {
      append(text, place + 1);
      text += ' ';
    }
    append_distance(text, distances, i);
    text += '\n';
  };
}

/// `cell(text, entry)` appends one cell.
template <class Cell>
void print_table(const VertexIds& ids, std::span<const std::uint32_t> sources, std::size_t columns,
                 const RowBlock& block, const Sink& sink, const Cell& cell) {
  print_entries(block, columns, sink,
                [&](std::string& text, std::size_t row, std::size_t column, std::size_t i) {
                  if (column == 0) ids.append(text, sources[row]);
                  text += ',';
                  cell(text, i);
                  if (column + 1 == columns) text += '\n';
                });
}

}  // namespace

void append_distance(std::string& text, const Array& distances, std::size_t i) {
  apsp::with_distance_type(distances.type, [&]<class T>(T) {
    const T distance = static_cast<const T*>(distances.data)[i];
    if (distance == unreachable<T>) {
      text += "inf";
    } else {
      append(text, distance);
    }
  });
}

void PathWriter::table_header() const {
  std::string text = "source";
  for (const std::uint32_t target : targets_) ids_.append(text += ',', target);
  sink_(text + '\n');
}

void PathWriter::distance_rows(const RowBlock& block) const {
  print_table(ids_, sources_, targets_.size(), block, sink_,
              [&](std::string& text, std::size_t i) { append_distance(text, block.distances, i); });
}

void PathWriter::predecessor_rows(const RowBlock& block) const {
  print_table(ids_, sources_, targets_.size(), block, sink_, [&](std::string& text, std::size_t i) {
    if (block.predecessors.data[i] != no_predecessor) ids_.append(text, block.predecessors.data[i]);
  });
}

void PathWriter::pairs_header() const { sink_("source,target,distance\n"); }

void PathWriter::pairs(const PairBlock& block) const {
  print_entries(block, sink_, [&](std::string& text, std::size_t row, std::size_t column, std::size_t i) {
    ids_.append(text, sources_[row]);
    ids_.append(text += ',', targets_[column]);
    append_distance(text += ',', block.distances, i);
    text += '\n';
  });
}

void PathWriter::entries_header(std::uint64_t count) const {
  sink_(join("%%MatrixMarket matrix coordinate real general\n", sources_.size(), ' ', targets_.size(), ' ',
             count, '\n'));
}

void PathWriter::entries(const RowBlock& block) const {
  print_entries(block, targets_.size(), sink_, coordinate_printer(block.distances));
}

void PathWriter::entries(const PairBlock& block) const {
  print_entries(block, sink_, coordinate_printer(block.distances));
}

void PathWriter::centralities(std::span<const Centrality> each) const {
  sink_("source,reached,mean_distance,eccentricity,closeness,harmonic\n");
  print_blocks(each.size(), sink_, [&](std::size_t first, std::size_t last, std::string& text) {
    for (std::size_t row = first; row < last; ++row) {
      const Centrality& one = each[row];
      ids_.append(text, sources_[row]);
      append(text += ',', one.reached);
      for (const double figure : {one.mean_distance(), one.eccentricity, one.closeness(), one.harmonic})
        append(text += ',', figure);
      text += '\n';
    }
  });
}

void write_route(const VertexIds& ids, std::span<const std::uint32_t> route, const Array& distances,
                 const Sink& sink) {
  std::string text = "vertex,distance\n";
  for (const std::uint32_t vertex : route) {
    ids.append(text, vertex);
    append_distance(text += ',', distances, vertex);
    text += '\n';
  }
  sink(text);
}

}  // namespace warpfit::io
