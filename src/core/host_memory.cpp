#include "core/host_memory.hpp"

#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <fstream>
#include <iomanip>
#include <sstream>

#include "core/arithmetic.hpp"
#include "core/storage.hpp"
#include "warpfit/error.hpp"

namespace warpfit {

std::uint64_t host_memory_bytes() {
  static const std::uint64_t bytes = [] {
    auto least = static_cast<std::uint64_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
    for (const char* path : {"/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes"}) {
      if (std::uint64_t limit = 0; std::ifstream(path) >> limit) least = std::min(least, limit);
    }
    for (const auto resource : {RLIMIT_AS, RLIMIT_DATA}) {
      if (rlimit limit{}; getrlimit(resource, &limit) == 0) least = std::min(least, limit.rlim_cur);
    }
    return least;
  }();
  return bytes;
}

void require_host_memory(double bytes, std::string_view what) {
  const auto available = static_cast<double>(host_memory_bytes());
  if (bytes <= available) return;
  throw LimitError(std::string(what) + " needs " + format_bytes(bytes) + " of memory, and this machine has " +
                   format_bytes(available));
}

// Huge pages save most of the faults of a first touch and the TLB misses of gathers. Clearing one costs about
// as much as the faults of a quarter of it.
void* allocate_untouched(std::size_t bytes) {
  constexpr std::size_t huge_page = std::size_t{2} << 20;
  const bool large = bytes >= huge_page / 4;
  if (large) require_host_memory(bytes, "an array");
  const std::size_t taken = large ? round_up(bytes, huge_page) : bytes;
  void* data = nullptr;
  if (posix_memalign(&data, large ? huge_page : 64, taken) != 0) {
    throw LimitError("out of memory: " + format_bytes(bytes) + " more is needed");
  }
  if (large) madvise(data, taken, MADV_HUGEPAGE);
  return data;
}

std::string format_bytes(double bytes) {
  constexpr std::array units{"B", "kB", "MB", "GB", "TB", "PB", "EB"};
  std::size_t unit = 0;
  for (; bytes >= 999.5 && unit + 1 < units.size(); ++unit) bytes /= 1000;
  std::ostringstream text;
  text << std::setprecision(3) << bytes << ' ' << units.at(unit);
  return text.str();
}

}  // namespace warpfit
