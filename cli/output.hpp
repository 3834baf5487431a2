// Where results go. A file appears whole or not at all; a pipe or a device is written in place.
#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <span>

#include "io/vector.hpp"

namespace warpfit::cli {

bool is_standard_output(const std::filesystem::path& path);

/// By the extension. A pipe or a device with no known extension takes one value a line.
std::optional<io::VectorFormat> output_format(const std::filesystem::path& path);

/// Where the ids of a .npy or .mtx result go: NAME.ids.csv. Empty for a format that holds its own.
std::filesystem::path ids_path(const std::filesystem::path& path);

/// The file that a result takes the place of, with links followed. Empty for a pipe or a device.
std::filesystem::path file_replaced_by(const std::filesystem::path& path);

/// Throws if `write_output` is bound to fail, so that the work need not be done first.
void require_writable(const std::filesystem::path& path);

/// Where the ids of its columns go, if they are not those of its rows: NAME.targets.csv.
std::filesystem::path targets_path(const std::filesystem::path& path);

/// Throws if the file's disk has fewer bytes free.
void require_space(const std::filesystem::path& path, double bytes);

void write_output(const std::filesystem::path& path, const std::function<void(const io::Sink&)>& produce);

struct Output {
  std::filesystem::path path;
  std::function<void(const io::Sink&)> produce;
};

/// No file is replaced until all are written.
void write_outputs(std::span<const Output> outputs);

}  // namespace warpfit::cli
