// libFuzzer's entry points. WARPFIT_FUZZ names the target.
#include <sys/resource.h>

#include <array>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <random>
#include <string>

#include "targets.hpp"
#include "warpfit/error.hpp"

namespace warpfit::fuzz {
namespace {

using Target = void (*)(std::string_view);

Target start() {
  const std::map<std::string_view, Target> targets{
      {"matrix", matrix}, {"vector", vector},       {"graph", graph},   {"long_graph", long_graph},
      {"ids", ids},       {"weights", weights},     {"chains", chains}, {"archive", archive},
      {"ptx", ptx},       {"arguments", arguments}, {"source", source}, {"profile", profile},
      {"trees", trees}};
  const char* name = std::getenv("WARPFIT_FUZZ");
  require(name != nullptr && targets.contains(name), "WARPFIT_FUZZ names a target");
  return targets.at(name);
}

/// Random bytes seldom make the numbers at which readers go wrong.
void replace_a_number(std::string& text, std::minstd_rand& random) {
  constexpr std::array edges{"0",
                             "-1",
                             "255",
                             "65536",
                             "2147483647",
                             "2147483648",
                             "4000000000",
                             "4294967295",
                             "4294967296",
                             "9007199254740993",
                             "9223372036854775807",
                             "9223372036854775808",
                             "18446744073709551615",
                             "18446744073709551616",
                             "1e18",
                             "1e308",
                             "1e5000",
                             "nan",
                             "-inf"};
  constexpr const char* digits = "0123456789";
  const std::size_t first = text.find_first_of(digits, random() % (text.size() + 1));
  if (first == text.npos) return;
  text.replace(first, text.find_first_not_of(digits, first) - first, edges[random() % edges.size()]);
}

}  // namespace

void require(bool holds, const char* claim) {
  if (holds) return;
  std::fprintf(stderr, "ERROR: it is not so that %s\n", claim);
  std::abort();
}

}  // namespace warpfit::fuzz

// NOLINTBEGIN(readability-identifier-naming, bugprone-reserved-identifier)
extern "C" int __real_getrlimit(int resource, rlimit* limit);

/// The readers are told of little memory, so that any large allocation is a finding. The sanitizer could not
/// run under a real limit.
extern "C" int __wrap_getrlimit(int resource, rlimit* limit) {
  const int status = __real_getrlimit(resource, limit);
  if (resource == RLIMIT_DATA) limit->rlim_cur = std::size_t{64} << 20;
  return status;
}

extern "C" std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t room);

extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size, std::size_t room,
                                               unsigned seed) {
  std::minstd_rand random(seed);
  if (random() % 3 != 0) return LLVMFuzzerMutate(data, size, room);
  std::string text(reinterpret_cast<const char*>(data), size);
  warpfit::fuzz::replace_a_number(text, random);
  return text.copy(reinterpret_cast<char*>(data), room);
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const auto target = warpfit::fuzz::start();
  try {
    target({reinterpret_cast<const char*>(data), size});
  } catch (const warpfit::Error& error) {
    warpfit::fuzz::require(*error.what() != '\0', "a refusal has a message");
  }
  return 0;
}
// NOLINTEND(readability-identifier-naming, bugprone-reserved-identifier)
