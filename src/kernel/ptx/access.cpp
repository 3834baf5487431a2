// Loads, stores and atomics, lane after lane, each checked against the bounds of what it addresses.
#include <algorithm>
#include <cstring>

#include "kernel/ptx/execute.hpp"

namespace warpfit::ptx {
namespace {

constexpr int widest_access = 32;

std::uint64_t load(const std::byte* from, int bytes) {
  if (std::uint32_t word = 0; bytes == 4) {
    std::memcpy(&word, from, 4);
    return word;
  }
  std::uint64_t value = 0;
  std::memcpy(&value, from, bytes);
  return value;
}

/// Returns whether memory changed.
bool store(std::byte* to, std::uint64_t value, int bytes) {
  const std::uint64_t old = load(to, bytes);
  bytes == 4 ? std::memcpy(to, &value, 4) : std::memcpy(to, &value, bytes);
  return load(to, bytes) != old;
}

class Accessor {
 public:
  Accessor(const Spaces& spaces, Space space, int bytes, bool writes)
      : spaces_(spaces), declared_(space), space_(space), bytes_(bytes), writes_(writes) {}

  [[nodiscard]] Space space() const { return space_; }

  /// Makes `address` one within its own space. What is only read must not be written through the result.
  std::byte* locate(std::uint64_t& address, int lane) {
    if (declared_ == Space::generic) {
      const std::uint64_t window = (address + shared_window / 2) >> 60 << 60;
      space_ = window == shared_window  ? Space::shared
               : window == local_window ? Space::local
                                        : Space::global;
      if (space_ != Space::global) address -= window;
    } else if (declared_ == Space::shared) {
      address &= 0xffffffff;
    } else if (declared_ == Space::parameter) {
      space_ = address < region_address(0) ? Space::frame : Space::parameter;
    }
    if ((address & (bytes_ - 1)) != 0)
      fail(lane, "an address that is not a multiple of " + std::to_string(bytes_));
    if (space_ == Space::shared) return within(spaces_.shared, address, lane, "shared");
    if (space_ == Space::local || space_ == Space::frame) {
      return within({spaces_.local + lane * spaces_.local_bytes, spaces_.local_bytes}, address, lane,
                    "local");
    }
    Region* region = spaces_.global.find(address, bytes_);
    if (region == nullptr) fail(lane, spaces_.global.describe(address));
    const std::uint64_t offset = GlobalMemory::offset_of(address);
    return writes_ ? region->edit(offset)
                   : const_cast<std::byte*>(region->view(offset, bytes_, spare_.data()));
  }

 private:
  std::byte* within(std::span<std::byte> memory, std::uint64_t address, int lane, const char* name) const {
    if (address >= memory.size() || address + bytes_ > memory.size()) {
      fail(lane, "byte " + std::to_string(static_cast<std::int32_t>(address)) + " of " + name +
                     " memory, which has " + std::to_string(memory.size()));
    }
    return memory.data() + address;
  }

  [[noreturn, gnu::cold]] void fail(int lane, const std::string& what) const {
    throw BadAccess{lane, (writes_ ? "writes " : "reads ") + what};
  }

