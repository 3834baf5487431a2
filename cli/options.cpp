#include "options.hpp"

#include <algorithm>
#include <set>

#include "io/text.hpp"
#include "output.hpp"

namespace warpfit::cli {
namespace {

/// A name that is no card's and no file's is bad usage. A file that cannot be used is bad input.
DeviceProfile card_called(const std::string& name) {
  try {
    return DeviceProfile::of_card(name);
  } catch (const InputError& error) {
    if (std::error_code absent; !std::filesystem::exists(name, absent))
      throw InputError(error.what() + std::string(", and no file has that name"));
  }
  try {
    return DeviceProfile::read(name);
  } catch (const InputError& error) {
    throw Error(error.what());
  }
}

Option add_card_option(Grammar& grammar, CommonOptions& options) {
  std::string names;
  for (const std::string& name : DeviceProfile::card_names()) names += name + ", ";
  const auto take = [&options](const std::string& name) {
    options.card = card_called(name);
    options.backend = Backend::cpu;  // So that nothing starts CUDA.
  };
  return grammar
      .parsed("--card", take, "Run nothing, and say what this GPU would do: " + names + "or a profile's file")
      .form("CARD");
}

}  // namespace

void add_common_options(Grammar& grammar, CommonOptions& options, const std::vector<std::string>& dtypes) {
  const Option device = add_device_option(grammar, options, "Where to run; auto takes a GPU if there is one");
  if (!dtypes.empty()) {
    grammar.word(
        "--dtype", dtypes, [&options](const std::string& name) { options.dtype = name; },
        "The type to compute in; double precision unless given");
  }
  const Option plan = grammar.choice(
      "--plan", options.planning, {{"estimate", Planning::estimate}, {"measure", Planning::measure}},
      "How to choose: by the model alone, or by also timing the best few and remembering the fastest");
  add_card_option(grammar, options).excludes({device, plan});
  grammar
      .text("--candidate", options.candidate,
            "Take the cheapest candidate whose name starts with these words")
      .form("WORDS");
  add_summary_options(grammar, options, "Also print what the planner saw and weighed");
  add_report_option(grammar, options, "Write a page that draws the input, the candidates and their times");
  add_result_file(grammar, "-o,--output", options.output,
                  "Write the result as .npy, .csv, .mtx or .txt; - prints it");
}

Option add_device_option(Grammar& grammar, CommonOptions& options, const std::string& help) {
  return grammar.choice("--device", options.backend,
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
  if (options.card && !(options.output.empty() && std::ranges::all_of(outputs, &std::string::empty)))
    throw UsageError("--card runs nothing, so there is no result to write");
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
