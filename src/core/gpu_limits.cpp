#include "core/gpu_limits.hpp"

#include <algorithm>
#include <array>
#include <charconv>

#include "core/words.hpp"
#include "warpfit/error.hpp"

namespace warpfit::gpu {
namespace {

struct Limit {
  std::string_view name;
  int Attributes::* attribute;
  int least;
  int unit = 1;
};

/// A cluster has up to 8 blocks, and every card gives a block 48 KB.
constexpr std::array known{Limit{"major=", &Attributes::major, 8},
                           Limit{"multiprocessors=", &Attributes::multiprocessors, 8},
                           Limit{"shared_kb=", &Attributes::shared_bytes_per_block, 48, 1024}};

void lower(Attributes& card, std::string_view setting) {
  for (const Limit& limit : known) {
    if (!setting.starts_with(limit.name)) continue;
    const std::string_view digits = setting.substr(limit.name.size());
    int number = 0;
    if (std::from_chars(digits.begin(), digits.end(), number).ptr != digits.end() || number < limit.least)
      break;
    int& own = card.*limit.attribute;
    own = std::min(own / limit.unit, number) * limit.unit;
    return;
  }
  std::string expected;
  for (const Limit& limit : known) expected += join(expected.empty() ? "" : ",", limit.name, limit.least);
  throw InputError(
      join("WARPFIT_GPU_LIMITS has '", setting, "', but takes these or higher numbers: ", expected));
}

}  // namespace

Attributes limited(Attributes card, std::string_view limits) {
  if (!limits.empty()) card.name += join(" limited to ", limits);
  while (!limits.empty()) {
    const std::string_view setting = limits.substr(0, limits.find(','));
    lower(card, setting);
    limits.remove_prefix(std::min(setting.size() + 1, limits.size()));
  }
  return card;
}

}  // namespace warpfit::gpu
