#include "core/gpu.hpp"
#include "model/profile.hpp"

namespace warpfit {
namespace {

/// Measured on an H100 80GB HBM3, and scaled to the card by its clock, cache and memory bus.
Profile profile_of(const gpu::Attributes& card) {
  const bool measured = card.name.find("H100 80GB HBM3") != std::string::npos;
  const double clock = card.clock_ghz / 1.98;
  const double bus = card.peak_bytes_per_us / 3.352e6;
  return {
      .device = card.name,
      .source = measured ? "measured on this model of card" : "scaled from an H100 by the card's attributes",
      .backend = Backend::cuda,
      .multiprocessors = card.multiprocessors,
      .warps_per_multiprocessor = card.warps_per_multiprocessor,
      .shared_bytes_per_block = card.shared_bytes_per_block,
      .cache_bytes = 0.65 * card.l2_bytes,
      .memory_bytes_per_us = 3.12e6 * bus,
      .memory_gathers_per_us = 33e3 * bus,
      .cache_bytes_per_us = 56e3 * clock,
      .cache_gathers_per_us = 1040 * clock,
      .instructions_per_us = 5000 * clock,
      .blocks_per_us = 6.2 * clock,
      .cache_latency_us = 0.15 / clock,
      .memory_latency_us = 0.36,
      .launch_us = card.major >= 9 ? 0.7 : 1.5,
      .host_wait_us = 9,
      .grid_barrier_us = 1.1 / clock,
      .cluster_barrier_us = 0.67 / clock,
      .block_barrier_us = 0.08 / clock,
      .cluster_blocks = card.major >= 9 ? 8 : 1,
      .doubt = measured ? 1.1 : 1.5,
      .major = card.major,
      .blocks_per_multiprocessor = card.blocks_per_multiprocessor,
      .memory_bytes = card.memory_bytes};
}

}  // namespace

Profile gpu_profile() { return profile_of(gpu::attributes()); }

Profile known_gpu_profile(const std::string& name) {
  const bool is_h200 = name.find("200") != std::string::npos;
  return profile_of({.name = is_h200 ? "NVIDIA H200" : "NVIDIA H100 80GB HBM3",
                     .major = 9,
                     .multiprocessors = 132,
                     .warps_per_multiprocessor = 64,
                     .shared_bytes_per_block = 227 << 10,
                     .clock_ghz = 1.98,
                     .l2_bytes = is_h200 ? 60.0 * (1 << 20) : 50.0 * (1 << 20),
                     .peak_bytes_per_us = is_h200 ? 4.814e6 : 3.352e6,
                     .memory_bytes = is_h200 ? 150e9 : 85e9});
}

}  // namespace warpfit
