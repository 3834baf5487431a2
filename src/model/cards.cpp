#include "model/cards.hpp"

#include <algorithm>
#include <array>
#include <cctype>

#include "model/profile_record.hpp"

namespace warpfit {
namespace {

constexpr double mib = 1 << 20;

struct Card {
  const char* short_name;
  gpu::Attributes attributes;
};

/// What each reports of itself, as NVIDIA's deviceQuery prints it. The first is the one that was measured.
const auto& cards() {
  static const std::array all{
      Card{"h100", {"NVIDIA H100 80GB HBM3", 9, 132, 64, 227 << 10, 1.98, 50 * mib, 3.352e6, 85.0e9, 32}},
      Card{"h100-pcie", {"NVIDIA H100 PCIe", 9, 114, 64, 227 << 10, 1.755, 50 * mib, 2.039e6, 85.0e9, 32}},
      Card{"h200", {"NVIDIA H200", 9, 132, 64, 227 << 10, 1.98, 60 * mib, 4.814e6, 150.1e9, 32}},
      Card{"a100", {"NVIDIA A100-SXM4-80GB", 8, 108, 64, 163 << 10, 1.41, 40 * mib, 2.039e6, 85.0e9, 32}},
      Card{"a100-40gb",
           {"NVIDIA A100-SXM4-40GB", 8, 108, 64, 163 << 10, 1.41, 40 * mib, 1.555e6, 42.4e9, 32}},
      Card{"l40s", {"NVIDIA L40S", 8, 142, 48, 99 << 10, 2.52, 96 * mib, 0.864e6, 47.6e9, 24}},
      Card{"rtx4090",
           {"NVIDIA GeForce RTX 4090", 8, 128, 48, 99 << 10, 2.52, 72 * mib, 1.008e6, 25.3e9, 24}}};
  return all;
}

/// What `warpfit calibrate` measures on the first card.
Profile measured_figures() {
  return {.source = "shipped: measured on this model of card",
          .backend = Backend::cuda,
          .cache_bytes = 0.65 * 50 * mib,
          .memory_bytes_per_us = 3.12e6,
          .memory_gathers_per_us = 33e3,
          .cache_bytes_per_us = 56e3,
          .cache_gathers_per_us = 1040,
          .instructions_per_us = 5000,
          .blocks_per_us = 6.2,
          .cache_latency_us = 0.15,
          .memory_latency_us = 0.36,
          .launch_us = 0.7,
          .host_wait_us = 9,
          .grid_barrier_us = 1.1,
          .cluster_barrier_us = 0.67,
          .block_barrier_us = 0.08,
          .link_bytes_per_us = 50e3};
}

void scale(Profile& profile, const gpu::Attributes& from, const gpu::Attributes& to) {
  const double clock = to.clock_ghz / from.clock_ghz;
  const double bus = to.peak_bytes_per_us / from.peak_bytes_per_us;
  profile.source = "not measured: scaled from an H100 by the card's attributes";
  profile.doubt = derived_doubt;
  profile.cache_bytes *= to.l2_bytes / from.l2_bytes;
  for (double* rate : {&profile.memory_bytes_per_us, &profile.memory_gathers_per_us}) *rate *= bus;
  for (double* rate : {&profile.cache_bytes_per_us, &profile.cache_gathers_per_us,
                       &profile.instructions_per_us, &profile.blocks_per_us})
    *rate *= clock;
  for (double* us : {&profile.cache_latency_us, &profile.grid_barrier_us, &profile.cluster_barrier_us,
                     &profile.block_barrier_us})
    *us /= clock;
  if (to.major >= 9) return;
  profile.launch_us *= 2;          // A launch cannot start before the one ahead of it ends.
  profile.link_bytes_per_us /= 2;  // PCI Express 4.
}

bool same_letters(std::string_view a, std::string_view b) {
  return std::ranges::equal(
      a, b, [](unsigned char x, unsigned char y) { return std::tolower(x) == std::tolower(y); });
}

}  // namespace

Profile shipped_profile(const gpu::Attributes& card) {
  const gpu::Attributes& measured = cards().front().attributes;
  Profile profile = measured_figures();
  if (card.name != measured.name || card.multiprocessors != measured.multiprocessors)
    scale(profile, measured, card);
  profile.device = card.name;
  profile.major = card.major;
  profile.multiprocessors = card.multiprocessors;
  profile.warps_per_multiprocessor = card.warps_per_multiprocessor;
  profile.blocks_per_multiprocessor = card.blocks_per_multiprocessor;
  profile.shared_bytes_per_block = card.shared_bytes_per_block;
  profile.cluster_blocks = card.major >= 9 ? 8 : 1;
  profile.memory_bytes = card.memory_bytes;
  return profile;
}

std::vector<std::string> known_cards() {
  std::vector<std::string> names;
  for (const Card& card : cards()) names.emplace_back(card.short_name);
  return names;
}

std::optional<Profile> known_card(std::string_view name) {
  for (const Card& card : cards()) {
    if (same_letters(name, card.short_name) || same_letters(name, card.attributes.name))
      return shipped_profile(card.attributes);
  }
  return std::nullopt;
}

}  // namespace warpfit
