// Skips trips of long loops. Registers that moved by the same amount in two trips running are taken to go on
// doing so. That tells when the loop's test will fail, and what they hold after any number of trips.
#pragma once

#include <cstdint>
#include <vector>

#include "kernel/ptx/interpreter.hpp"

namespace warpfit::ptx {

/// What one warp has seen of one loop since it entered it.
struct Trips {
  int seen = 0;    ///< Since the last try to skip.
  int window = 0;  ///< Trips until the second half of a skip.
  double weight = 1;
  std::int64_t owed = 0;               ///< The trips of both halves.
  std::vector<std::uint64_t> values;   ///< A row for each counter, at the last trip.
  std::vector<std::uint64_t> strides;  ///< How far each moved in that trip.
};

class Skipper {
 public:
  Skipper(const Program& program, const Flow& flow, const RunOptions& options);

  /// Call as the lanes of `mask` start a trip. Returns whether it skipped any.
  bool start_trip(int loop, bool is_first, Mask mask, std::uint64_t* registers, Trips& trips) const;

 private:
  struct Plan {
    std::vector<std::uint32_t> counters;  ///< Integer registers that carry from trip to trip, or are tested.
    std::vector<const Instruction*> tests;  ///< The comparisons of integers that decide an exit.
    bool has_other_exits = false;
    bool has_inner_loops = false;
  };

  [[nodiscard]] Plan plan_for(const Flow& flow, int index) const;
  void record(const Plan& plan, const std::uint64_t* registers, Trips& trips, bool only_if_steady) const;
  [[nodiscard]] std::int64_t trips_left(const Plan& plan, const std::uint64_t* registers, const Trips& trips,
                                        int lane) const;
  void advance(const Plan& plan, Mask mask, std::uint64_t* registers, const Trips& trips,
               std::int64_t count) const;
  bool skip(const Plan& plan, Mask mask, std::uint64_t* registers, Trips& trips) const;

  const Program& program_;
  Loops mode_;
  std::size_t lanes_;
  std::vector<Plan> plans_;
};

}  // namespace warpfit::ptx