  const Spaces& spaces_;
  Space declared_;
  Space space_;
  std::uint64_t bytes_;
  bool writes_;
  std::array<std::byte, widest_access> spare_{};
};

void load_all(const Lanes& lanes, Accessor& accessor, Row& addresses) {
  const Type type = lanes.instruction.type;
  const int each = bytes_of(type);
  const std::size_t parts = lanes.instruction.results.size();
  const std::uint64_t sign = is_signed(type) ? std::uint64_t{1} << (8 * each - 1) : 0;
  const Space declared = lanes.instruction.space;
  const bool is_common =
      declared == Space::global || declared == Space::constant || declared == Space::parameter;
  const std::byte* from = nullptr;
  std::uint64_t last = 0;
  for_each_lane(lanes.mask, [&](int lane) {
    // Lanes often read the same address. The lowest ones are a frame's, and each lane's own.
    if (!is_common || addresses[lane] != last || last < region_address(0))
      from = accessor.locate(addresses[lane], lane);
    last = addresses[lane];
    for (std::size_t part = 0; part < parts; ++part)
      lanes.out[part][lane] = (load(from + part * each, each) ^ sign) - sign;
  });
}

/// The usual load or store: one value in each lane, all aligned within one buffer. Returns false for any
/// other.
bool access_one_buffer(const Lanes& lanes, GlobalMemory& memory, const Row& addresses, Step& step) {
  const Instruction& instruction = lanes.instruction;
  const int each = bytes_of(instruction.type);
  if (instruction.space != Space::global || instruction.op == Op::atom || each != instruction.access_bytes ||
      lanes.mask == 0)
    return false;
  const std::uint64_t first = addresses[std::countr_zero(lanes.mask)];
  Region* region = memory.find(first, each);
  if (region == nullptr) return false;
  const std::uint64_t base = first - GlobalMemory::offset_of(first);
  std::uint64_t highest = 0;
  std::uint64_t all_bits = 0;
  for_each_lane(lanes.mask, [&](int lane) {
    highest = std::max(highest, addresses[lane] - base);
    all_bits |= addresses[lane];
  });
  if (highest > region->contents().bytes - each || (all_bits & (each - 1)) != 0) return false;

  step.space = Space::global;
  if (instruction.op == Op::st) {
    Mask changed = 0;
    for_each_lane(lanes.mask, [&](int lane) {
      changed |= Mask{store(region->edit(addresses[lane] - base), lanes.in[1][lane], each)} << lane;
    });
    step.changed = changed;
    return true;
  }
  const Pattern pattern = region->contents().pattern;
  const bool is_computed = region->follows_pattern() && bytes_of(pattern.type) == each;
  const int shift = std::countr_zero<unsigned>(each);
  std::array<std::byte, 8> spare{};
  std::uint64_t last = UINT64_MAX;
  std::uint64_t value = 0;
  for_each_lane(lanes.mask, [&, type = instruction.type](int lane) {
    const std::uint64_t offset = addresses[lane] - base;
    if (offset != last)
      value = extend(is_computed ? pattern.element(offset >> shift)
                                 : load(region->view(offset, each, spare.data()), each),
                     type);
    last = offset;
    lanes.out[0][lane] = value;
  });
  return true;
}

void copy_all(const Lanes& lanes, const Spaces& spaces, Row& addresses, Step& step) {
  const Instruction& instruction = lanes.instruction;
  const std::uint64_t bytes = lanes.in[2][0];
  if (bytes != 4 && bytes != 8 && bytes != 16) throw BadAccess{0, "copies neither 4, 8 nor 16 bytes"};
  step.access_bytes = static_cast<int>(bytes);
  step.space = Space::global;
  Accessor reader(spaces, Space::global, step.access_bytes, false);
  Accessor writer(spaces, Space::shared, step.access_bytes, true);
  for_each_lane(lanes.mask, [&](int lane) {
    std::byte* to = writer.locate(addresses[lane], lane);
    addresses[lane] = lanes.in[1][lane] + instruction.source_offset;
    const std::uint64_t taken = instruction.sources.size() > 3 ? std::min(bytes, lanes.in[3][lane]) : bytes;
    std::memset(to, 0, bytes);
    if (taken > 0) std::memcpy(to, reader.locate(addresses[lane], lane), taken);
  });
}

}  // namespace

void access(const Lanes& lanes, const Spaces& spaces, Row& addresses, Step& step) {
  const Instruction& instruction = lanes.instruction;
  const std::uint64_t offset = instruction.offset;
  for (int lane = 0, end = lanes.count; lane < end; ++lane) addresses[lane] = lanes.in[0][lane] + offset;
  step.addresses = addresses.data();
  step.changed = 0;
  if (instruction.op == Op::copy) return copy_all(lanes, spaces, addresses, step);
  step.access_bytes = instruction.access_bytes;
  if (access_one_buffer(lanes, spaces.global, addresses, step)) return;
  const int each = bytes_of(instruction.type);
  Accessor accessor(spaces, instruction.space, instruction.access_bytes, instruction.op != Op::ld);
  if (instruction.op == Op::ld) {
    load_all(lanes, accessor, addresses);
  } else {
    for_each_lane(lanes.mask, [&](int lane) {
      std::byte* at = accessor.locate(addresses[lane], lane);
      bool changed = false;
      if (instruction.op == Op::atom) {
        const std::uint64_t old = lanes.out[0][lane] = load(at, each);
        changed = store(
            at, combine(instruction.mode, instruction.type, old, lanes.in[1][lane], lanes.in[2][lane]), each);
      } else {
        for (std::size_t part = 1; part < instruction.sources.size(); ++part, at += each)
          changed |= store(at, lanes.in[part][lane], each);
      }
      step.changed |= Mask{changed} << lane;
    });
  }
  step.space = accessor.space();
}

}  // namespace warpfit::ptx
