#include "mpi/task.hpp"

#include <algorithm>
#include <cstring>

#include "core/arithmetic.hpp"
#include "core/element.hpp"
#include "mpi/block_writer.hpp"

namespace warpfit::distributed {
namespace {

std::string_view bytes_in(const Array& array) {
  return {static_cast<const char*>(array.data), array.size * bytes_of(array.type)};
}

void compute(apsp::Share& share, Result result, apsp::RowRanges ranges, const TakePiece& take) {
  if (result == Result::pairs) {
    share.for_each_pair_block(ranges, [&](const PairBlock& block) {
      take({block.first_row,
            block.rows,
            {bytes_in(block.distances), bytes_in(block.offsets), bytes_in(block.columns)}});
    });
  } else if (result == Result::centralities) {
    share.for_each_centrality(ranges, [&](std::int64_t first, std::span<const Centrality> each) {
      take({first, std::ssize(each), {{{reinterpret_cast<const char*>(each.data()), each.size_bytes()}}}});
    });
  } else {
    const bool traces = result == Result::predecessors;
    share.for_each_block(ranges, traces, [&](const RowBlock& block) {
      const std::string_view distances = bytes_in(block.distances);
      take({block.first_row,
            block.rows,
            {traces ? bytes_in(block.predecessors) : distances, traces ? distances : ""}});
    });
  }
}

/// A piece as it travels: this, and then its arrays, each padded to keep the next aligned.
struct Label {
  std::int64_t first_row;
  std::int64_t rows;
  std::array<std::size_t, 3> bytes;
};

void pack(const Piece& piece, std::string& parcel) {
  Label label{piece.first_row, piece.rows, {}};
  std::ranges::transform(piece.arrays, label.bytes.begin(), &std::string_view::size);
  parcel.append(reinterpret_cast<const char*>(&label), sizeof label);
  for (const std::string_view array : piece.arrays) {
    parcel += array;
    parcel.resize(round_up(std::ssize(parcel), alignof(Label)));
  }
}

void unpack(std::string_view parcel, const TakePiece& take) {
  while (!parcel.empty()) {
    Label label{};
    std::memcpy(&label, parcel.data(), sizeof label);
    parcel.remove_prefix(sizeof label);
    Piece piece{label.first_row, label.rows};
    for (std::size_t i = 0; i < piece.arrays.size(); ++i) {
      piece.arrays.at(i) = parcel.substr(0, label.bytes.at(i));
      parcel.remove_prefix(round_up(std::ssize(piece.arrays.at(i)), alignof(Label)));
    }
    take(piece);
  }
}

class Part {
 public:
  Part(Ranks& ranks, apsp::Share& share, const Task& task) : ranks_(ranks), share_(share), task_(task) {
    const std::vector<std::int64_t> blocks = unfinished_blocks(task.marks);
    turns_ = divide_up(std::ssize(blocks), ranks.size());
    for (std::size_t place = ranks.rank(); place < blocks.size(); place += ranks.size()) {
      const std::int64_t first = blocks[place] * task.block_rows;
      ranges_.push_back({first, std::min(task.block_rows, share.rows() - first)});
    }
  }

  void write(const Watch& watch) {
    {
      BlockWriter writer(ranks_.engine(), task_.file, ranks_.standing.kept_blocks);
      compute(share_, task_.result, ranges_, [&](const Piece& piece) {
        const std::string_view bytes = piece.arrays.front();
        writer.write(task_.header_bytes + piece.first_row * (std::ssize(bytes) / piece.rows), bytes);
        if (ends_block(piece)) writer.end_block();
        report(piece, watch);
      });
      writer.close();
    }
    ranks_.finish(watch);
  }

  /// For small results. No rank waits for another until the end.
  void send_at_end(const Watch& watch, const TakePiece& take) {
    compute(share_, task_.result, ranges_, [&](const Piece& piece) {
      pack(piece, parcel_);
      report(piece, watch);
    });
    ranks_.finish(watch);
    send(take);
  }

  /// The ranks take their turns together, so rank 0 gets the blocks in order and holds only two.
  void send_each_turn(const TakePiece& take) {
    compute(share_, task_.result, ranges_, [&](const Piece& piece) {
      pack(piece, parcel_);
      if (ends_block(piece)) send(take);
    });
    if (std::ssize(ranges_) < turns_) send(take);
  }

 private:
  [[nodiscard]] bool ends_block(const Piece& piece) const {
    const std::int64_t end = piece.first_row + piece.rows;
    return end % task_.block_rows == 0 || end == share_.rows();
  }

  void report(const Piece& piece, const Watch& watch) {
    ranks_.standing.rows += piece.rows;
    ranks_.report(watch);
  }

  void send(const TakePiece& take) {
    ranks_.gather(parcel_, [&](std::string_view parcel) { unpack(parcel, take); });
    parcel_.clear();
  }

  Ranks& ranks_;
  apsp::Share& share_;
  const Task& task_;
  std::vector<apsp::RowRange> ranges_;
  std::int64_t turns_;
  std::string parcel_;
};

}  // namespace

std::vector<std::int64_t> unfinished_blocks(std::string_view marks) {
  std::vector<std::int64_t> blocks;
  for (std::int64_t block = 0; block < std::ssize(marks); ++block) {
    if (marks[block] != finished_mark) blocks.push_back(block);
  }
  return blocks;
}

void perform(Ranks& ranks, apsp::Share& share, Task task, const Watch& watch, const TakePiece& take) {
  const auto send = [&](auto&... values) { (ranks.broadcast(values), ...); };
  send(task.result, task.block_rows, task.marks, task.file, task.header_bytes);
  Part part(ranks, share, task);
  if (!task.file.empty()) return part.write(watch);
  task.result == Result::centralities ? part.send_at_end(watch, take) : part.send_each_turn(take);
}

}  // namespace warpfit::distributed
