// The GPU's probes. Each kernel repeats its step `count` times, so that its launch counts for nothing.
#include <array>
#include <bit>
#include <cmath>
#include <cuda/ptx>
#include <memory>

#include "model/cards.hpp"
#include "model/probes.hpp"
#include "primitives/rounds.cuh"

namespace warpfit {
namespace {

using on_gpu::this_thread;

/// The array holds zeros, which the compiler cannot know.
struct Probe {
  std::uint32_t* words;
  std::uint32_t size;  ///< In the kernel's own elements.
  std::uint32_t count;
  std::uint32_t seed;  ///< New for each launch, so that none finds what the last left in the cache.
};

__device__ std::uint32_t next_random(std::uint32_t state) { return state * 1664525U + 1013904223U; }

__device__ std::uint32_t first_random(const Probe& probe) {
  return hash_bits(std::uint64_t{probe.seed} << 40 | this_thread(), 32);
}

/// Keeps the work that led to `zero`.
__device__ void keep(const Probe& probe, std::uint32_t zero) {
  if (zero != 0) probe.words[0] = 0;
}

__global__ void read_in_order(Probe probe) {
  const auto* vectors = reinterpret_cast<const uint4*>(probe.words);
  std::uint32_t seen = 0;
  for (std::uint32_t pass = 0; pass < probe.count; ++pass) {
#pragma unroll 4
    for (std::uint32_t i = this_thread(); i < probe.size; i += gridDim.x * blockDim.x) {
      const uint4 vector = __ldcg(vectors + i);
      seen += vector.x | vector.y | vector.z | vector.w;
    }
  }
  keep(probe, seen);
}

constexpr int gathers_per_count = 8;

__global__ void gather(Probe probe) {
  const auto* pairs = reinterpret_cast<const uint2*>(probe.words);
  std::uint32_t state = first_random(probe);
  std::uint32_t seen = 0;
  for (std::uint32_t i = 0; i < probe.count; ++i) {
#pragma unroll
    for (int each = 0; each < gathers_per_count; ++each) {
      state = next_random(state);
      const uint2 pair = pairs[__umulhi(state, probe.size)];
      seen += pair.x | pair.y;
    }
  }
  keep(probe, seen);
}

__global__ void chase(Probe probe) {
  std::uint32_t state = first_random(probe);
  std::uint32_t loaded = 0;
  for (std::uint32_t i = 0; i < probe.count; ++i) {
    state = next_random(state);
    loaded = __ldcg(probe.words + __umulhi(state, probe.size) + loaded);
  }
  keep(probe, loaded);
}

constexpr int steps_per_count = 128;
constexpr int instructions_per_step = 5;

/// Irregular work is mostly index arithmetic: four integer instructions to each multiply-add.
__global__ void compute(Probe probe) {
  std::uint32_t a = threadIdx.x;
  std::uint32_t b = probe.seed;
  auto real = static_cast<float>(a);
  for (std::uint32_t i = 0; i < probe.count; ++i) {
#pragma unroll
    for (int step = 0; step < steps_per_count; ++step) {
      a = __funnelshift_l(a, b, 5) ^ b;
      b = __funnelshift_l(b, a, 9) ^ a;
      real = fmaf(real, real, 0.25F);
    }
  }
  keep(probe, a == b && real == 0);
}

template <Barrier barrier>
__global__ void wait_for_team(Probe probe) {
  std::uint32_t votes = 0;
  for (std::uint32_t i = 0; i < probe.count; ++i) {
    if constexpr (barrier == Barrier::block) {
      votes += __syncthreads_or(votes + threadIdx.x == probe.size);  // A round ends with a shared decision.
    } else {
      if (threadIdx.x == 0)
        probe.words[warp_size * blockIdx.x] = 0;  // A barrier waits for what its round wrote.
      on_gpu::wait_at(barrier);
    }
  }
  keep(probe, votes);
}

/// Gives the share of `count` milliseconds in which it ran, as a percentage: other processes take turns with
/// it.
__global__ void watch_clock(Probe probe) {
  constexpr std::uint64_t longest_tick_ns = 100'000;
  const std::uint64_t start = cuda::ptx::get_sreg_globaltimer();
  std::uint64_t last = start;
  std::uint64_t own = 0;
  while (last - start < probe.count * std::uint64_t{1'000'000}) {
    const std::uint64_t now = cuda::ptx::get_sreg_globaltimer();
    if (now - last < longest_tick_ns) own += now - last;
    last = now;
  }
  probe.words[0] = 100 * own / (last - start);
}

__global__ void do_nothing(Probe) {
  on_gpu::let_next_kernel_start();
  on_gpu::await_earlier_kernels();
}

__global__ void end_at_once(Probe) {}

class GpuProbes {
 public:
  GpuProbes() {
    gpu::require_device(gpu::current_device());
    counted(watch_clock, {1, 1}, static_cast<double>(array_.bytes()))(100);
    require_idle("GPU", on_gpu::read(stream_.get(), array_.as<std::uint32_t>().data) / 100.0, "");
    gpu::queue_fill(array_.as<char>().data, 0, array_.bytes(), stream_.get());
    time_each(counted(compute, filling(256)),
              {.sample_us = 20e3, .total_us = 300e3, .samples = 15});  // Clocks rise.
  }

