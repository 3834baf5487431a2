#include "core/interruption.hpp"

#include <omp.h>

#include <utility>

namespace warpfit {
namespace {

using Clock = std::chrono::steady_clock;

thread_local Interruption* innermost = nullptr;

}  // namespace

Interruption::Interruption(std::function<void(const Stage&)> listener)
    : listener_(std::move(listener)), due_(Clock::now() + interval), outer_(std::exchange(innermost, this)) {}

Interruption::~Interruption() { innermost = outer_; }

void checkpoint(const char* what, std::int64_t done, std::int64_t total) {
  if (innermost == nullptr || Clock::now() < innermost->due_ || omp_get_level() > 0) return;
  innermost->listener_({what, done, total});
  innermost->due_ = Clock::now() + Interruption::interval;
}

}  // namespace warpfit
