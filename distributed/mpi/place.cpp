#include "mpi/place.hpp"

#include <omp.h>
#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <climits>
#include <cstdlib>
#include <cstring>
#include <future>

#include "core/gpu.hpp"
#include "core/host_memory.hpp"
#include "core/quota.hpp"

#ifdef WARPFIT_HAS_CUDA
#include <cuda_runtime_api.h>
#endif

namespace warpfit::distributed {
namespace {

using Name = std::array<char, HOST_NAME_MAX + 1>;

struct Seat {
  Name host{};
  cpu_set_t cores{};
  Name card{};  ///< Its address on the bus, which does not depend on which cards a rank sees.

  [[nodiscard]] bool shares_cores(const Seat& other) const {
    cpu_set_t both;
    CPU_AND(&both, &cores, &other.cores);
    return host == other.host && CPU_COUNT(&both) > 0;
  }
};

bool has_threads_set() { return std::getenv("OMP_NUM_THREADS") != nullptr; }

/// The cores that the system allows, whatever this thread is bound to.
int allowed_cores() {
  const auto widen = [] {
    cpu_set_t cores;
    std::memset(&cores, 0xff, sizeof cores);
    const bool known =
        sched_setaffinity(0, sizeof cores, &cores) == 0 && sched_getaffinity(0, sizeof cores, &cores) == 0;
    return known ? CPU_COUNT(&cores) : omp_get_num_procs();
  };
  return std::async(std::launch::async, widen).get();
}

/// The ranks of a machine take its cards in turn.
Name take_card([[maybe_unused]] std::int64_t turn) {
  Name card{};
#ifdef WARPFIT_HAS_CUDA
  if (int cards = 0; cudaGetDeviceCount(&cards) == cudaSuccess && cards > 0) {
    const auto device = static_cast<int>(turn % cards);
    gpu::set_device(device);
    gpu::check(cudaDeviceGetPCIBusId(card.data(), card.size(), device));
  }
#endif
  resolve(Backend::cuda);
  return card;
}

}  // namespace

std::size_t take_place(Ranks& ranks, Backend backend) {
  Seat own;
  gethostname(own.host.data(), own.host.size() - 1);
  sched_getaffinity(0, sizeof own.cores, &own.cores);
  const std::vector<Seat> seats = ranks.exchange(own);
  if (!has_threads_set()) {
    const auto sharing =
        std::ranges::count_if(seats, [&](const Seat& seat) { return seat.shares_cores(own); });
    omp_set_num_threads(std::max<int>(1, omp_get_max_threads() / std::max<int>(1, sharing)));
  }
  if (backend == Backend::cpu)
    return host_memory_bytes() / 2 / std::ranges::count(seats, own.host, &Seat::host);

  own.card = take_card(std::ranges::count(std::span(seats).first(ranks.rank()), own.host, &Seat::host));
  // No rank allocates before all have looked.
  const std::size_t free_bytes = gpu::free_bytes();
  const auto is_same_card = [&](const Seat& seat) { return seat.host == own.host && seat.card == own.card; };
  return free_bytes / 2 / std::ranges::count_if(ranks.exchange(own), is_same_card);
}

UnboundThreads::UnboundThreads() : bound_(omp_get_max_threads()) {
  if (has_threads_set()) return;
  omp_set_num_threads(allowed_cores());
  on_cpu::keep_threads_within_quota();
}

UnboundThreads::~UnboundThreads() { omp_set_num_threads(bound_); }

}  // namespace warpfit::distributed
