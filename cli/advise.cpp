// warpfit advise: the best block shape for a user's kernel.
#include "warpfit/advise.hpp"

#include <fmt/format.h>

#include <sstream>

#include "advise_report.hpp"
#include "kernel/advise/advisor.hpp"
#include "kernel/advise/counters.hpp"
#include "kernel_input.hpp"
#include "output.hpp"
#include "subcommands.hpp"
#include "summary.hpp"
#include "temporary.hpp"

namespace warpfit::cli {
namespace {

struct AdviseCommand : CommonOptions {
  KernelInput kernel;
  int trials = 5;
  std::string profiled_block;  ///< Set when the command runs itself under a profiler, only to launch twice.
};

using kernel::to_text;

Json time_json(const LaunchShape& shape) {
  return {{"predicted_low_us", shape.prediction.low_us},
          {"predicted_high_us", shape.prediction.high_us},
          {"limit", shape.prediction.limit},
          {"measured_us", shape.measured_us > 0 ? Json(shape.measured_us) : Json()}};
}

Json to_json(const LaunchShape& shape, bool with_features) {
  Json json{
      {"block", shape.block},   {"grid", shape.grid},       {"shared_bytes", shape.shared_bytes},
      {"macros", shape.macros}, {"time", time_json(shape)}, {"objection", text_or_null(shape.objection)}};
  for (const Feature& feature : shape.features) {
    if (with_features) json["features"][feature.name] = feature.value;
  }
  return json;
}

void add_reasons(Summary& summary, const std::string& key, const std::vector<Reason>& reasons) {
  std::string text;
  Json json = Json::array();
  for (const Reason& reason : reasons) {
    text += cli::to_text(reason) + '\n';
    json.push_back({{"cause", reason.cause}, {"place", text_or_null(reason.place)}, {"text", reason.text}});
  }
  summary.add(key, indented(text), json);
}

void add_shapes(Summary& summary, const Advice& advice, bool explains) {
  std::string table = fmt::format("{:14}{:>10}{:>10}{:>10}{:>11}{:>8}  {}\n", "block", "predicted",
                                  "measured", "registers", "occupancy", "waves", "limit");
  Json json = Json::array();
  for (const LaunchShape& shape : advice.shapes) {
    const auto feature = [&](const char* name) {
      return std::ranges::find(shape.features, name, &Feature::name)->value;
    };
    table += fmt::format("{:14}{:>10}{:>10}{:>10}{:>10.0f}%{:>8.1f}  {}{}\n", to_text(shape.block),
                         format_time(shape.prediction.middle_us()),
                         shape.measured_us > 0 ? format_time(shape.measured_us) : "", feature("registers"),
                         100 * feature("occupancy"), feature("waves"), shape.prediction.limit,
                         shape.objection.empty() ? "" : "; refused: " + shape.objection);
    json.push_back(to_json(shape, explains));
  }
  summary.add("shapes", explains ? indented(table) : "", json);
}

/// Runs this same command under the profiler. Where that fails, it adds a note.
std::vector<Reason> ask_counters(Advice& advice) {
  try {
    std::vector<std::string> words;
    std::istringstream line(kernel::read_text_file("/proc/self/cmdline"));
    for (std::string word; std::getline(line, word, '\0');) words.push_back(word);
    words.at(0) = std::filesystem::read_symlink("/proc/self/exe");
    words.insert(std::ranges::find(words, "advise") + 1, "--profiled-block=" + to_text(advice.block, ","));
    const std::vector<kernel::Counters> launches = kernel::read_counters(words, {advice.kernel});
    return kernel::explain_gap(launches.front(), launches.back());
  } catch (const std::exception& error) {
    advice.notes.push_back(std::string("no hardware counters were read: ") + error.what());
    return {};
  }
}

void print_summary(const AdviseCommand& command, const Advice& advice, const std::vector<Reason>& counters) {
  const LaunchShape& current = advice.current;
  const double speedup = advice.measured_us > 0
                             ? current.measured_us / advice.measured_us
                             : current.prediction.middle_us() / advice.prediction.middle_us();
  const bool is_kept = advice.block == current.block;
  Summary summary(command);
  summary.add("kernel", advice.kernel, advice.kernel);
  summary.add("device", advice.device, {{"name", advice.device}});
  summary.add(
      "block",
      to_text(advice.block) + (is_kept           ? ", as now"
                               : speedup < 1.005 ? ", about as fast"
                                                 : fmt::format(", about {:.2f} times as fast", speedup)),
      advice.block);
  summary.add("grid", to_text(advice.grid), advice.grid);
  summary.add("shared_bytes", "", advice.shared_bytes);
  summary.add("macros", "", advice.macros);
  summary.add("speedup", "", speedup);
  summary.add("time", time_of(advice) + ", bound by " + advice.prediction.limit, time_json(advice));
  summary.add("current", is_kept ? "" : to_text(current.block) + ": " + time_of(current),
              to_json(current, command.explain));
  add_reasons(summary, "why", advice.reasons);
  add_reasons(summary, "counted", counters);
  add_reasons(summary, "remains", advice.remaining);
  summary.add("check", advice.check, advice.check);
  std::string notes;
  for (const std::string& note : advice.notes) notes += note + '\n';
  summary.add("notes", indented(notes), advice.notes);
  summary.add("launch", indented(lines_to_paste(advice)), advice.launch_line);
  add_shapes(summary, advice, command.explain);
  summary.print();
}

/// The T4 format of the Open Autotuning Results Schema. Only a time that was measured is called `time`.
std::string t4_results(const Advice& advice) {
  const auto in_ms = [](const char* name, double us) {
    return Json{{"name", name}, {"value", us / 1e3}, {"unit", "ms"}};
  };
  Json results = Json::array();
  for (const LaunchShape& shape : advice.shapes) {
    const bool is_timed = shape.measured_us > 0;
    Json result{{"configuration",
                 {{"block_size_x", shape.block[0]},
                  {"block_size_y", shape.block[1]},
                  {"block_size_z", shape.block[2]}}},
                {"times", {{"runtimes", is_timed ? Json::array({shape.measured_us / 1e3}) : Json::array()}}},
                {"invalidity", shape.objection.empty() ? "correct" : "constraints"},
                {"correctness", shape.objection.empty() ? 1 : 0},
                {"measurements", Json::array({in_ms("predicted_time", shape.prediction.middle_us())})},
                {"objectives", Json::array({is_timed ? "time" : "predicted_time"})}};
    result["configuration"].update(Json(shape.macros));
    if (is_timed)
      result["measurements"].insert(result["measurements"].begin(), in_ms("time", shape.measured_us));
    results.push_back(result);
  }
  return Json{{"schema_version", "1.0.0"}, {"results", results}}.dump(2) + '\n';
}

void run(const AdviseCommand& command) {
  if (!command.profiled_block.empty()) {
    const kernel::Subject subject(read_launch(command.kernel), kernel::gpu_toolchain());
    return kernel::launch_once(subject,
                               {subject.launch().block, kernel::read_extents(command.profiled_block)});
  }
  check_files(command, files_read(command.kernel));
  const ScratchFolder scratch;
  const bool measures = command.planning == Planning::measure;
  Advice advice = advise(read_launch(command.kernel), {command.backend, measures ? command.trials : 0});
  const bool has_gap = measures && advice.block != advice.current.block;
  const std::vector<Reason> counters = has_gap ? ask_counters(advice) : std::vector<Reason>();
  std::vector<Output> outputs;
  if (!command.report.empty())
    outputs.push_back({command.report, [&](const io::Sink& sink) { sink(html_report(advice, counters)); }});
  if (!command.output.empty())
    outputs.push_back({command.output, [&](const io::Sink& sink) { sink(t4_results(advice)); }});
  write_outputs(outputs);
  if (wants_summary(command)) print_summary(command, advice, counters);
}

}  // namespace

void add_advise(Grammar& parent) {
  auto [grammar, command] =
      parent.subcommand("advise", "Find the best block shape for a kernel, with no GPU", run);
  add_kernel_options(grammar, command.kernel);
  add_device_option(grammar, command, "The card to advise for; cpu is an H100, and so is auto with no GPU");
  grammar.choice("--plan", command.planning,
                 {{"estimate", Planning::estimate}, {"measure", Planning::measure}},
                 "measure also times the best few on the GPU");
  grammar.integer("--trials", command.trials, "How many it times; 5 unless given", 1, 1000);
  grammar.text("--profiled-block", command.profiled_block, "").hidden();
  add_summary_options(grammar, command, "Also print every shape that was weighed");
  add_report_option(grammar, command, "Write a page with the reasons and a heat map of the shapes");
  grammar.file("-o,--output", command.output, "Write every shape's time in the T4 format; - prints it")
      .form("FILE.json");
}

}  // namespace warpfit::cli
