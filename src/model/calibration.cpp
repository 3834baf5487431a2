#include "warpfit/calibration.hpp"

#include <array>
#include <ctime>

#include "model/cards.hpp"
#include "model/probes.hpp"
#include "model/store.hpp"
#include "warpfit/error.hpp"

namespace warpfit {
namespace {

std::string today() {
  const std::time_t now = std::time(nullptr);
  std::tm parts{};
  std::array<char, 32> text{};
  return {text.data(), std::strftime(text.data(), text.size(), "%F", gmtime_r(&now, &parts))};
}

}  // namespace

DeviceProfile::DeviceProfile(ProfileRecord record)
    : record_(std::make_shared<ProfileRecord>(std::move(record))) {}

DeviceProfile DeviceProfile::in_use(Backend backend) {
  return DeviceProfile(resolve(backend) == Backend::cuda ? gpu_record() : cpu_record());
}

DeviceProfile DeviceProfile::measure(Backend backend) {
  ProfileRecord record = resolve(backend) == Backend::cuda ? probe_gpu() : probe_cpu();
  record.date = today();
  mark_calibrated(record, {});
  return DeviceProfile(std::move(record));
}

DeviceProfile DeviceProfile::of_card(const std::string& name) {
  if (std::optional<Profile> card = known_card(name)) return DeviceProfile({std::move(*card)});
  std::string message = "no known card is called '" + name + "'; the names are";
  for (const std::string& known : known_cards()) message += " " + known;
  throw InputError(message);
}

std::vector<std::string> DeviceProfile::card_names() { return known_cards(); }

DeviceProfile DeviceProfile::read(const std::filesystem::path& path) {
  return DeviceProfile(read_profile(path));
}

const std::string& DeviceProfile::device() const { return record_->profile.device; }
Backend DeviceProfile::backend() const { return record_->profile.backend; }
const std::string& DeviceProfile::source() const { return record_->profile.source; }

std::vector<Feature> DeviceProfile::figures() const {
  std::vector<Feature> figures = figures_of(*record_);
  std::erase_if(figures,
                [](const Feature& figure) { return figure.value == 0; });  // A typical CPU lacks some.
  return figures;
}

std::string DeviceProfile::warning() const {
  return record_->warning.empty() ? "" : "the stored profile is not used, because " + record_->warning;
}

const std::string& DeviceProfile::unsteady() const { return record_->unsteady; }

std::string DeviceProfile::text() const {
  if (record_->date.empty())
    throw InputError("only a calibrated profile has a file, and this one is " + source());
  return text_of(*record_);
}

Calibration calibrate(Backend backend) {
  backend = resolve(backend);
  const std::filesystem::path folder = store::writable_folder(profiles_folder);
  const DeviceProfile measured = DeviceProfile::measure(backend);
  const std::filesystem::path path = folder / file_name_of(measured.record().profile);
  store::write(path, measured.text());
  forget_profiles();
  return {DeviceProfile::read(path), path};
}

std::filesystem::path store_folder() { return store::folder(); }

}  // namespace warpfit
