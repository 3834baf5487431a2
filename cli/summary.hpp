#pragma once

#include <nlohmann/json.hpp>
#include <string>
#include <string_view>

#include "options.hpp"
#include "timing.hpp"
#include "warpfit/explanation.hpp"

namespace warpfit::cli {

using Json = nlohmann::ordered_json;

/// "12.3 us", "4.5 ms".
std::string format_time(double us);

/// Puts each line under the first, in a summary's second column.
std::string indented(const std::string& lines);

/// Null for an empty string.
Json text_or_null(const std::string& text);

/// Whether anything is printed beside the result.
bool wants_summary(const CommonOptions& options);

/// What a subcommand reports. Each fact is added once, with its line of text and its JSON.
class Summary {
 public:
  explicit Summary(const CommonOptions& options) : options_(options) {}

  /// With no text, the fact is in the JSON alone.
  void add(const std::string& key, std::string_view text, Json json);

  /// Adds a file that has just been read. `size` and `facts` say what it holds.
  void add_input(const std::string& key, const std::string& path, const std::string& format,
                 std::string_view size, const Json& facts, ReadClock clock);

  /// Adds the device, the plan and the times.
  void add_plan(const Explanation& explanation, Backend backend, double planning_us, double measured_us);

  /// To standard output, or to standard error if the result takes that.
  void print() const;

 private:
  const CommonOptions& options_;
  std::string text_;
  std::string explanation_;
  Json json_;
};

}  // namespace warpfit::cli
