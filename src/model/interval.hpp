// The cost model: it turns a description of one launch into an interval of time.
#pragma once

#include "model/profile.hpp"
#include "warpfit/explanation.hpp"

namespace warpfit {

/// Totals are over one round.
struct Work {
  double rounds = 1;  ///< Of one run, all alike.
  Barrier barrier = Barrier::launch;
  bool open_ended = false;  ///< Only the device knows which round is the last.

  double blocks = 1;
  int warps_per_block = 1;
  int registers = 32;  ///< Of each thread.

  double bytes = 0;           ///< All that it touches, counted once.
  double gathers = 0;         ///< Scattered sectors that miss a multiprocessor's own cache.
  double gathered_bytes = 0;  ///< The span that those fall in.
  double instructions = 0;    ///< Of whole warps.

  double chain = 0;          ///< Loads that wait for each other, in an average warp.
  double longest_chain = 0;  ///< The same in the slowest warp.
};

/// The low end has blocks spread evenly and all resources overlapping perfectly. The high end has whole
/// blocks on the busiest multiprocessor, and resources that partly take turns.
Prediction predict(const Profile& profile, const Work& work);

/// The time to stream `bytes` through memory in `steps` launches that the host waits for.
double streaming_us(const Profile& profile, double bytes, int steps);

}  // namespace warpfit
