// libFuzzer's entry points. WARPFIT_FUZZ names the target.
#include <sys/resource.h>

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <map>

#include "targets.hpp"
#include "warpfit/error.hpp"

namespace warpfit::fuzz {
namespace {

using Target = void (*)(std::string_view);

Target start() {
  const std::map<std::string_view, Target> targets{
      {"matrix", matrix},       {"vector", vector}, {"graph", graph},     {"ids", ids},
      {"weights", weights},     {"chains", chains}, {"archive", archive}, {"ptx", ptx},
      {"arguments", arguments}, {"source", source}, {"profile", profile}, {"trees", trees}};
  const char* name = std::getenv("WARPFIT_FUZZ");
  require(name != nullptr && targets.contains(name), "WARPFIT_FUZZ names a target");
  return targets.at(name);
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
