#pragma once

#include <gmock/gmock.h>

#include <random>

#include "spmv/support.hpp"

namespace warpfit::test {

using testing::HasSubstr;

/// Each way of running a loop. An input that is too large for one has to ask for another.
inline std::vector<Target> loop_targets() {
  std::vector<Target> targets = targets_of(Backend::cuda, {"", "graph csr", "graph packed", "graph padded",
                                                           "graph segmented", "resident barrier=grid"});
  targets.push_back({Backend::cpu, ""});
  return targets;
}

template <class Failure, class F>
void expect_failure(F call, const std::string& words) {
  EXPECT_THAT(call, testing::ThrowsMessage<Failure>(HasSubstr(words)));
}

}  // namespace warpfit::test
