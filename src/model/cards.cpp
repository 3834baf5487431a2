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

/// What each reports of itself, as NVIDIA's deviceQuery prints it. The first two were measured.
const auto& cards() {
  static const std::array all{
      Card{"h100", {"NVIDIA H100 80GB HBM3", 9, 132, 64, 227 << 10, 1.98, 50 * mib, 3.352e6, 85.0e9, 32}},
      Card{"h200", {"NVIDIA H200", 9, 132, 64, 227 << 10, 1.98, 60 * mib, 4.814e6, 150.1e9, 32}},
      Card{"h100-pcie", {"NVIDIA H100 PCIe", 9, 114, 64, 227 << 10, 1.755, 50 * mib, 2.039e6, 85.0e9, 32}},
      Card{"a100", {"NVIDIA A100-SXM4-80GB", 8, 108, 64, 163 << 10, 1.41, 40 * mib, 2.039e6, 85.0e9, 32}},
      Card{"a100-40gb",
           {"NVIDIA A100-SXM4-40GB", 8, 108, 64, 163 << 10, 1.41, 40 * mib, 1.555e6, 42.4e9, 32}},
      Card{"l40s", {"NVIDIA L40S", 8, 142, 48, 99 << 10, 2.52, 96 * mib, 0.864e6, 47.6e9, 24}},
      Card{"rtx4090",
           {"NVIDIA GeForce RTX 4090", 8, 128, 48, 99 << 10, 2.52, 72 * mib, 1.008e6, 25.3e9, 24}}};
  return all;
}

/// What `warpfit calibrate` measures on one model of card.
struct Measured {
  double Profile::* figure;
  std::array<double, 2> values;  ///< On the first cards above.
};

constexpr std::array measured{Measured{&Profile::cache_bytes, {36.2e6, 44.5e6}},
                              Measured{&Profile::memory_bytes_per_us, {3.186e6, 4.448e6}},
                              Measured{&Profile::memory_gathers_per_us, {32.58e3, 43.25e3}},
                              Measured{&Profile::cache_bytes_per_us, {57.85e3, 55.79e3}},
                              Measured{&Profile::cache_gathers_per_us, {1034, 1181}},
                              Measured{&Profile::instructions_per_us, {4921, 4907}},
                              Measured{&Profile::blocks_per_us, {12.53, 12.50}},
                              Measured{&Profile::link_bytes_per_us, {55.2e3, 39.4e3}},
                              Measured{&Profile::cache_latency_us, {0.1602, 0.1592}},
                              Measured{&Profile::memory_latency_us, {0.3672, 0.3671}},
                              Measured{&Profile::launch_us, {0.6006, 0.4777}},
                              Measured{&Profile::host_wait_us, {8.298, 9.693}},
                              Measured{&Profile::grid_barrier_us, {1.132, 1.003}},
                              Measured{&Profile::cluster_barrier_us, {0.6955, 0.3484}},
                              Measured{&Profile::block_barrier_us, {0.07653, 0.07664}}};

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
  const auto is_model = [&](std::size_t index) {
    const gpu::Attributes& model = cards().at(index).attributes;
    return card.name == model.name && card.multiprocessors == model.multiprocessors;
  };
  const std::size_t nearest = is_model(1) ? 1 : 0;
  Profile profile{.source = "shipped: measured on this model of card", .backend = Backend::cuda};
  for (const auto& [figure, values] : measured) profile.*figure = values.at(nearest);
  if (!is_model(nearest)) scale(profile, cards().front().attributes, card);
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
