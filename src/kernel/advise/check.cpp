#include "kernel/advise/check.hpp"

#include <algorithm>
#include <numeric>
#include <set>

#include "core/arithmetic.hpp"
#include "kernel/advise/activity.hpp"

namespace warpfit::kernel {
namespace {

using Kind = Verdict::Kind;

// In warp instructions. The interpreter does a few million a second while it looks for races.
constexpr double cheap_run = 250'000;
constexpr std::int64_t longest_run = 2'000'000;
constexpr std::int64_t budget = 6'000'000;

constexpr std::string_view rounded = ", but for the rounding of sums";
constexpr int nearness = 2;  // A scalar this close to an extent, as in n - 1, shrinks with it.

std::int64_t prime_from(std::int64_t least) {
  for (std::int64_t n = least | 1;; n += 2) {
    std::int64_t factor = 3;
    while (factor * factor <= n && n % factor != 0) factor += 2;
    if (factor * factor > n) return n;
  }
}

/// For a size of one dimension that is the product of two arguments, as of a width and a height.
std::optional<Problem> with_small_factors(Problem problem, std::int64_t wanted) {
  constexpr std::int64_t height = 7;
  const std::int64_t width = prime_from(wanted / height);
  for (auto& [first_name, first] : problem.scalars) {
    for (auto& [second_name, second] : problem.scalars) {
      if (&first == &second || first.value <= width || second.value <= height) continue;
      if (first.value * second.value != problem.size[0] || problem.size[0] != ptx::volume(problem.size))
        continue;
      first.value = width;
      second.value = height;
      problem.size[0] = width * height;
      return problem;
    }
  }
  return std::nullopt;
}

/// Threads that pass values among them may add them in another order.
bool cooperates(const ptx::Program& program) {
  return std::ranges::any_of(program.code, [](const ptx::Instruction& instruction) {
    return instruction.op == ptx::Op::atom || instruction.op == ptx::Op::barrier ||
           ptx::is_collective(instruction.op);
  });
}

bool covers_exactly(const ptx::Launch& launch, const Dim3& size) {
  return std::ranges::all_of(std::array{0, 1, 2},
                             [&](int axis) { return launch.grid[axis] * launch.block[axis] == size[axis]; });
}

/// The blocks in the first, middle and last boxes of a grid that is cut into `boxes` of `each` blocks.
std::vector<Dim3> patches(const Dim3& grid, const Dim3& boxes, const Dim3& each) {
  std::set<Dim3> blocks;
  for (const int halves : {0, 1, 2}) {
    for (std::int64_t i = 0; i < ptx::volume(each); ++i) {
      Dim3 block = ptx::position_in(each, i);
      for (int axis = 0; axis < 3; ++axis) block[axis] += (boxes[axis] - 1) * halves / 2 * each[axis];
      if (block[0] < grid[0] && block[1] < grid[1] && block[2] < grid[2]) blocks.insert(block);
    }
  }
  return {blocks.begin(), blocks.end()};
}

}  // namespace

std::optional<Problem> Checker::shrunk_to(const Dim3& size) const {
  const Problem& real = subject_.problem();
  Problem small{size, real.scalars};
  bool follows = size == real.size;
  for (auto& [name, number] : small.scalars) {
    if (!number.is_integer) continue;
    const long double value = number.value;
    if (value == ptx::volume(real.size)) number.value = ptx::volume(size);
    if (value == real.size[0] * real.size[1]) number.value = size[0] * size[1];
    long double nearest = nearness + 1;
    for (int axis = 0; axis < 3; ++axis) {
      const long double gap = value - real.size[axis];
      if (size[axis] == real.size[axis] || std::abs(gap) >= nearest) continue;
      nearest = std::abs(gap);
      number.value = size[axis] + gap;
    }
    follows |= number.value != value && !name.starts_with("size.");
  }
  return follows ? small : with_small_factors(real, size[0]);
}

bool Checker::is_affordable(const Problem& problem, double share) const {
  try {
    const Shape shape{subject_.shape(current_.launch.block, problem), current_.variant};
    return share *
               sample(shape, subject_.bind(shape.variant->kernel, problem).regions).total[Count::executed] <=
           cheap_run;
  } catch (const Error&) {
    return false;
  }
}

Dim3 Checker::small_size(const Shape& other, bool divisible, bool spans_blocks) const {
  const Dim3& real = subject_.problem().size;
  constexpr std::array least_by_axes{1, 300, 35, 10};
  const auto axes = 3 - std::ranges::count(real, 1);
  const bool has_own_grid = !subject_.launch().grid.empty();
  // Only where patches follow, and threads grow as a square, may the size stay within one block.
  spans_blocks |= axes == 1 || has_own_grid;
  const bool has_fixed_grid = has_own_grid && current_.launch.grid == other.launch.grid;
  Dim3 size = real;
  for (int axis = 0; axis < 3; ++axis) {
    // Extents that are equal may be one argument, so they stay equal.
    std::int64_t multiple = 1;
    std::int64_t widest = 1;
    for (int twin = 0; twin < 3; ++twin) {
      if (real[twin] != real[axis]) continue;
      multiple = std::lcm(multiple, std::lcm(current_.launch.block[twin], other.launch.block[twin]));
      widest = std::max({widest, current_.launch.block[twin], other.launch.block[twin]});
    }
    // The threads of a fixed grid must come round again, or their stride goes untested.
    const std::int64_t spanned = (has_fixed_grid ? current_.launch.grid[axis] + 1 : 2) * widest + 3;
    const std::int64_t wanted =
        std::min(real[axis], std::max<std::int64_t>(least_by_axes[axes], spans_blocks ? spanned : 1));
    size[axis] = std::min(real[axis], divisible ? round_up(wanted, multiple) : prime_from(wanted));
  }
  return size;
}

Verdict Checker::compare(const Shape& other, const Problem& problem, const std::vector<Dim3>& own_blocks,
                         const std::vector<Dim3>& other_blocks, ptx::Loops loops, bool values_matter) {
  const ptx::RunOptions options{.loops = loops, .most_instructions = longest_run};
  const bool is_real = problem.size == subject_.problem().size;
  const Outcome expected = run_blocks(subject_, current_, problem, own_blocks, options);
  executed_ += expected.executed;
  if (!expected.fault.empty()) return {Kind::unknown, "with the shape in use, " + expected.fault};
  if (!expected.race.empty()) return {Kind::differs, expected.race + " with the shape in use", is_real};
  if (!expected.changed_memory())
    return {Kind::unknown, "the kernel writes nothing with these arguments", is_real && own_blocks.empty()};

  const Outcome found = run_blocks(subject_, other, problem, other_blocks, options);
  executed_ += found.executed;
  if (!found.fault.empty()) return {found.is_too_long ? Kind::unknown : Kind::differs, found.fault};
  const bool skipped = expected.skipped_trips || found.skipped_trips;
  const Match match = skipped && !values_matter        ? Match::places
                      : cooperates(current_.program()) ? Match::roughly
                                                       : Match::exactly;
  if (const std::string place = first_difference(expected.memory, found.memory, match); !place.empty())
    return {Kind::differs, place + " differs"};
  if (!found.race.empty()) return {Kind::differs, found.race};
  if (!found.unwritten_read.empty() && expected.unwritten_read.empty())
    return {Kind::differs, found.unwritten_read};
  const bool is_rounded =
      match == Match::roughly && !first_difference(expected.memory, found.memory, Match::exactly).empty();
  return {Kind::same, std::string(is_rounded ? rounded : "")};
}

Verdict Checker::compare_small(const Shape& other, bool divisible) {
  for (const bool spans_blocks : {true, false}) {
    const std::optional<Problem> small = shrunk_to(small_size(other, divisible, spans_blocks));
    if (!small)
      return {Kind::unknown, "no integer argument equals the size, so the problem cannot be made small"};
    if (!is_affordable(*small, spans_blocks ? 1 : cheap_run / longest_run)) continue;
    Verdict verdict = compare(other, *small, {}, {}, ptx::Loops::whole, true);
    const std::string where = " at a size of " + to_text(small->size);
    verdict.text =
        verdict.passes() ? "whole outputs match" + where + verdict.text : verdict.text + ',' + where;
    return verdict;
  }
  return {Kind::unknown, "the kernel faults or runs too long on a small size"};
}

Verdict Checker::compare_patches(const Shape& other, bool values_matter) {
  const ptx::Launch& own = current_.launch;
  const bool follows_size = own.grid != other.launch.grid || subject_.launch().grid.empty();
  Dim3 boxes = own.grid;
  Dim3 own_each{1, 1, 1};
  Dim3 other_each{1, 1, 1};
  for (int axis = 0; follows_size && axis < 3; ++axis) {
    std::int64_t side = std::lcm(own.block[axis], other.launch.block[axis]);
    if (side == own.block[axis] && side <= 256) side *= 2;  // Races between blocks need two of them.
    boxes[axis] = divide_up(subject_.problem().size[axis], side);
    own_each[axis] = side / own.block[axis];
    other_each[axis] = side / other.launch.block[axis];
  }
  const std::vector<Dim3> own_blocks = patches(own.grid, boxes, own_each);
  const std::vector<Dim3> other_blocks = patches(other.launch.grid, boxes, other_each);
  if (own_blocks.empty() || other_blocks.empty()) return {Kind::unknown, "the grids have no part in common"};
  const bool is_cheap = is_affordable(
      subject_.problem(), static_cast<double>(own_blocks.size()) / static_cast<double>(current_.blocks()));
  Verdict verdict = compare(other, subject_.problem(), own_blocks, other_blocks,
                            is_cheap ? ptx::Loops::whole : ptx::Loops::cut, values_matter);
  if (verdict.passes())
    verdict.text = "the first, middle and last blocks of the real launch match" + verdict.text;
  return verdict;
}

Verdict Checker::check(const Shape& other) {
  if (executed_ > budget) return {Kind::unknown, "checking takes too long", true};
  const Dim3& size = subject_.problem().size;
  Verdict small = compare_small(other, false);
  if (!small.passes() && covers_exactly(current_.launch, size) && covers_exactly(other.launch, size)) {
    // A kernel with no guard at the edge is right with any block that divides its size.
    if (Verdict even = compare_small(other, true); even.passes()) {
      small = {Kind::same, even.text + " (use this block only for sizes that it divides)"};
    }
  }
  if (small.kind == Kind::differs || small.is_final) return small;
  if (small.passes() && small_size(other, false, false) == size) return small;

  // The blocks of the user's own grid need not cover the same elements as their threads' numbers.
  const bool has_own_grid = !subject_.launch().grid.empty();
  Verdict real;
  if (is_affordable(subject_.problem(), small.passes() && !has_own_grid ? 1 : cheap_run / longest_run)) {
    real = compare(other, subject_.problem(), {}, {}, ptx::Loops::whole, true);
    if (real.passes() && small_size(other, false, true) == size) small = {};
    if (real.passes()) real.text = "whole outputs match at the real size" + real.text;
  } else if (has_own_grid && small.passes()) {
    return small;
  } else {
    real = compare_patches(other, !small.passes());
    if (has_own_grid && real.passes() && other.launch.grid != current_.launch.grid) return small;
  }
  if (small.passes() && real.kind == Kind::unknown) return small;
  if (small.passes() && real.passes()) {
    if (real.text.ends_with(rounded) && small.text.ends_with(rounded))
      small.text.resize(small.text.size() - rounded.size());
    real.text = small.text + ", and " + real.text;
  }
  return real;
}

}  // namespace warpfit::kernel
