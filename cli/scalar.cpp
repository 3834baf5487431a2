// warpfit scalar: the uniform work in a user's kernel, and what a scalar pipeline would gain.
#include "warpfit/scalar.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "charts.hpp"
#include "html.hpp"
#include "kernel_input.hpp"
#include "output.hpp"
#include "subcommands.hpp"
#include "summary.hpp"
#include "temporary.hpp"

namespace warpfit::cli {
namespace {

struct ScalarCommand : CommonOptions {
  KernelInput kernel;
  Architecture design = scalar_vector_design;
};

constexpr std::size_t busiest_lines = 8;
constexpr std::array run_names{"none", "hopper", "design"};
constexpr std::array unit_names{"none", "integer", "full"};
constexpr std::array scheduler_names{"round-robin", "greedy-then-oldest", "scalar-aware"};

std::string percent(double share) { return fmt::format("{:.0f}%", 100 * share); }

std::string to_text(const Table& table) {
  std::vector<std::size_t> widths(table[0].size());
  for (const auto& row : table) {
    for (std::size_t c = 0; c < row.size(); ++c) widths[c] = std::max(widths[c], row[c].size());
  }
  std::string text;
  for (const auto& row : table) {
    text += fmt::format("{:{}}", row[0], widths[0]);
    for (std::size_t c = 1; c < row.size(); ++c) text += fmt::format("  {:>{}}", row[c], widths[c]);
    text += '\n';
  }
  return text;
}

/// The lines that execute most, in the order of the source.
Table lines_table(const ScalarStudy& study, std::size_t most) {
  std::vector<const SourceLine*> lines(study.lines.size());
  std::ranges::transform(study.lines, lines.begin(), [](const SourceLine& line) { return &line; });
  std::ranges::stable_sort(lines, std::greater(), &SourceLine::executed);
  lines.resize(std::min(lines.size(), most));
  std::ranges::sort(lines);
  Table table{{"line", "executed", "uniform", "proved", "affine"}};
  for (const SourceLine* line : lines) {
    table.push_back({line->place, percent(line->executed / study.executed),
                     percent(line->uniform / line->executed), percent(line->proved / line->executed),
                     percent(line->affine / line->executed)});
  }
  return table;
}

double scalar_share(const Simulation& run) {
  return run.scalar_instructions / (run.scalar_instructions + run.vector_instructions);
}

double power_over(const Simulation& run, const Simulation& base) {
  return run.total_energy_uj() / run.cycles / (base.total_energy_uj() / base.cycles);
}

/// A column for each simulation.
Table runs_table(const std::vector<Simulation>& runs, bool is_whole) {
  Table table{{"", run_names[0], run_names[1], run_names[2]}};
  const auto add = [&](const std::string& name, const auto& cell) {
    table.push_back({name});
    for (const Simulation& run : runs) table.back().push_back(cell(run));
  };
  using Run = const Simulation&;
  add("cycles", [](Run run) { return fmt::format("{:.0f}", run.cycles); });
  add("time, with the launch", [](Run run) { return format_time(run.time_us); });
  add("speed-up over none", [&](Run run) { return fmt::format("{:.2f}", runs[0].cycles / run.cycles); });
  add("speed-up over hopper", [&](Run run) { return fmt::format("{:.2f}", runs[1].cycles / run.cycles); });
  add("scalar instructions", [](Run run) { return percent(scalar_share(run)); });
  add("resident blocks", [](Run run) { return std::to_string(run.resident_blocks); });
  add("energy, an estimate",
      [&](Run run) { return percent(run.total_energy_uj() / runs[0].total_energy_uj()); });
  add("power, an estimate", [&](Run run) { return percent(power_over(run, runs[0])); });
  // Unless the table is whole, only the largest figure of a group is shown.
  const auto add_group = [&](const std::string& group, std::vector<NamedFigure> Simulation::* figures,
                             double all) {
    const std::vector<NamedFigure>& own = runs.back().*figures;
    for (std::size_t i = 0; i < own.size(); ++i) {
      if (is_whole || &own[i] == &*std::ranges::max_element(own, {}, &NamedFigure::value))
        add(group + own[i].name, [&](Run run) { return percent((run.*figures)[i].value / all); });
    }
  };
  add_group("busy: ", &Simulation::pipelines, 1);
  add_group("stalls: ", &Simulation::stalls, 1);
  if (is_whole) add_group("energy: ", &Simulation::energy_uj, runs[0].total_energy_uj());
  return table;
}

std::string describe(const Architecture& design) {
  return fmt::format(
      "scalar unit {}, {} scheduler, {} dispatch, warps of {}{}", unit_names[static_cast<int>(design.unit)],
      scheduler_names[static_cast<int>(design.scheduler)], design.dual_dispatch ? "dual" : "single",
      design.warp_size, design.sub_warps ? ", sub-warps" : "");
}

std::string shares_text(const ScalarStudy& study) {
  return fmt::format("{} of {:.3g} warp instructions are uniform; {} are proved so, and {} affine",
                     percent(study.uniform / study.executed), study.executed,
                     percent(study.proved / study.executed), percent(study.affine / study.executed));
}

std::string registers_text(const ScalarStudy& study) {
  return fmt::format("a scalar file would free {} of a thread's {} registers", study.freed_registers,
                     study.registers);
}

std::string sample_text(const ScalarStudy& study) {
  return fmt::format("{} of {} blocks, on one multiprocessor of an H100", study.sampled_blocks, study.blocks);
}

std::string advice_text(const ScalarStudy& study) {
  std::string text;
  for (const ScalarAdvice& advice : study.advice) text += advice.place + ": " + advice.text + '\n';
  return text.empty() ? "none of the changes that are known to help applies" : text;
}

std::string notes_text(const ScalarStudy& study) {
  std::string text;
  for (const std::string& note : study.notes) text += note + '\n';
  return text;
}

Json to_json(const std::vector<NamedFigure>& figures) {
  Json json;
  for (const auto& [name, value] : figures) json[name] = value;
  return json;
}

Json to_json(const Simulation& run, const std::vector<Simulation>& runs) {
  const Architecture& design = run.architecture;
  return {{"unit", unit_names[static_cast<int>(design.unit)]},
          {"scheduler", scheduler_names[static_cast<int>(design.scheduler)]},
          {"dispatch", design.dual_dispatch ? "dual" : "single"},
          {"warp_size", design.warp_size},
          {"sub_warps", design.sub_warps},
          {"cycles", run.cycles},
          {"time_us", run.time_us},
          {"speedup", runs[0].cycles / run.cycles},
          {"speedup_over_hopper", runs[1].cycles / run.cycles},
          {"resident_blocks", run.resident_blocks},
          {"vector_instructions", run.vector_instructions},
          {"scalar_instructions", run.scalar_instructions},
          {"pipelines", to_json(run.pipelines)},
          {"stalls", to_json(run.stalls)},
          {"estimated_energy_uj", to_json(run.energy_uj)},
          {"estimated_power_ratio", power_over(run, runs[0])}};
}

Json to_json(const UniformCounts& counts) {
  return {{"executed", counts.executed},
          {"uniform_share", counts.uniform / counts.executed},
          {"proved_share", counts.proved / counts.executed},
          {"affine_share", counts.affine / counts.executed}};
}

void print_summary(const ScalarCommand& command, const ScalarStudy& study) {
  Json lines = Json::array();
  for (const SourceLine& line : study.lines) {
    lines.push_back({{"place", line.place}});
    lines.back().update(to_json(line));
  }
  Json advice = Json::array();
  for (const auto& [kind, place, text] : study.advice)
    advice.push_back({{"kind", kind}, {"place", place}, {"text", text}});
  Json runs;
  for (std::size_t r = 0; r < run_names.size(); ++r)
    runs[run_names[r]] = to_json(study.simulations[r], study.simulations);

  Summary summary(command);
  summary.add("kernel", study.kernel, study.kernel);
  summary.add("sample", sample_text(study), {{"blocks", study.sampled_blocks}, {"of", study.blocks}});
  const Json shares = to_json(study);
  for (const auto& [key, value] : shares.items()) summary.add(key, "", value);
  summary.add("uniform", shares_text(study), study.uniform);
  summary.add("lines", indented(to_text(lines_table(study, command.explain ? SIZE_MAX : busiest_lines))),
              lines);
  summary.add("freed", registers_text(study),
              {{"registers", study.freed_registers}, {"of", study.registers}});
  summary.add("advice", indented(advice_text(study)), advice);
  summary.add("design", describe(study.simulations.back().architecture),
              describe(study.simulations.back().architecture));
  summary.add("runs", indented(to_text(runs_table(study.simulations, command.explain))), runs);
  summary.add("notes", indented(notes_text(study)), study.notes);
  summary.print();
}

std::string cycles_figure(const std::vector<Simulation>& runs) {
  std::vector<Bar> bars(runs.size());
  for (std::size_t r = 0; r < runs.size(); ++r)
    bars[r] = {run_names[r], runs[r].cycles, format_number(runs[r].cycles) + " cycles"};
  return html_figures(
      html_figure("Cycles", bar_chart(bars, "scalar unit", Scale::linear), "Fewer is faster."));
}

std::string html_report(const ScalarStudy& study) {
  const std::string uniform = html_paragraph(shares_text(study) + ".\nAlso, " + registers_text(study) + '.') +
                              html_table(lines_table(study, SIZE_MAX));
  const std::string simulation =
      html_paragraph("Simulated: " + sample_text(study) + ".\nThe design: " +
                     describe(study.simulations.back().architecture) + ".\n" + notes_text(study)) +
      cycles_figure(study.simulations) + html_table(runs_table(study.simulations, true));
  return html_page("scalar " + study.kernel, html_section("Uniform work", uniform) +
                                                 html_section("Advice", html_paragraph(advice_text(study))) +
                                                 html_section("Simulation", simulation));
}

void run(const ScalarCommand& command) {
  check_files(command, files_read(command.kernel));
  const ScratchFolder scratch;
  const ScalarStudy study =
      study_scalar(read_launch(command.kernel), {{ScalarUnit::none}, {ScalarUnit::integer}, command.design});
  if (!command.report.empty())
    write_output(command.report, [&](const io::Sink& sink) { sink(html_report(study)); });
  print_summary(command, study);
}

}  // namespace

void add_scalar(Grammar& parent) {
  auto [grammar, command] =
      parent.subcommand("scalar", "Find a kernel's uniform work, and simulate a scalar pipeline", run);
  add_kernel_options(grammar, command.kernel);
  Architecture& design = command.design;
  grammar.choice("--unit", design.unit,
                 {{"none", ScalarUnit::none}, {"integer", ScalarUnit::integer}, {"full", ScalarUnit::full}},
                 "The design's scalar unit; full unless given");
  grammar.choice("--scheduler", design.scheduler,
                 {{"round-robin", WarpScheduler::round_robin},
                  {"greedy-then-oldest", WarpScheduler::greedy_then_oldest},
                  {"scalar-aware", WarpScheduler::scalar_aware}},
                 "Its warp scheduler; scalar-aware unless given");
  grammar.choice("--dispatch", design.dual_dispatch, {{"single", false}, {"dual", true}},
                 "dual, the default, issues a scalar beside a vector instruction");
  grammar.choice("--warp-size", design.warp_size, {{"16", 16}, {"32", 32}, {"64", 64}}, "32 unless given");
  grammar.flag("--sub-warps", design.sub_warps, "Skip groups of 8 lanes that are all idle");
  grammar.choice("--device", command.backend, {{"auto", Backend::automatic}, {"cpu", Backend::cpu}},
                 "The simulator runs on the CPU");
  add_summary_options(grammar, command, "Print every source line, and pipelines, stalls and energy");
  add_report_option(grammar, command, "Write everything as a page");
}

}  // namespace warpfit::cli
