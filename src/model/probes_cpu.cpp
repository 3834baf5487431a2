// The CPU's probes. A rate of one thread is taken while all of them work, because they may share a core.
#include <omp.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <cmath>
#include <ctime>
#include <numeric>

#include "core/arithmetic.hpp"
#include "core/host_memory.hpp"
#include "model/probes.hpp"

namespace warpfit {
namespace {

using Word = std::uint64_t;

constexpr std::size_t line_words = 8;
constexpr double own_cache_bytes = 512 << 10;  // Past a core's first cache, and within its second.
constexpr int gathers_per_count = 1024;

/// Keeps the work that led to a value, and makes the compiler read memory again.
template <class T>
void keep(T value) {
  asm volatile("" : : "g"(value) : "memory");
}

Word next_random(Word state) { return state * 6364136223846793005U + 1442695040888963407U; }

/// `size` is under 2^32.
Word below(Word state, Word size) { return (state >> 32) * size >> 32; }

void read_in_order(const Word* words, std::size_t size) {
  std::array<Word, line_words> seen{};
  for (std::size_t line = 0; line + line_words <= size; line += line_words) {
    for (std::size_t i = 0; i < line_words; ++i) seen[i] |= words[line + i];
  }
  keep(std::accumulate(seen.begin(), seen.end(), Word{0}));
}

/// `size` is a power of two. The steps are too long for a prefetcher to follow.
void gather(const Word* words, std::size_t size, Word state) {
  const int shift = std::countl_zero(size) + 1;
  Word seen = 0;
#pragma GCC unroll 4
  for (int i = 0; i < gathers_per_count; ++i) seen |= words[(state += 0x9e3779b97f4a7c15) >> shift];
  keep(seen);
}

/// The loop of a sparse product. Its rows are of uneven length, so it mispredicts as irregular work does.
class ShortRows {
 public:
  ShortRows() {
    Word state = 0;
    for (int row = 0; row < rows; ++row)
      ends_.push_back(ends_.back() + 1 + below(state = next_random(state), 47));
    while (columns_.size() < ends_.back()) columns_.push_back(below(state = next_random(state), x_.size()));
  }

  [[nodiscard]] double instructions() const { return 4.0 * ends_.back() + 12.0 * rows; }

  void multiply() const {
    for (int row = 0; row < rows; ++row) {
      Word sum = 0;
      for (std::uint32_t i = ends_[row]; i < ends_[row + 1]; ++i) {
        sum += x_[columns_[i]] ^ i;
        asm("" : "+r"(sum));  // No compiler may vectorize it.
      }
      keep(sum);
    }
  }

 private:
  static constexpr int rows = 1 << 15;  // More than a branch predictor learns.
  std::vector<std::uint32_t> ends_{0};
  std::vector<std::uint8_t> columns_;
  std::vector<Word> x_ = std::vector<Word>(256, 1);
};

/// Each count calls `step(thread)` on every thread, and none waits for another until the end.
template <class Step>
Repeated on_each(int threads, Step step) {
  return [=](std::int64_t count) {
#pragma omp parallel num_threads(threads)
    for (std::int64_t i = 0; i < count; ++i) step(omp_get_thread_num());
  };
}

Repeated starting(int threads) {
  return [=](std::int64_t count) {
    for (std::int64_t i = 0; i < count; ++i) {
#pragma omp parallel num_threads(threads)
      keep(0);
    }
  };
}

/// OpenMP may give fewer than it offers, as it does inside another team.
int threads_given() {
  int threads = 1;
#pragma omp parallel
#pragma omp single
  threads = omp_get_num_threads();
  return threads;
}

/// A team waits for its slowest thread, so other work would make its figures wrong a hundred times over.
void require_idle_cores(int threads) {
  constexpr double spin_us = 200e3;
  if (threads == 1) return;
  const std::clock_t before = std::clock();
  const double wall_us = elapsed_us([&] {
    const double end = omp_get_wtime() + spin_us / 1e6;
#pragma omp parallel num_threads(threads)
    while (omp_get_wtime() < end) keep(0);
  });
  const double share = 1e6 * static_cast<double>(std::clock() - before) / CLOCKS_PER_SEC / wall_us / threads;
  require_idle("CPU", share, ", or lower OMP_NUM_THREADS");
}

/// One thread that shares its core is enough: the team then waits a time slice at every barrier.
bool team_stalls(int threads) {
  constexpr int starts = 8;
  constexpr double stalled_us = 700;
  if (threads == 1) return false;
  const Repeated start = starting(threads);
  start(1);
  return elapsed_us([&] { start(starts); }) > starts * stalled_us;
}

class CpuProbes {
 public:
  CpuProbes() {
    require_idle_cores(threads_);
    const std::size_t share = size_ / threads_;
#pragma omp parallel for schedule(static, 1) num_threads(threads_)
    for (int thread = 0; thread <= threads_; ++thread) {
      std::fill(words_ + thread * share, words_ + std::min(size_, (thread + 1) * share), 0);
    }
  }

