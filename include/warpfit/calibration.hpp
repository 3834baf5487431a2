// What the model knows about a device, and how to measure it.
#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "warpfit/device.hpp"
#include "warpfit/explanation.hpp"

namespace warpfit {

struct ProfileRecord;

/// The rates and latencies of one GPU or CPU.
class DeviceProfile {
 public:
  /// What plans use now: the stored profile of the calling thread's GPU or of the CPU, or else a shipped one.
  static DeviceProfile in_use(Backend backend = Backend::automatic);

  /// Measures the device, in a few seconds, and stores nothing. A CPU is measured with the threads that
  /// OpenMP offers the caller. Throws an Error if the device is busy with other work.
  static DeviceProfile measure(Backend backend = Backend::automatic);

  /// By one of `card_names()`. It needs no GPU. Throws an InputError that lists them for any other name.
  static DeviceProfile of_card(const std::string& name);
  static std::vector<std::string> card_names();

  /// Throws an InputError if the file is not a profile, is damaged, or is of a later version.
  static DeviceProfile read(const std::filesystem::path& path);

  [[nodiscard]] const std::string& device() const;
  [[nodiscard]] Backend backend() const;
  [[nodiscard]] const std::string& source() const;  ///< Where the figures come from.
  [[nodiscard]] std::vector<Feature> figures() const;

  /// Empty, or why a stored profile was not used.
  [[nodiscard]] std::string warning() const;

  /// The figures whose samples disagreed, with commas between. If there are any, intervals are wider.
  [[nodiscard]] const std::string& unsteady() const;

  /// What a profile's file holds. Throws an InputError unless it was measured.
  [[nodiscard]] std::string text() const;

  /// For the library's own use.
  explicit DeviceProfile(ProfileRecord record);
  [[nodiscard]] const ProfileRecord& record() const { return *record_; }

 private:
  std::shared_ptr<const ProfileRecord> record_;
};

struct Calibration {
  DeviceProfile profile;
  std::filesystem::path path;  ///< Where it is stored.
};

/// Measures the device and stores its profile, which later plans use: in this process, and in those that
/// start later. Throws an Error, before measuring, if the folder cannot be written.
Calibration calibrate(Backend backend = Backend::automatic);

/// Where profiles and measured choices are kept: WARPFIT_HOME, or else warpfit/ in the user's XDG data
/// folder. Empty if WARPFIT_HOME is "off".
std::filesystem::path store_folder();

}  // namespace warpfit