  ProfileRecord run() {
    measure_memory();
    measure_cache();
    measure_launches();
    measure_barriers();
    measure_link();
    profile_.instructions_per_us = steps_per_count * instructions_per_step *
                                   profile_.warps_per_multiprocessor /
                                   prober_.us("instructions_per_us", counted(compute, filling(256)));
    return {.profile = profile_, .unsteady = prober_.unsteady()};
  }

 private:
  using Function = void (*)(Probe);

  [[nodiscard]] double all_threads() const {
    return 1.0 * profile_.multiprocessors * profile_.warps_per_multiprocessor * warp_size;
  }

  /// As many blocks as the device runs at once.
  [[nodiscard]] gpu::LaunchShape filling(int threads) const {
    return {profile_.multiprocessors * (profile_.warps_per_multiprocessor * warp_size / threads), threads};
  }

  /// Each launch takes another part of the array, because its pages are not all equally quick to reach.
  [[nodiscard]] std::function<void(std::int64_t)> queued(Function function, gpu::LaunchShape shape,
                                                         double bytes = 1, std::size_t element_bytes = 1) {
    const std::size_t part_bytes =
        std::max(std::bit_ceil(static_cast<std::size_t>(bytes)), std::size_t{2} << 20);
    return [=, this,
            kernel = gpu::Kernel(reinterpret_cast<const void*>(function), shape)](std::int64_t count) {
      const std::size_t first = ++seed_ * part_bytes % array_.bytes() / sizeof(std::uint32_t);
      Probe probe{array_.as<std::uint32_t>().data + first, static_cast<std::uint32_t>(bytes / element_bytes),
                  static_cast<std::uint32_t>(count), seed_};
      std::array<void*, 1> arguments{&probe};
      kernel.launch(arguments.data(), stream_.get());
    };
  }

  [[nodiscard]] Repeated counted(Function function, gpu::LaunchShape shape, double bytes = 1,
                                 std::size_t element_bytes = 1) {
    return [this, queue = queued(function, shape, bytes, element_bytes)](std::int64_t count) {
      queue(count);
      gpu::wait(stream_.get());
    };
  }

  [[nodiscard]] Repeated reading(double bytes) {
    return counted(read_in_order, filling(512), bytes, sizeof(uint4));
  }

  [[nodiscard]] Repeated gathering(double bytes) {
    return counted(gather, filling(256), bytes, sizeof(uint2));
  }

  /// One thread on each multiprocessor, because they are not all equally far from a cache.
  double latency_us(const std::string& figure, double bytes) {
    return prober_.us(figure, counted(chase, {profile_.multiprocessors, 1}, bytes, sizeof(std::uint32_t)));
  }

  void measure_memory() {
    const auto bytes = static_cast<double>(array_.bytes());
    profile_.memory_bytes_per_us = bytes / prober_.us("memory_bytes_per_us", reading(bytes));
    profile_.memory_gathers_per_us =
        gathers_per_count * all_threads() / prober_.us("memory_gathers_per_us", gathering(bytes));
    profile_.memory_latency_us = latency_us("memory_latency_us", bytes);
  }

