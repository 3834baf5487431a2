// Lets a front end follow and stop work that takes no callback, such as planning.
#pragma once

#include <chrono>
#include <cstdint>
#include <functional>

namespace warpfit {

/// How far the work has come: `done` of `total` of `what`, as in "pivots". What is not known is 0.
struct Stage {
  const char* what;
  std::int64_t done = 0;
  std::int64_t total = 0;
};

/// While it lives, checkpoints on its thread call `listener`, at most once an `interval`. The listener stops
/// the work by throwing. Results are then incomplete, and the plan is good only to be dropped.
class Interruption {
 public:
  static constexpr std::chrono::milliseconds interval{50};

  explicit Interruption(std::function<void(const Stage&)> listener);
  Interruption(const Interruption&) = delete;
  Interruption& operator=(const Interruption&) = delete;
  ~Interruption();

 private:
  friend void checkpoint(const char* what, std::int64_t done, std::int64_t total);

  std::function<void(const Stage&)> listener_;
  std::chrono::steady_clock::time_point due_;
  Interruption* outer_;
};

/// It may throw. It does nothing within an OpenMP region, which no exception may leave.
void checkpoint(const char* what, std::int64_t done = 0, std::int64_t total = 0);

}  // namespace warpfit
