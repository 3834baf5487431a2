#include <omp.h>
#if defined(__x86_64__)
#include <cpuid.h>
#endif

#include <algorithm>
#include <array>
#include <fstream>

#include "model/profile_record.hpp"

namespace warpfit {
namespace {

// /proc/cpuinfo can take milliseconds, which is longer than a small plan does.
std::string ask_name() {
  std::string name;
#if defined(__x86_64__)
  std::array<unsigned, 13> words{};
  for (unsigned leaf = 0; leaf < 3; ++leaf) {
    unsigned* four = &words.at(4 * leaf);
    __get_cpuid(0x80000002 + leaf, four, four + 1, four + 2, four + 3);
  }
  name = reinterpret_cast<const char*>(words.data());
#else
  std::ifstream("/sys/devices/system/cpu/cpu0/regs/identification/midr_el1") >> name;
#endif
  name.erase(name.find_last_not_of(' ') + 1).erase(0, name.find_first_not_of(' '));
  return name.empty() ? "unnamed processor" : name;
}

/// Between the calibrations of a Xeon and an EPYC.
Profile typical_profile(int threads) {
  return {.device = cpu_name(),
          .source = "typical figures for a server core",
          .backend = Backend::cpu,
          .multiprocessors = threads,
          .cache_bytes = 16e6 + 0.5e6 * threads,
          .memory_bytes_per_us = std::min(11e3 * threads, 20e3 + 4.5e3 * threads),
          .memory_gathers_per_us = 70.0 * threads,
          .cache_bytes_per_us = 42e3,
          .cache_gathers_per_us = 1200,
          .instructions_per_us = 3500,
          .blocks_per_us = 180,
          .cache_latency_us = 0.1,
          .memory_latency_us = 0.14,
          .launch_us = 0.3,
          .wake_us = 1.1,
          .host_wait_us = 1 + 0.2 * threads,
          .doubt = typical_cpu_doubt};
}

}  // namespace

const std::string& cpu_name() {
  static const std::string name = ask_name();
  return name;
}

ProfileRecord cpu_record() {
  const int threads = omp_get_max_threads();
  ProfileRecord record = stored_or(typical_profile(threads));
  Profile& profile = record.profile;
  const int measured = profile.multiprocessors;
  if (threads > measured) {
    return passed_over(typical_profile(threads), "the CPU was calibrated with " + std::to_string(measured) +
                                                     " of these " + std::to_string(threads) + " threads");
  }
  if (threads < measured) {
    profile.multiprocessors = threads;
    profile.memory_bytes_per_us = std::min(profile.memory_bytes_per_us, threads * record.thread_bytes_per_us);
    profile.memory_gathers_per_us *= 1.0 * threads / measured;
  }
  return record;
}

Profile cpu_profile() {
  Profile profile = cpu_record().profile;
  const int threads = profile.multiprocessors;
  profile.device = "CPU, " + std::to_string(threads) + (threads == 1 ? " thread" : " threads");
  return profile;
}

// GNU OpenMP ends the threads that a smaller team leaves out, and the next full team must start them again.
std::vector<int> thread_counts(const Profile& profile) {
  if (profile.multiprocessors == 1) return {1};
  return {1, profile.multiprocessors};
}

}  // namespace warpfit
