// Temporary files and folders that do not outlast the command, even if a signal ends it.
#pragma once

#include <atomic>
#include <cstdint>
#include <filesystem>
#include <string>

namespace warpfit::cli {

/// From now on a signal that ends the program, or a call of exit, first removes every `Temporary`.
void clean_up_at_any_end();

/// A new name within `folder`. Whatever has it is removed at the end of the scope. Only the main thread may
/// make one.
class Temporary {
 public:
  enum class Kind : std::uint8_t { file, folder };

  explicit Temporary(const std::filesystem::path& folder, Kind kind = Kind::file);
  Temporary(const Temporary&) = delete;
  Temporary& operator=(const Temporary&) = delete;
  ~Temporary();

  [[nodiscard]] const char* name() const { return path_.c_str(); }

  /// Safe in a signal's handler.
  static void remove_all();

 private:
  static inline std::atomic<const Temporary*> newest = nullptr;
  const Temporary* older_ = newest;
  Kind kind_;
  std::string path_;
  std::string last_path_;  ///< A folder moves here to be removed, so that nothing new can appear in it.
};

/// Takes the temporary files of the library and of the programs that it starts, by way of TMPDIR.
class ScratchFolder {
 public:
  ScratchFolder();

 private:
  Temporary folder_;
};

}  // namespace warpfit::cli
