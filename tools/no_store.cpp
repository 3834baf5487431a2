// Linked into every test and benchmark, so that none reads or writes the user's profiles and measured
// choices. WARPFIT_BENCH_HOME names a store for a run that is meant to have one.
#include <cstdlib>

namespace {

[[gnu::constructor]] void leave_users_store() {
  const char* own = std::getenv("WARPFIT_BENCH_HOME");
  setenv("WARPFIT_HOME", own != nullptr ? own : "off", 1);
}

}  // namespace
