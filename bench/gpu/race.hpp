// Times several ways of doing the same products. A time counts only after the result has been checked.
#pragma once

#include <array>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "common/timing.hpp"
#include "gpu/operands.hpp"

namespace warpfit::bench {

/// How products are called.
struct Pattern {
  const char* name;
  bool graph;    ///< Replayed from a captured graph, free of the host's launch cost.
  bool between;  ///< A plain vector kernel follows each product, and is part of its time.
};

inline constexpr Pattern in_stream{"stream", false, false};
inline constexpr Pattern from_graph{"graph", true, false};
inline constexpr Pattern between_in_stream{"between-stream", false, true};
inline constexpr Pattern between_from_graph{"between-graph", true, true};
inline constexpr std::array all_patterns{in_stream, from_graph, between_in_stream, between_from_graph};

/// One product on fixed vectors. `queue` owns whatever it needs.
struct Step {
  std::function<void()> queue;
  const DeviceVectors* vectors;
};

struct Contender {
  std::string name;
  std::vector<Step> steps;           ///< Run in turn, over and over. Empty if it cannot run.
  std::string skipped;               ///< Why it does not apply to this input.
  std::string error;                 ///< The last thing that went wrong.
  std::map<std::string, double> us;  ///< The median time of one step, by the pattern's name.
};

struct Effort {
  int batches = 7;
  int most_repeats = 200;  ///< In a batch: enough to hide the 10 us that it takes to start and to stop one.
  double batch_us = 3000;  ///< A slow contender gets fewer repeats.
};

/// Fills in each contender's `us` or `error`. They take turns batch by batch, since launch cost drifts.
void race(const Gpu& gpu, std::vector<Contender>& contenders, const std::vector<Pattern>& patterns,
          const Effort& effort = {});

/// The device's time for what `queue` puts on the stream, replayed from a graph.
double replayed_us(const Gpu& gpu, const std::function<void()>& queue);

/// The host's time from an idle stream, through `work`, until the stream is idle again.
double wall_us(const Gpu& gpu, const std::function<void()>& work);

}  // namespace warpfit::bench