  ProfileRecord run() {
    measure_memory();
    measure_cache();
    measure_threads();
    const ShortRows matrix;
    profile_.instructions_per_us =
        matrix.instructions() /
        prober_.us("instructions_per_us", on_each(threads_, [&](int) { matrix.multiply(); }));
    const auto bytes = static_cast<double>(array_.bytes());
    const double alone = bytes / prober_.us("thread_bytes_per_us", reading(bytes, 1));
    return {.profile = profile_, .thread_bytes_per_us = alone, .unsteady = prober_.unsteady()};
  }

 private:
  /// Each thread reads its share from the start of the part that it touched first.
  [[nodiscard]] Repeated reading(double bytes, int threads) const {
    const auto share = static_cast<std::size_t>(bytes / sizeof(Word) / threads);
    return on_each(threads,
                   [=, this](int thread) { read_in_order(words_ + size_ / threads * thread, share); });
  }

  double gathers_per_us(const std::string& figure, double bytes) {
    const auto size = static_cast<std::size_t>(bytes / sizeof(Word));
    return gathers_per_count / prober_.us(figure, on_each(threads_, [=, this](int thread) {
                                            thread_local Word state = hash_bits(thread + 1, 32);
                                            gather(words_, size, state = next_random(state));
                                          }));
  }

  void measure_memory() {
    const auto bytes = static_cast<double>(array_.bytes());
    profile_.memory_bytes_per_us = bytes / prober_.us("memory_bytes_per_us", reading(bytes, threads_));
    profile_.memory_gathers_per_us = threads_ * gathers_per_us("memory_gathers_per_us", bytes);
    Word state = 1;
    profile_.memory_latency_us = prober_.us("memory_latency_us", [&](std::int64_t count) {
      for (std::int64_t i = 0; i < count; ++i) state = next_random(state + words_[below(state, size_)]);
    });
  }

  void measure_cache() {
    const double bytes = std::min<double>(own_cache_bytes * threads_, array_.bytes());
    const double rate = bytes / prober_.us("cache_bytes_per_us", reading(bytes, threads_));
    profile_.cache_bytes_per_us = rate / threads_;
    profile_.cache_gathers_per_us = gathers_per_us("cache_gathers_per_us", own_cache_bytes);
    profile_.cache_latency_us = foreign_line_us();
    // The model knows one cache, so a later one counts only if it is nearly as fast as a core's own.
    profile_.cache_bytes =
        size_at_rate(std::lerp(profile_.memory_bytes_per_us, rate, 0.6), bytes, array_.bytes() / 2.0, 1.3,
                     [this](double size) { return size / prober_.quick_us(reading(size, threads_)); });
  }

  /// A dependent load of a line that another thread wrote last. The threads pass sets of lines round, and
  /// each walks its set in an order that no prefetcher follows.
  double foreign_line_us() {
    constexpr Word lines = 1024;
    constexpr Word stride = 4 * line_words;
    const Repeated exchange = [this](std::int64_t count) {
#pragma omp parallel num_threads(threads_)
      for (std::int64_t i = 0; i < count; ++i) {
        Word* theirs = words_ + (omp_get_thread_num() + i + 1) % threads_ * lines * stride % size_;
        for (Word step = 0, line = 0; step < lines; ++step) {
          line = (line * 421 + 17 + std::atomic_ref(theirs[line * stride]).exchange(0)) % lines;
        }
#pragma omp barrier
      }
    };
    return prober_.us("cache_latency_us", exchange) / lines;
  }

  void measure_threads() {
    profile_.host_wait_us = prober_.us("host_wait_us", starting(threads_));
    profile_.grid_barrier_us = prober_.us("grid_barrier_us", on_each(threads_, [](int) {
#pragma omp barrier
                                          }));
    profile_.wake_us = prober_.us("wake_us", starting(std::min(2, threads_)));
    profile_.launch_us = prober_.us("launch_us", starting(1));
    std::atomic<Word> next = 0;
    profile_.blocks_per_us = 1 / prober_.us("blocks_per_us", on_each(1, [&](int) { keep(next++); }));
  }

  int threads_ = threads_given();
  Profile profile_{.device = cpu_name(), .backend = Backend::cpu, .multiprocessors = threads_};
  Prober prober_{[this] { return team_stalls(threads_); }};
  Buffer array_{probe_bytes(static_cast<double>(host_memory_bytes()) / 2), Memory::host};
  Word* words_ = array_.as<Word>().data;
  std::size_t size_ = array_.bytes() / sizeof(Word);
};

}  // namespace

ProfileRecord probe_cpu() { return CpuProbes().run(); }

}  // namespace warpfit
