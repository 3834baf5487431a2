#include "kernel/ptx/memory.hpp"

#include <algorithm>
#include <cstring>

namespace warpfit::ptx {

void Contents::read(std::uint64_t offset, std::size_t count, std::byte* to) const {
  if (given && offset < given->size()) {
    const std::size_t taken = given->copy(reinterpret_cast<char*>(to), count, offset);
    offset += taken;
    to += taken;
    count -= taken;
  }
  const std::size_t each = bytes_of(pattern.type);
  const int shift = std::countr_zero(each);
  while (count > 0) {
    const std::size_t skipped = offset & (each - 1);
    const std::size_t taken = std::min(count, each - skipped);
    const std::uint64_t element = pattern.element(offset >> shift) >> (8 * skipped);
    if (taken == 4) {
      std::memcpy(to, &element, 4);  // A known size needs no call.
    } else {
      std::memcpy(to, &element, taken);
    }
    offset += taken;
    to += taken;
    count -= taken;
  }
}

const std::byte* Region::view_elsewhere(std::uint64_t offset, std::size_t count, std::byte* spare) {
  if (!pages_.empty() && offset / page_bytes != last_number_) {
    last_number_ = offset / page_bytes;
    const auto page = pages_.find(last_number_);
    last_page_ = page == pages_.end() ? nullptr : &page->second;
  }
  if (last_page_ != nullptr) return last_page_->data() + offset % page_bytes;
  contents_.read(offset, count, spare);
  return spare;
}

void Region::make_page(std::uint64_t number) {
  const auto [page, is_new] = pages_.try_emplace(number);
  last_number_ = number;
  last_page_ = &page->second;
  if (is_new) contents_.read(number * page_bytes, page_bytes, last_page_->data());
}

void Region::read(std::uint64_t offset, std::size_t count, void* to) const {
  for (auto* next = static_cast<std::byte*>(to); count > 0;) {
    const std::size_t taken = std::min(count, page_bytes - offset % page_bytes);
    if (const auto page = pages_.find(offset / page_bytes); page != pages_.end()) {
      std::memcpy(next, page->second.data() + offset % page_bytes, taken);
    } else {
      contents_.read(offset, taken, next);
    }
    offset += taken;
    next += taken;
    count -= taken;
  }
}

std::string GlobalMemory::describe(std::uint64_t address) const {
  const std::uint64_t nearest = region_of(address + region_address(0) / 2);
  if (nearest >= regions_.size()) return "address " + std::to_string(address) + ", which is in no buffer";
  const Contents& contents = regions_[nearest].contents();
  return "byte " + std::to_string(static_cast<std::int64_t>(address - region_address(nearest))) + " of " +
         contents.name + ", which has " + std::to_string(contents.bytes);
}

std::vector<Contents> fixed_regions(const Program& program, std::string parameters) {
  std::vector<Contents> regions{{.name = "the parameters", .bytes = parameters.size()}};
  regions[0].given = std::make_shared<const std::string>(std::move(parameters));
  for (const Variable& variable : program.variables) {
    regions.push_back(
        {variable.name, variable.bytes, {}, std::make_shared<const std::string>(variable.initial)});
  }
  return regions;
}

}  // namespace warpfit::ptx
