#include "png.hpp"

#include <zlib.h>

#include <new>
#include <string_view>

namespace warpfit::cli {
namespace {

std::string big_endian(std::uint32_t number) {
  return {static_cast<char>(number >> 24), static_cast<char>(number >> 16), static_cast<char>(number >> 8),
          static_cast<char>(number)};
}

const Bytef* bytes_of(const std::string& text) { return reinterpret_cast<const Bytef*>(text.data()); }

std::string chunk(const std::string& kind, const std::string& data) {
  const std::string body = kind + data;
  return big_endian(data.size()) + body + big_endian(crc32(0, bytes_of(body), body.size()));
}

std::string deflated(const std::string& data) {
  uLongf size = compressBound(data.size());
  std::string packed(size, '\0');
  if (compress2(reinterpret_cast<Bytef*>(packed.data()), &size, bytes_of(data), data.size(), Z_BEST_SPEED) !=
      Z_OK)
    throw std::bad_alloc();
  return packed.substr(0, size);
}

std::string base64(const std::string& data) {
  constexpr std::string_view digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  std::string text;
  for (std::size_t first = 0; first < data.size(); first += 3) {
    std::uint32_t bits = 0;
    for (std::size_t i = first; i < first + 3; ++i)
      bits = bits << 8 | (i < data.size() ? bytes_of(data)[i] : 0);
    for (std::size_t i = 0; i < 4; ++i)
      text += first + i <= data.size() ? digits[bits >> (18 - 6 * i) & 63] : '=';
  }
  return text;
}

}  // namespace

std::string png_url(std::span<const std::uint8_t> dots, std::uint32_t width,
                    std::span<const Colour> palette) {
  std::string rows;
  for (std::size_t first = 0; first < dots.size(); first += width) {
    rows += '\0';  // No filter.
    rows.append(reinterpret_cast<const char*>(&dots[first]), width);
  }
  const std::string eight_bits_of_a_palette{8, 3, 0, 0, 0};
  return "data:image/png;base64," +
         base64("\x89PNG\r\n\x1A\n" +
                chunk("IHDR", big_endian(width) + big_endian(dots.size() / width) + eight_bits_of_a_palette) +
                chunk("PLTE", {reinterpret_cast<const char*>(palette.data()), palette.size_bytes()}) +
                chunk("IDAT", deflated(rows)) + chunk("IEND", ""));
}

}  // namespace warpfit::cli
