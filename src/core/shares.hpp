// Short parallel steps that come one after another, such as products.
//
// A step waits for its slowest thread. Where other threads compete for the cores, such as those that a BLAS
// leaves spinning, that is a time slice away, and each step takes hundreds of times as long as one thread
// would. So a caller that has lost more time to its threads than they lately saved goes on alone for a while.
#pragma once

#include <omp.h>

namespace warpfit::on_cpu {

/// What a calling thread has learned of its team. Times are in seconds.
class Pace {
 public:
  [[nodiscard]] bool goes_alone(double now) const { return now < alone_until_; }

  /// A step that ended `now` took `taken`, where one thread would have taken `alone`.
  void note(double now, double taken, double alone);

  static Pace& of_this_thread();

 private:
  static constexpr double most_credit =
      10e-3;  ///< Forgives the start of the threads, and a rare interruption.

  double credit_ = most_credit;
  double alone_until_ = 0;
};

/// Calls `f(share, shares)` for even shares of a step, on at most `threads` threads.
template <class F>
void in_shares(int threads, F f) {
  if (threads == 1 || omp_get_max_threads() == 1) return f(0, 1);
  Pace& pace = Pace::of_this_thread();
  const double start = omp_get_wtime();
  if (pace.goes_alone(start)) return f(0, 1);
  double alone = 0;
#pragma omp parallel num_threads(threads < omp_get_max_threads() ? threads : omp_get_max_threads())
  {
    const int share = omp_get_thread_num();
    const double own_start = share == 0 ? omp_get_wtime() : 0;
    f(share, omp_get_num_threads());
    if (share == 0) alone = (omp_get_wtime() - own_start) * omp_get_num_threads();
  }
  const double now = omp_get_wtime();
  pace.note(now, now - start, alone);
}

}  // namespace warpfit::on_cpu
