// Runs nvcc and ptxas. Neither needs a GPU.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace warpfit::kernel {

/// A kernel as ptxas compiles it.
struct Binary {
  std::string cubin;
  int registers = 0;  ///< Of each thread.
  int spilled_bytes = 0;
};

struct Toolchain {
  int architecture = 90;
  bool fuses = true;  ///< Whether ptxas may join a product and a sum, which the interpreter rounds apart.

  /// If set, results are kept there, by a hash of their input. It does not cover headers in angle brackets.
  std::filesystem::path cache;

  /// Errors have the compiler's own messages.
  [[nodiscard]] std::string compile(const std::string& source,
                                    const std::vector<std::filesystem::path>& include_folders) const;
  [[nodiscard]] Binary assemble(const std::string& ptx, const std::string& kernel) const;
};

/// On the PATH, under CUDA_HOME or /usr/local/cuda, or where the build found the toolkit. Empty if it is
/// nowhere.
std::filesystem::path find_tool(const std::string& name);

/// A folder for temporary files, removed with all in it.
class Workshop {
 public:
  Workshop();
  Workshop(const Workshop&) = delete;
  Workshop& operator=(const Workshop&) = delete;
  ~Workshop();

  [[nodiscard]] std::string path(const std::string& name) const { return folder_ / name; }
  void write(const std::string& name, const std::string& bytes) const;

  /// With no shell. Returns whether the program succeeded, and leaves all that it printed in `printed`.
  bool run(std::vector<std::string> command, std::string& printed) const;

 private:
  std::filesystem::path folder_;
};

}  // namespace warpfit::kernel
