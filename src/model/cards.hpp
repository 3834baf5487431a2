// Profiles that need no calibration: those measured for this release, and those derived from them.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/gpu.hpp"
#include "model/profile.hpp"

namespace warpfit {

/// The figures measured on this model of card, or else an H100's, scaled by the card's attributes.
Profile shipped_profile(const gpu::Attributes& card);

/// The short names, such as "h100", of the cards whose attributes are known.
std::vector<std::string> known_cards();

/// By a short name or the driver's, in any case.
std::optional<Profile> known_card(std::string_view name);

/// Whether the library was compiled for Hopper's instructions, and the current GPU has them.
bool runs_hopper_code();

}  // namespace warpfit
