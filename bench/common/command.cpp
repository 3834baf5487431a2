#include "common/command.hpp"

#include <iostream>

namespace warpfit::bench {
namespace {

void add_common_options(CLI::App& app, CommonOptions& options) {
  Selection& selection = options.selection;
  add_list(app, "--set", selection.sets, "Sets of matrices; lp is the linear programs after Ruiz scaling")
      ->check(CLI::IsMember({"real", "large", "tiled", "unusual", "lp"}))
      ->capture_default_str();
  app.add_option("--data", selection.data, "The folder of .mtx.xz files for real, tiled and lp");
  add_list(app, "--only", selection.only, "Run these matrices alone");
  app.add_option("--split", selection.split, "Which of the files to run")
      ->check(CLI::IsMember({"tuning", "held-out", "all"}))
      ->capture_default_str();
  app.add_option("--entries", selection.tiled_entries, "The size of the tiled matrices")
      ->check(CLI::Range(1, 2'000'000'000))
      ->capture_default_str();
  add_list(app, "--dtype", options.dtypes, "Types of the values and vectors")
      ->check(CLI::IsMember({"f64", "f32"}))
      ->capture_default_str();
  app.add_option("-o,--output", options.output, "Gets a line of JSON for each matrix and type")
      ->capture_default_str();
}

}  // namespace

int run_command(int argc, char** argv, const char* description,
                const std::function<void(CLI::App&)>& add_options, const std::function<bool()>& work) {
  CLI::App app(description, std::filesystem::path(argv[0]).filename());
  try {
    add_options(app);
    app.parse(argc, argv);
    return work() ? 0 : 1;
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : 2;
  } catch (const std::exception& failure) {
    std::cerr << app.get_name() << ": " << failure.what() << '\n';
    return 1;
  }
}

int Program::run(int argc, char** argv) const {
  const auto add_options = [&](CLI::App& app) {
    app.footer("Lists take commas. bench/report.py turns the output into tables.");
    add_common_options(app, options);
    add_own_options(app);
  };
  return run_command(argc, argv, description, add_options, work);
}

}  // namespace warpfit::bench
