#include "model/profile_record.hpp"

#include <array>
#include <cctype>
#include <cmath>
#include <cstdint>
#include <map>
#include <mutex>

#include "model/store.hpp"
#include "warpfit/error.hpp"

namespace warpfit {
namespace {

enum class Kept : std::uint8_t { always, for_gpu, for_cpu };

/// A number that a card reports. One in a file never overrides the card's own.
struct Attribute {
  const char* name;
  int Profile::* member;
  int least;
  int most;
};

struct Figure {
  const char* name;
  double Profile::* member;
  Kept kept = Kept::always;
};

// A CPU has only the first.
constexpr std::array attributes{
    Attribute{"multiprocessors", &Profile::multiprocessors, 1, 1 << 14},
    Attribute{"major", &Profile::major, 8, 99},
    Attribute{"warps_per_multiprocessor", &Profile::warps_per_multiprocessor, 32, 1 << 10},
    Attribute{"blocks_per_multiprocessor", &Profile::blocks_per_multiprocessor, 1, 1 << 10},
    Attribute{"registers_per_multiprocessor", &Profile::registers_per_multiprocessor, 1 << 16, 1 << 24},
    Attribute{"shared_bytes_per_block", &Profile::shared_bytes_per_block, 48 << 10, 1 << 24},
    Attribute{"cluster_blocks", &Profile::cluster_blocks, 1, 64}};

constexpr std::array figures{Figure{"memory_bytes", &Profile::memory_bytes, Kept::for_gpu},
                             Figure{"cache_bytes", &Profile::cache_bytes},
                             Figure{"memory_bytes_per_us", &Profile::memory_bytes_per_us},
                             Figure{"memory_gathers_per_us", &Profile::memory_gathers_per_us},
                             Figure{"cache_bytes_per_us", &Profile::cache_bytes_per_us},
                             Figure{"cache_gathers_per_us", &Profile::cache_gathers_per_us},
                             Figure{"instructions_per_us", &Profile::instructions_per_us},
                             Figure{"blocks_per_us", &Profile::blocks_per_us},
                             Figure{"link_bytes_per_us", &Profile::link_bytes_per_us, Kept::for_gpu},
                             Figure{"cache_latency_us", &Profile::cache_latency_us},
                             Figure{"memory_latency_us", &Profile::memory_latency_us},
                             Figure{"launch_us", &Profile::launch_us},
                             Figure{"wake_us", &Profile::wake_us, Kept::for_cpu},
                             Figure{"host_wait_us", &Profile::host_wait_us},
                             Figure{"grid_barrier_us", &Profile::grid_barrier_us},
                             Figure{"cluster_barrier_us", &Profile::cluster_barrier_us, Kept::for_gpu},
                             Figure{"block_barrier_us", &Profile::block_barrier_us, Kept::for_gpu}};

/// Calls `f(name, number, least, most)` for each number that the record's kind of device stores.
template <class Record, class F>
void for_each_number(Record& record, F f) {
  constexpr double least = 1e-6;
  constexpr double most = 1e15;
  auto& profile = record.profile;
  const bool is_gpu = profile.backend == Backend::cuda;
  for (const Attribute& each : attributes) {
    if (is_gpu || &each == attributes.data()) f(each.name, profile.*each.member, each.least, each.most);
  }
  for (const Figure& each : figures) {
    if (each.kept != (is_gpu ? Kept::for_cpu : Kept::for_gpu))
      f(each.name, profile.*each.member, least, most);
  }
  if (!is_gpu) f("thread_bytes_per_us", record.thread_bytes_per_us, least, most);
}

std::string description_of(const Profile& profile) {
  if (profile.backend == Backend::cpu) return profile.device;
  return profile.device + " with " + std::to_string(profile.multiprocessors) + " multiprocessors";
}

ProfileRecord look_up(Profile fallback) {
  const std::filesystem::path folder = store::folder();
  if (folder.empty()) return {std::move(fallback)};
  const std::filesystem::path path = folder / profiles_folder / file_name_of(fallback);
  if (std::error_code error; !is_regular_file(path, error)) return {std::move(fallback)};
  try {
    ProfileRecord stored = read_profile(path);
    if (stored.profile.backend != fallback.backend ||
        description_of(stored.profile) != description_of(fallback))
      return passed_over(std::move(fallback),
                         path.string() + " is of another device, " + description_of(stored.profile));
    stored.profile.memory_bytes = fallback.memory_bytes;
    for (const Attribute& each : attributes) {
      if (fallback.backend == Backend::cuda) stored.profile.*each.member = fallback.*each.member;
    }
    return stored;
  } catch (const InputError& error) {
    return passed_over(std::move(fallback), error.what());
  }
}

/// What the store had, by the device's description.
struct Looked {
  std::mutex mutex;
  std::map<std::string, ProfileRecord> records;
};

Looked& looked() {
  static Looked all;
  return all;
}

}  // namespace

void mark_calibrated(ProfileRecord& record, const std::filesystem::path& path) {
  Profile& profile = record.profile;
  const bool steady = record.unsteady.empty();
  profile.source = "calibrated on " + record.date + (steady ? "" : " with unsteady samples") +
                   (path.empty() ? "" : ", in " + path.string());
  if (profile.backend == Backend::cuda) {
    profile.doubt = steady ? 1 : derived_doubt;
  } else {
    profile.doubt = steady ? calibrated_cpu_doubt : typical_cpu_doubt;
  }
}

std::vector<Feature> figures_of(const ProfileRecord& record) {
  std::vector<Feature> named;
  for_each_number(record,
                  [&](const char* name, double number, double, double) { named.push_back({name, number}); });
  return named;
}

std::string text_of(const ProfileRecord& record) {
  store::Fields fields{{"device", record.profile.device},
                       {"backend", record.profile.backend == Backend::cuda ? "cuda" : "cpu"},
                       {"date", record.date}};
  if (!record.unsteady.empty()) fields.emplace_back("unsteady", record.unsteady);
  for (const auto& [name, number] : figures_of(record)) fields.emplace_back(name, store::text_of(number));
  return store::text_of("profile", fields);
}

ProfileRecord read_profile(const std::filesystem::path& path) {
  return parse_profile(store::contents(path), path);
}

ProfileRecord parse_profile(std::string_view text, const std::filesystem::path& path) {
  const store::Fields fields = store::parse(text, "profile", path.string());
  const auto require = [&](bool holds, const char* name) {
    if (!holds) throw InputError(path.string() + " is damaged: its " + name + " is missing or impossible");
  };
  const std::string backend = store::value_of(fields, "backend");
  ProfileRecord record{.profile = {.device = store::value_of(fields, "device"),
                                   .backend = backend == "cuda" ? Backend::cuda : Backend::cpu},
                       .date = store::value_of(fields, "date"),
                       .unsteady = store::value_of(fields, "unsteady")};
  require(backend == "cuda" || backend == "cpu", "backend");
  require(!record.profile.device.empty(), "device");
  require(!record.date.empty(), "date");
  for_each_number(record, [&]<class T>(const char* name, T& number, double least, double most) {
    const double found = store::number_of(store::value_of(fields, name));
    require(found >= least && found <= most && static_cast<T>(found) == found, name);
    number = static_cast<T>(found);
  });
  mark_calibrated(record, path);
  return record;
}

std::string file_name_of(const Profile& device) {
  std::string name = device.backend == Backend::cuda ? "cuda" : "cpu";
  bool gap = true;
  for (const unsigned char letter : device.device) {
    const bool kept = letter < 0x80 && std::isalnum(letter) != 0;
    if (kept) name.append(gap ? "-" : "").push_back(static_cast<char>(letter | 0x20));
    gap = !kept;
  }
  return name + (device.backend == Backend::cuda ? "-" + std::to_string(device.multiprocessors) : "") +
         ".profile";
}

ProfileRecord passed_over(Profile fallback, const std::string& cause) {
  fallback.source += "; the stored profile was not used, because " + cause;
  return {.profile = std::move(fallback), .warning = cause};
}

ProfileRecord stored_or(Profile fallback) {
  Looked& all = looked();
  const std::string key = description_of(fallback);
  const std::scoped_lock lock(all.mutex);
  auto found = all.records.find(key);
  if (found == all.records.end()) found = all.records.emplace(key, look_up(fallback)).first;
  const ProfileRecord& record = found->second;
  if (!record.date.empty()) return record;
  return record.warning.empty() ? ProfileRecord{std::move(fallback)}
                                : passed_over(std::move(fallback), record.warning);
}

void forget_profiles() {
  const std::scoped_lock lock(looked().mutex);
  looked().records.clear();
}

}  // namespace warpfit