  /// A cache in two halves keeps a copy in each of what all multiprocessors gather, and one of what each
  /// reads for itself. The model knows one size, and gets the geometric mean of the two.
  void measure_cache() {
    const double whole = gpu::attributes().l2_bytes;
    const double sweep_bytes = all_threads() * sizeof(uint4);
    const double bytes = std::max(1.0, std::floor(whole / 3 / sweep_bytes)) * sweep_bytes;
    const double read_us = prober_.us("cache_bytes_per_us", reading(bytes));
    const double gather_us = prober_.us("cache_gathers_per_us", gathering(bytes));
    profile_.cache_bytes_per_us = bytes / read_us / profile_.multiprocessors;
    profile_.cache_gathers_per_us = gathers_per_count * all_threads() / gather_us / profile_.multiprocessors;
    profile_.cache_latency_us = latency_us("cache_latency_us", 256 << 10);

    const auto size_that_holds = [&](double rate, const std::function<double(double)>& rate_at) {
      return size_at_rate(0.9 * rate, bytes, std::min<double>(2 * whole, array_.bytes()), 1.06, rate_at);
    };
    profile_.cache_bytes = std::sqrt(
        size_that_holds(bytes / read_us,
                        [&](double size) { return size / prober_.quick_us(reading(size)); }) *
        size_that_holds(1 / gather_us, [&](double size) { return 1 / prober_.quick_us(gathering(size)); }));
  }

  void measure_launches() {
    constexpr int launches = 500;
    constexpr int blocks = 4096;
    const auto empty = queued(do_nothing, {profile_.multiprocessors, 256});
    profile_.launch_us =
        prober_.us("launch_us", replayed(stream_.get(), launches, [&] { empty(0); })) / launches;
    profile_.host_wait_us = prober_.us("host_wait_us", [&](std::int64_t count) {
      for (std::int64_t i = 0; i < count; ++i) {
        empty(0);
        gpu::wait(stream_.get());
      }
    });
    const auto many = queued(end_at_once, {blocks * profile_.multiprocessors, 128});
    profile_.blocks_per_us =
        blocks / prober_.us("blocks_per_us", replayed(stream_.get(), 1, [&] { many(0); }));
  }

  void measure_barriers() {
    profile_.block_barrier_us =
        prober_.us("block_barrier_us", counted(wait_for_team<Barrier::block>, {1, 1024}, 1 << 20, 1));
    profile_.grid_barrier_us = prober_.us(
        "grid_barrier_us", counted(wait_for_team<Barrier::grid>,
                                   {.blocks = profile_.multiprocessors, .threads = 512, .resident = true}));
    const Function function = wait_for_team<Barrier::cluster>;
    const int blocks = profile_.cluster_blocks;
    if (blocks == 1 || !gpu::has_hopper_code(reinterpret_cast<const void*>(function))) return;
    profile_.cluster_barrier_us = prober_.us(
        "cluster_barrier_us", counted(function, {.blocks = blocks, .threads = 512, .cluster = blocks}));
  }

  void measure_link() {
    constexpr std::size_t bytes = 64 << 20;
    const std::unique_ptr<void, void (*)(void*)> pinned(gpu::allocate_pinned(bytes), gpu::release_pinned);
    profile_.link_bytes_per_us = bytes / prober_.us("link_bytes_per_us", [&](std::int64_t count) {
      for (std::int64_t i = 0; i < count; ++i)
        gpu::queue_copy(pinned.get(), array_.as<char>().data, bytes, stream_.get());
      gpu::wait(stream_.get());
    });
  }

  Profile profile_ = shipped_profile(gpu::attributes());
  Prober prober_;
  Buffer array_{probe_bytes(static_cast<double>(gpu::free_bytes())), Memory::device};
  OwnStream stream_ = own_stream();
  std::uint32_t seed_ = 0;
};

}  // namespace

ProfileRecord probe_gpu() { return GpuProbes().run(); }

}  // namespace warpfit
