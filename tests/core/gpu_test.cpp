// A GPU that is missing, limited or full.
#include <gmock/gmock.h>

#include <cstdlib>
#include <numeric>

#include "core/gpu_limits.hpp"
#include "warpfit/warpfit.hpp"

namespace warpfit {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

const gpu::Attributes card{
    .name = "H", .major = 9, .multiprocessors = 132, .shared_bytes_per_block = 227 << 10};

TEST(Limits, OnlyLowerWhatTheyName) {
  const gpu::Attributes smaller = gpu::limited(card, "shared_kb=99,major=12");
  EXPECT_EQ(smaller.shared_bytes_per_block, 101'376);
  EXPECT_EQ(smaller.major, 9);
  EXPECT_EQ(smaller.multiprocessors, 132);
  EXPECT_EQ(smaller.name, "H limited to shared_kb=99,major=12");
  EXPECT_EQ(gpu::limited(card, "").name, "H");
}

TEST(Limits, AWrongOneIsNamed) {
  for (const char* wrong : {"major=7", "major=", "shared_kb=99x", "multiprocessors=99999999999", "cores=8"})
    EXPECT_THAT([&] { gpu::limited(card, wrong); }, ThrowsMessage<InputError>(HasSubstr(wrong)));
}

TEST(OldDriver, IsNamedAndLeftForTheCpu) {
  if (std::getenv("WARPFIT_OLD_DRIVER") == nullptr) GTEST_SKIP() << "ctest's core.old_driver runs this";
  const std::vector<int> zero{0};
  const MatrixView matrix = coo(1, 1, zero, zero, zero);
  EXPECT_EQ(SpmvPlan<double>(matrix).backend(), Backend::cpu);
  EXPECT_THAT([&] { return SpmvPlan<double>(matrix, {.backend = Backend::cuda}); },
              ThrowsMessage<DeviceError>(HasSubstr("driver is too old: it supports CUDA 11.4")));
}

/// Takes all of the GPU's memory but about so much.
std::vector<Buffer> all_but(std::size_t bytes) {
  const Buffer spared(bytes, Memory::device);
  std::vector<Buffer> taken;
  for (std::size_t piece = std::size_t{1} << 37; piece >= 1 << 19;) {
    try {
      taken.emplace_back(piece, Memory::device);
    } catch (const LimitError&) {
      piece /= 2;
    }
  }
  return taken;
}

/// Each operation on a star, which checks its answer.
class Star {
 public:
  Star() { std::iota(leaves_.begin(), leaves_.end(), 0); }

  void multiply() const {
    std::vector<double> y(size);
    SpmvPlan<double>(coo(size, size, hub_, leaves_, ones_), {.backend = Backend::cuda}).multiply(ones_, y);
    EXPECT_EQ(y[0], size);
  }

  void solve() const {
    std::vector<double> x(size);
    CgPlan<double>(coo(size, size, leaves_, leaves_, ones_), {.backend = Backend::cuda}).solve(ones_, x);
    EXPECT_EQ(x, ones_);
  }

  void rank() const {
    std::vector<double> ranks(size);
    PageRankPlan<double>(graph(), {.backend = Backend::cuda}).rank(ranks);
    EXPECT_NEAR(ranks.back() * size, 1, 1e-9);
  }

  void search() const {
    std::vector<std::uint32_t> levels(size);
    BfsPlan(graph(), {.backend = Backend::cuda}).search(std::vector{0}, levels);
    EXPECT_EQ(levels.back(), 1);
  }

  void measure() const {
    const std::vector sources{0};
    std::vector<double> distances(size);
    ApspPlan(graph(), {.backend = Backend::cuda, .sources = sources}).distances(distances);
    EXPECT_EQ(distances.back(), 1);
  }

  void recur() const {
    constexpr std::size_t items = 1023;
    EXPECT_EQ(RecurrencePlan<double>(items, {.backend = Backend::cuda}).solve(ones_), 2 * items - 1);
  }

 private:
  static constexpr int size = 1 << 20;

  [[nodiscard]] GraphView graph() const { return edge_list(size, hub_, leaves_); }

  std::vector<int> hub_ = std::vector(size, 0);
  std::vector<int> leaves_ = hub_;
  std::vector<double> ones_ = std::vector(size, 1.0);
};

TEST(FullGpu, each_operation_on_cuda_is_right_or_says_that_memory_is_short) {
  if (!has_gpu()) GTEST_SKIP() << why_no_gpu();
  if (std::getenv("WARPFIT_FILL_GPU") == nullptr)
    GTEST_SKIP() << "set WARPFIT_FILL_GPU to let it take all memory";
  const Star star;
  const auto refusals = [&] {
    int count = 0;
    for (const auto run :
         {&Star::multiply, &Star::solve, &Star::rank, &Star::search, &Star::measure, &Star::recur}) {
      try {
        (star.*run)();
      } catch (const LimitError& error) {
        EXPECT_THAT(error.what(), HasSubstr("memory"));
        ++count;
      }
    }
    return count;
  };
  for (const std::size_t megabytes : {0, 4, 16, 40, 64, 100, 160}) {
    const std::vector<Buffer> taken = all_but(megabytes << 20);
    EXPECT_GE(refusals(), megabytes == 0 ? 6 : 0);
  }
  EXPECT_EQ(refusals(), 0);
}

}  // namespace
}  // namespace warpfit
