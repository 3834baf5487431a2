#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>

namespace warpfit::cli {

using Colour = std::array<std::uint8_t, 3>;

/// A data URL of the picture whose dots, row by row, have these places in the palette.
std::string png_url(std::span<const std::uint8_t> dots, std::uint32_t width, std::span<const Colour> palette);

}  // namespace warpfit::cli
