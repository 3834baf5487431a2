// CUDA source as text: what the compiler's output no longer tells, and the means to change a macro.
#pragma once

#include <filesystem>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "warpfit/kernel.hpp"

namespace warpfit::kernel {

using MacroValues = std::map<std::string, std::int64_t>;

/// Throws an InputError that names the file.
std::string read_text_file(const std::filesystem::path& path);

/// The file with its defines before it and its own headers within it, since a #define in any of them would
/// override one on the compiler's command line.
class Source {
 public:
  explicit Source(const KernelLaunch& launch);

  [[nodiscard]] bool is_ptx() const { return is_ptx_; }
  [[nodiscard]] const std::string& text() const { return text_; }
  [[nodiscard]] std::string with(const MacroValues& macros) const;

  /// The declarations of the parameters of each kernel with this name: "const float* in".
  [[nodiscard]] std::vector<std::vector<std::string>> signatures(std::string_view kernel) const;

  /// Macros that are defined as a number and that device code uses, directly or through other macros.
  /// `kernel` is as the user gives it.
  [[nodiscard]] std::multimap<std::string, std::int64_t> numeric_macros(std::string_view kernel) const;

 private:
  struct Definition {
    std::string name;
    std::size_t begin = 0;  ///< Of its body.
    std::size_t end = 0;
  };

  /// `is_certain` if no condition decides whether it is included.
  void append(const std::filesystem::path& path, const std::string& text, const KernelLaunch& launch,
              bool is_certain);

  bool is_ptx_ = false;
  std::string text_;
  std::string code_;  ///< The same, with blanks for comments.
  std::vector<Definition> definitions_;
  std::set<std::filesystem::path> closed_;             ///< Being included, or included for good.
  std::map<std::filesystem::path, std::size_t> once_;  ///< Numbers the guards that stand for #pragma once.
};

/// "blur" of "void filters::blur<float>(float*)".
std::string_view base_name(std::string_view kernel);

/// "in" of "const float in[][8]".
std::string_view declared_name(std::string_view declaration);

}  // namespace warpfit::kernel
