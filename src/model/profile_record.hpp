// A profile as it is stored. docs/calibration.md defines the format, which every later release must read.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "model/profile.hpp"
#include "warpfit/explanation.hpp"

namespace warpfit {

/// The factors by which intervals widen for a GPU's figures that are derived or unsteady, and for any CPU's.
inline constexpr double derived_doubt = 1.4;
inline constexpr double calibrated_cpu_doubt = 1.5;
inline constexpr double typical_cpu_doubt = 1.8;

struct ProfileRecord {
  Profile profile;                 ///< A CPU's `device` is the processor's name.
  double thread_bytes_per_us = 0;  ///< Of a CPU: what one thread alone reads from memory.
  std::string date = {};           ///< Of the calibration, if there was one.
  std::string unsteady = {};       ///< The figures whose samples disagreed.
  std::string warning = {};        ///< Why a stored profile was passed over.
};

/// Sets the source and the doubt of a record that was measured, and is kept in `path` if that is not empty.
void mark_calibrated(ProfileRecord& record, const std::filesystem::path& path);

/// The numbers that its kind of device stores, under their names in the file.
std::vector<Feature> figures_of(const ProfileRecord& record);

std::string text_of(const ProfileRecord& record);

/// Throws an InputError that names the file if it cannot be read, is damaged, or is of a later version.
ProfileRecord read_profile(const std::filesystem::path& path);
ProfileRecord parse_profile(std::string_view text, const std::filesystem::path& path);

inline constexpr const char* profiles_folder = "profiles";

/// The name in that folder of this device's profile.
std::string file_name_of(const Profile& device);

/// The stored profile of the device that `fallback` describes. If there is none, `fallback`; if there is one
/// that cannot be used, `fallback` with a warning. Each file is read once, until `forget_profiles`.
ProfileRecord stored_or(Profile fallback);

void forget_profiles();

/// `fallback`, saying that a stored profile was not used and why.
ProfileRecord passed_over(Profile fallback, const std::string& cause);

/// What `gpu_profile` and `cpu_profile` are made from.
ProfileRecord gpu_record();
ProfileRecord cpu_record();

/// The processor's name for itself.
const std::string& cpu_name();

}  // namespace warpfit
