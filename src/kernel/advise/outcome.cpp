#include "kernel/advise/outcome.hpp"

#include <algorithm>
#include <cstring>
#include <set>

#include "kernel/advise/agreement.hpp"
#include "kernel/advise/races.hpp"

namespace warpfit::kernel {
namespace {

using ptx::Region;

bool is_all_zeros(const ptx::Contents& contents) {
  const ptx::Pattern& pattern = contents.pattern;
  return pattern.low == 0 && pattern.range == 0 && pattern.step == 0 &&
         (!contents.given || contents.given->find_first_not_of('\0') == std::string::npos);
}

std::uint64_t element_at(const Region::Page& page, std::size_t offset, std::size_t bytes) {
  std::uint64_t bits = 0;
  std::memcpy(&bits, &page[offset], bytes);
  return bits;
}

/// The index of the first element of a page that differs, or -1.
std::int64_t difference_in_page(const Region& a, const Region& b, std::uint64_t page, Match match) {
  const ptx::Contents& contents = a.contents();
  const std::uint64_t start = page * Region::page_bytes;
  const std::size_t bytes = std::min(Region::page_bytes, contents.bytes - start);
  Region::Page left{};
  Region::Page right{};
  Region::Page before{};
  a.read(start, bytes, left.data());
  b.read(start, bytes, right.data());
  if (left == right) return -1;
  contents.read(start, bytes, before.data());
  const std::size_t each = ptx::bytes_of(contents.pattern.type);
  for (std::size_t at = 0; at < bytes; at += each) {
    const std::uint64_t x = element_at(left, at, each);
    const std::uint64_t y = element_at(right, at, each);
    const std::uint64_t old = element_at(before, at, each);
    const bool same_place = (x == old) == (y == old);
    if (match == Match::places    ? same_place
        : match == Match::roughly ? agree_roughly(x, y, contents.pattern.type)
                                  : x == y)
      continue;
    return static_cast<std::int64_t>((start + at) / each);
  }
  return -1;
}

}  // namespace

bool Outcome::changed_memory() const {
  return std::ranges::any_of(memory.regions(), [](const Region& region) {
    const Region untouched(region.contents());
    return std::ranges::any_of(region.written_pages(), [&](const auto& page) {
      return difference_in_page(region, untouched, page.first, Match::exactly) >= 0;
    });
  });
}

Outcome run_blocks(const Subject& subject, const Shape& shape, const Problem& problem,
                   const std::vector<Dim3>& blocks, ptx::RunOptions options) {
  std::vector<ptx::Contents> regions = subject.bind(shape.variant->kernel, problem).regions;
  for (std::size_t r = 0; r < regions.size(); ++r) {
    if (!ptx::is_float(regions[r].pattern.type) || !is_all_zeros(regions[r])) continue;
    regions[r].given = nullptr;
    regions[r].pattern = {.type = regions[r].pattern.type, .low = 0.5, .range = 1, .seed = r};
  }
  Outcome outcome{ptx::GlobalMemory(regions)};
  RaceFinder races(shape.program(), regions.size());
  options.observer = &races;
  ptx::Interpreter interpreter(shape.program(), shape.variant->kernel.flow,
                               subject.shape(shape.launch.block, problem), outcome.memory, options);
  try {
    if (blocks.empty()) interpreter.run_grid();
    for (const Dim3& block : blocks) interpreter.run_block(block);
  } catch (const ptx::Fault& fault) {
    outcome.fault = fault.what();
  } catch (const ptx::TooLong&) {
    outcome.fault = "it takes too long to interpret";
    outcome.is_too_long = true;
  }
  outcome.race = races.race();
  outcome.unwritten_read = races.unwritten_read();
  outcome.skipped_trips = interpreter.skipped_trips();
  outcome.executed = interpreter.executed();
  return outcome;
}

std::string first_difference(const ptx::GlobalMemory& a, const ptx::GlobalMemory& b, Match match) {
  if (a.regions().size() != b.regions().size()) return "the set of variables";
  for (std::size_t r = 0; r < a.regions().size(); ++r) {
    const Region& left = a.regions()[r];
    const Region& right = b.regions()[r];
    const std::string& name = left.contents().name;
    if (left.contents().bytes != right.contents().bytes) return "the size of " + name;
    std::set<std::uint64_t> pages;
    for (const Region* region : {&left, &right}) {
      for (const auto& page : region->written_pages()) pages.insert(page.first);
    }
    for (const std::uint64_t page : pages) {
      if (const std::int64_t at = difference_in_page(left, right, page, match); at >= 0)
        return "element " + std::to_string(at) + " of " + name;
    }
  }
  return {};
}

}  // namespace warpfit::kernel
