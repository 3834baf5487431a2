// The uniform work in a user's kernel, and what a scalar pipeline would gain on it. It needs no GPU.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "warpfit/kernel.hpp"

namespace warpfit {

enum class ScalarUnit : std::uint8_t {
  none,
  integer,  ///< Like Hopper's: integer arithmetic that is uniform for every block shape.
  full,     ///< All that is proved uniform for this block shape, with floats, loads and branches.
};

enum class WarpScheduler : std::uint8_t { round_robin, greedy_then_oldest, scalar_aware };

/// An H100's multiprocessor, and what may be changed in it.
struct Architecture {
  ScalarUnit unit = ScalarUnit::integer;
  WarpScheduler scheduler = WarpScheduler::greedy_then_oldest;
  bool dual_dispatch = false;  ///< A scalar and a vector instruction in one cycle, from two warps.
  int warp_size = 32;          ///< 16, 32 or 64.
  bool sub_warps = false;      ///< Groups of 8 lanes that are all idle take no time and no energy.
};

inline constexpr Architecture scalar_vector_design{ScalarUnit::full, WarpScheduler::scalar_aware, true};

struct NamedFigure {
  std::string name;
  double value = 0;
};

/// Cycles are those of the busiest multiprocessor. Instructions and energy are the whole launch's.
struct Simulation {
  Architecture architecture;
  double cycles = 0;
  double time_us = 0;  ///< With the cost of a launch that follows another.
  int resident_blocks = 0;
  double vector_instructions = 0;
  double scalar_instructions = 0;
  std::vector<NamedFigure> pipelines;  ///< The share of cycles in which each is busy.
  std::vector<NamedFigure> stalls;     ///< The share of the cycles that warps wait, by cause.
  std::vector<NamedFigure> energy_uj;  ///< An estimate from event counts, fit only for comparisons.

  [[nodiscard]] double total_energy_uj() const;
};

/// Executed PTX instructions of warps, in the whole launch.
struct UniformCounts {
  double executed = 0;
  double proved = 0;   ///< Uniform for any input.
  double affine = 0;   ///< Proved affine in the lane, and not uniform.
  double uniform = 0;  ///< Uniform with this input. It includes `proved`.
};

struct SourceLine : UniformCounts {
  std::string place;  ///< "blur.cu:12".
};

struct ScalarAdvice {
  std::string kind;
  std::string place;
  std::string text;
};

struct ScalarStudy : UniformCounts {
  std::string kernel;
  std::int64_t blocks = 0;
  std::int64_t sampled_blocks = 0;
  int registers = 0;        ///< Of each thread, as compiled.
  int freed_registers = 0;  ///< Those of them that a full scalar file would hold once for a warp.
  std::vector<SourceLine> lines;
  std::vector<ScalarAdvice> advice;
  std::vector<Simulation> simulations;  ///< One for each architecture.
  std::vector<std::string> notes;
};

/// Shares and advice are for warps of 32. A kernel that needs such warps is simulated with them whatever is
/// asked, and a note says so. Throws an InputError if the kernel cannot be compiled, launched or interpreted.
ScalarStudy study_scalar(const KernelLaunch& launch, const std::vector<Architecture>& architectures = {});

}  // namespace warpfit
