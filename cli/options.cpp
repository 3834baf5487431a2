#include "options.hpp"

#include <algorithm>
#include <set>

#include "io/text.hpp"
#include "output.hpp"

namespace warpfit::cli {

void add_common_options(Grammar& grammar, CommonOptions& options, const std::vector<std::string>& dtypes) {
  add_device_option(grammar, options, "Where to run; auto takes a GPU if there is one");
  if (!dtypes.empty()) {
    grammar.word(
        "--dtype", dtypes, [&options](const std::string& name) { options.dtype = name; },
        "The type to compute in; double precision unless given");
  }
  grammar.choice("--plan", options.planning, {{"estimate", Planning::estimate}},
                 "How to choose; estimate makes no trial runs");
  grammar
      .text("--candidate", options.candidate,
            "Take the cheapest candidate whose name starts with these words")
      .form("WORDS");
  add_summary_options(grammar, options, "Also print what the planner saw and weighed");
  add_report_option(grammar, options, "Write a page that draws the input, the candidates and their times");
  add_result_file(grammar, "-o,--output", options.output,
                  "Write the result as .npy, .csv, .mtx or .txt; - prints it");
}

void add_device_option(Grammar& grammar, CommonOptions& options, const std::string& help) {
  grammar.choice("--device", options.backend,
                 {{"auto", Backend::automatic}, {"cpu", Backend::cpu}, {"cuda", Backend::cuda}}, help);
}

void add_summary_options(Grammar& grammar, CommonOptions& options, const std::string& explain_help) {
  grammar.flag("--explain", options.explain, explain_help);
  grammar.flag("--json", options.json, "Print the summary as one JSON object");
}

void add_report_option(Grammar& grammar, CommonOptions& options, const std::string& help) {
  // So `--report A.mtx B.mtx` cannot lose a matrix.
  grammar.file("--report", options.report, help).form("FILE.html").check([](const std::string& name) {
    const std::string extension = io::lower_case(std::filesystem::path(name).extension().string());
    return extension == ".html" || extension == ".htm" ? "" : "'" + name + "' must end in .html";
  });
}

Option add_result_file(Grammar& grammar, const std::string& names, std::string& path,
                       const std::string& help) {
  return grammar.file(names, path, help).check([](const std::string& name) {
    return output_format(name) ? "" : "'" + name + "' must end in .npy, .csv, .mtx or .txt, or be -";
  });
}

void check_files(const CommonOptions& options, const std::vector<std::string>& inputs,
                 std::vector<std::string> more_outputs) {
  if (std::ranges::count(inputs, "-") > 1) throw UsageError("standard input can hold only one file");
  std::vector<std::string> outputs = std::move(more_outputs);
  outputs.insert(outputs.begin(), {options.output, options.report});
  std::erase(outputs, "");
  std::set<std::filesystem::path> taken;
  for (const std::string& output : outputs) {
    for (const std::string& input : inputs) {
      if (std::error_code absent; std::filesystem::equivalent(input, output, absent))
        throw UsageError("the result would replace the input " + input);
    }
    if (!taken.insert(std::filesystem::absolute(output).lexically_normal()).second)
      throw UsageError("two results would both go to " + output);
  }
  for (const std::string& output : outputs) require_writable(output);
}

}  // namespace warpfit::cli
