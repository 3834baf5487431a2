#include "model/families.hpp"

#include <algorithm>
#include <array>
#include <bit>

#include "files.hpp"
#include "inputs/generators.hpp"
#include "inputs/held_out.hpp"
#include "inputs/patterns.hpp"
#include "warpfit/error.hpp"

namespace warpfit::bench {
namespace {

using std::int32_t;
using std::uint64_t;

/// Row r has `length(r, bits)` entries, each at `column(r, bits)` with fresh random bits, wrapped round.
template <class Length, class Column>
Csr drawn(int32_t rows, int32_t columns, Length length, Column column) {
  const auto list = [&](int32_t row, auto emit) {
    const uint64_t seed = random_bits(row);
    for (int32_t k = std::min<int32_t>(length(row, seed), columns); k > 0; --k) {
      const std::int64_t at = column(row, random_bits(seed + k));
      emit(static_cast<int32_t>((at % columns + columns) % columns), 1);
    }
  };
  return with_sorted_rows(from_rows(rows, columns, list), Duplicates::keep_one);
}

/// All the same, or spread evenly about the mean.
auto lengths(Draws& draws, int32_t mean) {
  return [mean, spread = draws.among({0.0, 0.3, 1.0})](int32_t, uint64_t bits) {
    return static_cast<int32_t>(std::lround(mean * (1 + spread * (2 * random_unit(bits) - 1))));
  };
}

std::int64_t anywhere(int32_t /*row*/, uint64_t bits) { return static_cast<std::int64_t>(bits >> 1); }

auto within(int32_t reach) {
  return [=](int32_t row, uint64_t bits) {
    return row - reach + static_cast<std::int64_t>(bits % (2 * reach + 1));
  };
}

int32_t rows_for(int32_t entries, int32_t length) { return std::max(entries / length, 2 * length); }

Csr lattice(Draws& draws, int32_t entries, int32_t unknowns, double dropped) {
  const bool flat = draws.chance(0.5);
  const int reach = draws.among({1, 1, 2, 3});
  const double points = (flat ? (reach == 1 ? 5 : 9) : std::array{7, 19, 27}[reach - 1]) * (1 - dropped);
  const double side = std::pow(entries / points / unknowns / unknowns, flat ? 1 / 2.0 : 1 / 3.0);
  return stencil({std::max(3, static_cast<int32_t>(side)), reach, unknowns, dropped, flat});
}

Csr regular(Draws& draws, int32_t entries) { return lattice(draws, entries, 1, 0); }
Csr mesh(Draws& draws, int32_t entries) { return lattice(draws, entries, 1, 0.6 * draws.unit()); }

Csr elements(Draws& draws, int32_t entries) {
  const int32_t unknowns = draws.between(2, 6);
  return lattice(draws, entries, unknowns, draws.among({0.0, 0.3}));
}

/// Streets on a grid, many of them missing. The numbers follow the map only within districts.
Csr streets(Draws& draws, int32_t entries) {
  const auto side = static_cast<int32_t>(std::sqrt(entries / 3));
  const Csr grid = stencil({side, 1, 1, 0.3 + 0.3 * draws.unit(), true});
  const int bits = draws.between(2, 16);
  const int32_t whole = grid.rows >> bits << bits;
  const auto renumber = [=](int32_t id) {
    return id < whole ? (id >> bits << bits) + scramble(id, bits) : id;
  };
  HostArray<Entry> links(grid.entries());
  for_each_row(grid.rows, [&](int32_t row) {
    for (int32_t at = grid.offsets[row]; at < grid.offsets[row + 1]; ++at)
      links[at] = {renumber(row), renumber(grid.indices[at]), 1};
  });
  return from_entries(grid.rows, grid.rows, links, Duplicates::keep_one);
}

Csr banded(Draws& draws, int32_t entries) {
  const int32_t length = draws.between(2, 150), rows = rows_for(entries, length);
  const auto near = within(length * draws.between(1, 300));
  return drawn(rows, rows, lengths(draws, length), near);
}

Csr uniform(Draws& draws, int32_t entries) {
  const int32_t length = draws.between(2, 100), rows = rows_for(entries, length);
  return drawn(rows, rows, lengths(draws, length), anywhere);
}

Csr kronecker(Draws& draws, int32_t entries) {
  const int32_t degree = draws.between(3, 48);
  return rmat(static_cast<int>(std::bit_width<unsigned>(rows_for(entries, degree))) - 1, degree, true);
}

/// Lengths that follow a power law, and links that mostly stay near.
Csr web(Draws& draws, int32_t entries) {
  const int32_t least = draws.between(1, 12), rows = rows_for(entries, 3 * least);
  const double power = -0.4 - 0.45 * draws.unit(), far = 0.4 * draws.unit();
  const auto near = within(draws.between(50, 5000));
  return drawn(
      rows, rows,
      [=](int32_t, uint64_t bits) {
        return std::min<double>(rows, least * std::pow(random_unit(bits), power));
      },
      [=](int32_t row, uint64_t bits) {
        return random_unit(~bits) < far ? std::llround(rows * std::pow(random_unit(bits), 4))
                                        : near(row, bits);
      });
}

/// A band with a few long rows, as in circuits, or with most rows empty.
Csr bordered(Draws& draws, int32_t entries) {
  const int32_t length = draws.between(2, 12), rows = rows_for(entries, length);
  const int32_t longest = draws.between(std::min(100, rows), rows), every = std::max(2, 3 * longest / length);
  const double empty = draws.among({0.0, 0.0, 0.5, 0.9});
  const auto near = within(length * draws.between(1, 100));
  return drawn(
      rows, rows,
      [=](int32_t row, uint64_t bits) {
        return row % every == 0 ? longest : random_unit(bits) < empty ? 0 : length;
      },
      [=](int32_t row, uint64_t bits) { return row % every == 0 ? anywhere(row, bits) : near(row, bits); });
}

/// Tall or wide, as in learning and optimization. Some columns may be much more common than others.
Csr oblong(Draws& draws, int32_t entries) {
  const int32_t length = draws.between(2, std::min(20'000, entries / 30)), rows = entries / length;
  const int32_t columns = draws.between(2 * length, std::max(2 * length, entries / 3));
  const double power = draws.among({1.0, 3.0});
  return drawn(rows, columns, lengths(draws, length), [=](int32_t, uint64_t bits) {
    return std::llround(columns * std::pow(random_unit(bits), power));
  });
}

/// Each vertex hangs from one of those shortly before it: from a path to a bush.
Csr tree(Draws& draws, int32_t entries) {
  const int32_t rows = entries / 2, reach = draws.between(1, rows);
  return drawn(
      rows, rows, [](int32_t, uint64_t) { return 1; },
      [=](int32_t row, uint64_t bits) {
        return row == 0 ? 0 : row - 1 - static_cast<int32_t>(bits % std::min(row, reach));
      });
}

/// Watts and Strogatz's ring, with some links led anywhere.
Csr small_world(Draws& draws, int32_t entries) {
  const int32_t length = draws.between(4, 40), rows = rows_for(entries, length);
  const double far = 1.0 / draws.between(3, 300);
  const auto near = within(length);
  return drawn(rows, rows, lengths(draws, length), [=](int32_t row, uint64_t bits) {
    return random_unit(~bits) < far ? anywhere(row, bits) : near(row, bits);
  });
}

Csr communities(Draws& draws, int32_t entries) {
  const int32_t length = draws.between(4, 80), rows = rows_for(entries, length),
                size = length * draws.between(2, 100);
  return drawn(rows, rows, lengths(draws, length), [=](int32_t row, uint64_t bits) -> std::int64_t {
    return random_unit(~bits) < 0.1 ? anywhere(row, bits)
                                    : row / size * size + static_cast<int32_t>(bits % size);
  });
}

struct Family {
  const char* name;
  Csr (*make)(Draws& draws, int32_t entries);
  bool held_out = false;
};

constexpr auto generators = std::to_array<Family>({{"stencil", regular},
                                                   {"mesh", mesh},
                                                   {"elements", elements},
                                                   {"streets", streets},
                                                   {"banded", banded},
                                                   {"uniform", uniform},
                                                   {"kronecker", kronecker},
                                                   {"web", web},
                                                   {"bordered", bordered},
                                                   {"oblong", oblong},
                                                   {"tree", tree},
                                                   {"small-world", small_world, true},
                                                   {"communities", communities, true}});

/// As it was made, with a few distinct values, or with random ones.
Csr with_drawn_values(Csr matrix, Draws& draws) {
  const int distinct = draws.among({1, 1, 20, 0, 0});
  if (distinct == 1) return matrix;
  matrix = with_random_values(std::move(matrix));
  if (distinct == 0) return matrix;
#pragma omp parallel for
  for (int32_t at = 0; at < matrix.entries(); ++at)
    matrix.values[at] = std::floor(distinct * matrix.values[at]) / 7;
  return matrix;
}

/// Null if the file holds complex values, or a graph that cannot be read without options.
std::shared_ptr<const Csr> read(const std::filesystem::path& path) {
  try {
    if (path.stem().extension() == ".mtx") {
      const io::Matrix file = cli::load_matrix(path);
      return file.is_complex() ? nullptr : std::make_shared<Csr>(from_file_view(file.view()));
    }
    const io::Graph file = cli::load_graph(path);
    const auto vertices = static_cast<int32_t>(file.vertices());
    const HostArray<Entry> links(2 * file.from.size(), [&](std::size_t i) {
      const auto from = static_cast<int32_t>(file.from[i / 2]), to = static_cast<int32_t>(file.to[i / 2]);
      return i % 2 == 0 ? Entry{from, to, 1} : Entry{to, from, 1};
    });
    return std::make_shared<Csr>(from_entries(vertices, vertices, links, Duplicates::keep_one));
  } catch (const InputError&) {
    return nullptr;
  }
}

}  // namespace

Families::Families(const std::vector<std::filesystem::path>& folders, bool only_held_out)
    : only_held_out_(only_held_out) {
  std::vector<std::filesystem::path> paths;
  for (const auto& folder : folders) {
    for (const std::filesystem::path& path : std::filesystem::directory_iterator(folder)) {
      if (path.extension() == ".xz" && (!only_held_out || is_held_out(path.filename().string())))
        paths.push_back(path);
    }
  }
  std::ranges::sort(paths, {}, [](const std::filesystem::path& path) { return path.filename(); });
  files_.resize(paths.size());
#pragma omp parallel for schedule(dynamic)
  for (std::size_t i = 0; i < paths.size(); ++i) {
    const std::string name = paths[i].stem().stem();
    files_[i] = {{name.substr(0, name.find_first_of("0123456789_-.", 1)), is_held_out(name), name},
                 read(paths[i])};
  }
  std::erase_if(files_, [](const Sample& file) { return !file.matrix; });
}

Sample Families::generated(Draws& draws, int32_t entries) const {
  const Family* family = nullptr;
  while (family == nullptr || (only_held_out_ && !family->held_out))
    family = &generators[draws.bits() % generators.size()];
  Csr pattern = family->make(draws, entries);
  return {{family->name, family->held_out, family->name},
          std::make_shared<Csr>(with_drawn_values(std::move(pattern), draws))};
}

Sample Families::matrix(Draws& draws, int32_t entries) const {
  if (files_.empty() || draws.chance(0.45)) return generated(draws, entries);
  Sample sample = files_[draws.bits() % files_.size()];
  if (draws.chance(0.3)) {
    sample.matrix = std::make_shared<Csr>(transposed(*sample.matrix));
    sample.label.name += " transposed";
  }
  if (entries > 3 * sample.matrix->entries()) {
    sample.matrix = std::make_shared<Csr>(tiled(*sample.matrix, entries));
    sample.label.name += " tiled";
  }
  return sample;
}

Sample Families::graph(Draws& draws, int32_t entries) const {
  for (;;) {
    Sample sample = files_.empty() || draws.chance(0.6) ? generated(draws, entries)
                                                        : files_[draws.bits() % files_.size()];
    if (sample.matrix->rows == sample.matrix->columns) return sample;
  }
}

}  // namespace warpfit::bench
