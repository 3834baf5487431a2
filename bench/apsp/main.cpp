// Times all-pairs shortest paths. docs/apsp-results.md gives the method.
#include <fmt/format.h>
#include <omp.h>

#include <filesystem>
#include <iostream>

#include "apsp/trial.hpp"
#include "common/command.hpp"
#include "common/results.hpp"

namespace warpfit::bench {
namespace {

struct Options {
  std::vector<std::string> cases{"dense",          "dense-f32", "dense-undirected", "dense-small", "de2010",
                                 "luxembourg_osm", "grid",      "email-Enron"};
  std::vector<std::string> data;
  std::string device = "auto";
  std::vector<std::string> dtypes{"narrow", "f64"};
  std::vector<std::string> candidates;
  double every_within_ms = 0;
  Patience patience;
  int checked_rows = 12;
  double most_gb = 0;
  std::string save;
  std::string output = "results.jsonl";
};

void add_options(CLI::App& app, Options& options) {
  app.footer(case_help);
  app.add_option("cases", options.cases, "See below")->capture_default_str();
  add_list(app, "--data", options.data, "Folders in which to look for files")->allow_extra_args(false);
  app.add_option("--device", options.device)->check(CLI::IsMember({"auto", "cpu", "cuda"}));
  add_list(app, "--dtype", options.dtypes, "Of the distances; narrow is i32 for whole weights, else f32")
      ->check(CLI::IsMember({"narrow", "i32", "f32", "f64"}))
      ->allow_extra_args(false)
      ->capture_default_str();
  add_list(app, "--candidate", options.candidates, "Time these in place of the default plan")
      ->allow_extra_args(false);
  app.add_option("--every", options.every_within_ms, "Also time each candidate predicted within so many ms");
  app.add_option("--samples", options.patience.samples, "After one to warm up")
      ->check(CLI::NonNegativeNumber)
      ->capture_default_str();
  app.add_option("--seconds", options.patience.seconds, "Start no sample of a plan after so long")
      ->check(CLI::NonNegativeNumber)
      ->capture_default_str();
  app.add_option("--check", options.checked_rows, "Rows to check")
      ->check(CLI::PositiveNumber)
      ->capture_default_str();
  app.add_option("--most-gb", options.most_gb, "Stream a larger answer (60 on a GPU, 8 on the CPU)");
  app.add_option("--save", options.save, "Time nothing, and write the cases to this folder for peers")
      ->check(CLI::ExistingDirectory);
  app.add_option("-o,--output", options.output, "Gets a line of JSON for each case and type")
      ->capture_default_str();
}

Json record_of(const Timing& timing) {
  Json record = describe(timing.explanation);
  record.update({{"plan_us", timing.plan_us},
                 {"run_us", timing.run_us},
                 {"total_us", timing.total_us},
                 {"first_total_us", timing.first_total_us},
                 {"samples", timing.samples},
                 {"device", timing.explanation.device}});
  if (!timing.error.empty()) record["error"] = timing.error;
  return record;
}

std::string summary(const Json& record) {
  std::string text = fmt::format(" {} {} x {}", record["form"].get<std::string>(),
                                 record["rows"].get<std::int64_t>(), record["vertices"].get<std::int64_t>());
  for (const Json& plan : record["plans"]) {
    if (!plan.contains("run_us")) continue;
    const auto ms = [](const Json& us) { return us.get<double>() / 1e3; };
    const Json& model = plan["prediction"];
    text += fmt::format("\n  plan {:8.2f} + run {:9.3f} = {:9.2f} ms | model {:.3g} + {:.3g} to {:.3g} | {}",
                        ms(plan["plan_us"]), ms(plan["run_us"]), ms(plan["total_us"]), ms(model["setup_us"]),
                        ms(model["low_us"]), ms(model["high_us"]), plan["name"].get<std::string>());
  }
  return text;
}

/// The first is the default plan, unless the options name candidates.
Json time_plans(const Trial& trial, const Options& options) {
  std::vector<std::string> names =
      options.candidates.empty() ? std::vector<std::string>{""} : options.candidates;
  Json plans = Json::array();
  for (std::size_t i = 0; i < names.size(); ++i) {
    try {
      const Timing timing = trial.time(names[i], options.patience);
      plans.push_back(record_of(timing));
      for (const PricedCandidate& other : timing.explanation.candidates) {
        if (i > 0 || other.name == timing.explanation.chosen().name) continue;
        if (other.prediction.low_us < 1e3 * options.every_within_ms) names.push_back(other.name);
      }
    } catch (const Error& failure) {
      plans.push_back({{"name", names[i]}, {"error", failure.what()}});
    }
  }
  return plans;
}

void time_case(const std::string& text, const Options& options, Results& results) {
  const bool on_gpu = options.device == "cuda" || (options.device == "auto" && has_gpu());
  const double most_gb = options.most_gb > 0 ? options.most_gb : on_gpu ? 60 : 8;
  const Case graph = make_case(text, options.data);
  const Reference reference(graph, options.checked_rows);
  for (std::string dtype : options.dtypes) {
    if (dtype == "narrow") dtype = graph.is_integral ? "i32" : "f32";
    const ElementType type = dtype == "i32"   ? ElementType::i32
                             : dtype == "f32" ? ElementType::f32
                                              : ElementType::f64;
    results.add({on_gpu ? "cuda" : "cpu", text}, dtype, [&](Json& record) {
      const Trial trial(graph, reference, on_gpu ? Backend::cuda : Backend::cpu, type, 1e9 * most_gb);
      record.update({{"vertices", graph.vertices},
                     {"rows", graph.rows()},
                     {"form", trial.form()},
                     {"plans", time_plans(trial, options)}});
    });
  }
}

bool save_cases(const Options& options) {
  for (const std::string& text : options.cases) {
    const Case graph = make_case(text, options.data);
    Reference(graph, 1).save(options.save / std::filesystem::path(text + ".arcs").filename());
  }
  return true;
}

bool time_cases(const Options& options) {
  Results results(options.output, false, {{"program", "apsp"}, {"threads", omp_get_max_threads()}}, summary);
  for (const std::string& text : options.cases) {
    try {
      time_case(text, options, results);
    } catch (const Error&) {
      results.add({"", text}, "", [](Json&) { throw; });
    }
  }
  return results.all_right();
}

}  // namespace
}  // namespace warpfit::bench

int main(int argc, char** argv) {
  using namespace warpfit::bench;
  Options options;
  return run_command(
      argc, argv, "Times all-pairs shortest paths, and checks rows against Dijkstra's method.",
      [&](CLI::App& app) { add_options(app, options); },
      [&] { return options.save.empty() ? time_cases(options) : save_cases(options); });
}
