// Global memory for the interpreter. Only pages that are written take room.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <string>
#include <unordered_map>
#include <vector>

#include "kernel/ptx/pattern.hpp"

namespace warpfit::ptx {

/// A region of memory as a launch finds it.
struct Contents {
  std::string name;
  std::uint64_t bytes = 0;
  Pattern pattern;
  std::shared_ptr<const std::string> given;  ///< If set, its first bytes. The rest follow the pattern.

  void read(std::uint64_t offset, std::size_t count, std::byte* to) const;
};

class Region {
 public:
  static constexpr std::uint64_t page_bytes = 256;  // Small, since a warp may write to a page in each lane.
  using Page = std::array<std::byte, page_bytes>;

  explicit Region(Contents contents) : contents_(std::move(contents)) {}

  [[nodiscard]] const Contents& contents() const { return contents_; }

  /// By their numbers.
  [[nodiscard]] const std::unordered_map<std::uint64_t, Page>& written_pages() const { return pages_; }

  /// The bytes lie within the region and within one page. The pointer is to them, or to `spare` holding them.
  const std::byte* view(std::uint64_t offset, std::size_t count, std::byte* spare) {
    return is_at_hand(offset) ? last_page_->data() + offset % page_bytes
                              : view_elsewhere(offset, count, spare);
  }

  std::byte* edit(std::uint64_t offset) {
    if (!is_at_hand(offset)) make_page(offset / page_bytes);
    return last_page_->data() + offset % page_bytes;
  }

  /// Whether every element is still the pattern's.
  [[nodiscard]] bool follows_pattern() const { return pages_.empty() && !contents_.given; }

  /// Any bytes within the region, as they are now.
  void read(std::uint64_t offset, std::size_t count, void* to) const;

 private:
  [[nodiscard]] bool is_at_hand(std::uint64_t offset) const {
    return last_page_ != nullptr && offset / page_bytes == last_number_;
  }
  const std::byte* view_elsewhere(std::uint64_t offset, std::size_t count, std::byte* spare);
  void make_page(std::uint64_t number);

  Contents contents_;
  std::unordered_map<std::uint64_t, Page> pages_;
  std::uint64_t last_number_ = ~std::uint64_t{0};
  Page* last_page_ = nullptr;  ///< Null if that page is unwritten.
};

/// Region r is at `region_address(r)`: the parameters, the program's variables, then the buffers.
class GlobalMemory {
 public:
  explicit GlobalMemory(const std::vector<Contents>& contents) : regions_(contents.begin(), contents.end()) {}
  GlobalMemory(GlobalMemory&&) = default;
  GlobalMemory& operator=(GlobalMemory&&) = default;

  [[nodiscard]] const std::vector<Region>& regions() const { return regions_; }

  /// The region that holds all these bytes, or null.
  Region* find(std::uint64_t address, std::size_t count) {
    const std::uint64_t region = region_of(address);
    return region < regions_.size() && offset_of(address) + count <= regions_[region].contents().bytes
               ? &regions_[region]
               : nullptr;
  }

  /// Of an address that `find` refuses: "byte 4096 of a, which has 4096".
  [[nodiscard]] std::string describe(std::uint64_t address) const;

  static std::uint64_t region_of(std::uint64_t address) { return (address >> region_bits) - 1; }
  static std::uint64_t offset_of(std::uint64_t address) { return address % region_address(0); }

 private:
  std::vector<Region> regions_;
};

/// The first regions of a launch's memory: `parameters`, laid out as the program says, and its variables.
std::vector<Contents> fixed_regions(const Program& program, std::string parameters);

}  // namespace warpfit::ptx
