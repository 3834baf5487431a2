#include "model/choices.hpp"

#include <algorithm>
#include <cmath>

#include "model/profile_record.hpp"
#include "model/store.hpp"
#include "warpfit/error.hpp"

namespace warpfit {
namespace {

namespace fs = std::filesystem;

constexpr const char* choices_folder = "choices";

/// Past this many, the older half go.
constexpr std::size_t most_files = 2000;

/// In steps of 9%. Coarser ones would confuse inputs, and finer ones would time much the same again.
std::string rounded(double value) {
  constexpr double steps_per_doubling = 8;
  if (!std::isnormal(value)) return store::text_of(value);
  const double size =
      std::exp2(std::round(steps_per_doubling * std::log2(std::abs(value))) / steps_per_doubling);
  return store::text_of(std::copysign(size, value));
}

std::string file_name_of(const std::string& shape) { return store::hash_of(shape) + ".choice"; }

/// Another process may be removing the same files.
void prune(const fs::path& folder) {
  std::error_code error;
  std::vector<std::pair<fs::file_time_type, fs::path>> files;
  for (fs::directory_iterator file(folder, error); file != fs::directory_iterator(); file.increment(error)) {
    if (file->path().extension() == ".choice") files.emplace_back(fs::file_time_type(), file->path());
  }
  if (files.size() <= most_files) return;
  for (auto& [time, path] : files) time = fs::last_write_time(path, error);
  std::ranges::sort(files);
  for (std::size_t i = 0; i < files.size() - most_files / 2; ++i) fs::remove(files[i].second, error);
}

}  // namespace

// A GPU's plans also run on its host, in part.
std::string shape_of(const std::string& job, const Wishes& wishes, const Explanation& estimate) {
  std::string shape = job + "; " + estimate.device + "; " + cpu_name() +
                      "; runs=" + rounded(static_cast<double>(wishes.runs)) +
                      "; candidate=" + wishes.candidate;
  for (const Feature& feature : estimate.features)
    shape.append("; ").append(feature.name).append("=") += rounded(feature.value);
  return shape;
}

Choice recall(const std::string& shape) {
  const fs::path folder = store::folder();
  const fs::path path = folder / choices_folder / file_name_of(shape);
  if (std::error_code error; folder.empty() || !is_regular_file(path, error)) return {};
  try {
    return parse_choice(store::contents(path), shape);
  } catch (const InputError&) {
    return {};  // The trials run again, and replace it.
  }
}

Choice parse_choice(std::string_view text, const std::string& shape) {
  const store::Fields fields = store::parse(text, "choice", "a choice");
  Choice choice;
  for (const auto& [name, value] : fields) {
    if (name != "timed") continue;
    const std::size_t gap = value.find(' ');
    const double us = store::number_of(std::string_view(value).substr(0, gap));
    if (gap == std::string::npos || !(us >= 1e-6 && us <= 1e15)) return {};
    choice.push_back({value.substr(gap + 1), us});
  }
  return store::value_of(fields, "shape") == shape ? choice : Choice{};
}

std::string remember(const std::string& shape, const Choice& choice) {
  if (store::folder().empty()) return {};
  store::Fields fields{{"shape", shape}};
  for (const Timed& each : choice) fields.emplace_back("timed", store::text_of(each.us) + ' ' + each.name);
  try {
    const fs::path folder = store::writable_folder(choices_folder);
    store::write(folder / file_name_of(shape), store::text_of("choice", fields));
    prune(folder);
    return {};
  } catch (const Error& error) {
    return std::string(" The choice is not remembered: ") + error.what() + '.';
  }
}

}  // namespace warpfit
