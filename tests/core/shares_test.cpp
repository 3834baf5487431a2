#include "core/shares.hpp"

#include <gtest/gtest.h>

namespace warpfit::on_cpu {
namespace {

constexpr double time_slice = 4e-3;
constexpr double step = 100e-6;

TEST(Pace, RareStallsAndUnevenSharesKeepTheThreads) {
  Pace pace;
  for (int second = 0; second < 20; ++second) {
    pace.note(second, time_slice, step);
    EXPECT_FALSE(pace.goes_alone(second));
    for (int i = 0; i < 100; ++i) pace.note(second, step / 4, step);
    for (int i = 0; i < 1000; ++i) pace.note(second, step, 0);
    EXPECT_FALSE(pace.goes_alone(second));
  }
}

TEST(Pace, ABusyMachineCostsLittleMoreThanOneThread) {
  constexpr int steps = 10'000;
  Pace pace;
  double now = 0;
  int tries = 0;
  for (int i = 0; i < steps; ++i) {
    const bool alone = pace.goes_alone(now);
    now += alone ? step : time_slice;
    if (!alone) pace.note(now, time_slice, step);
    tries += alone ? 0 : 1;
  }
  EXPECT_LT(now, 1.2 * steps * step);
  EXPECT_GT(tries, 10);
}

}  // namespace
}  // namespace warpfit::on_cpu
