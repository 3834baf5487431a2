// Measures every candidate of every operation, and scores the planner's model against those times.
#include "common/command.hpp"
#include "model/cards.hpp"
#include "model/profile_record.hpp"
#include "model/tasks.hpp"

namespace {

warpfit::Profile card_profile(const std::string& card) {
  const std::optional<warpfit::Profile> known = warpfit::known_card(card);
  return known ? *known : warpfit::read_profile(card).profile;
}

}  // namespace

int main(int argc, char** argv) {
  using namespace warpfit;
  using namespace warpfit::bench;
  SurveyOptions survey{
      {"spmv:120", "cg:15", "pagerank:15", "bfs:25", "apsp:50", "dense:40", "steps:2", "chain:6"}};
  std::vector<std::filesystem::path> files;
  std::string card = "h100", points;
  std::function<bool()> task;
  const auto add_options = [&](CLI::App& app) {
    app.require_subcommand(1);
#ifdef WARPFIT_HAS_CUDA
    CLI::App& measure =
        *app.add_subcommand("survey", "Time every candidate on this GPU, and print the measurements");
    measure.add_option("operations", survey.operations, "Each as NAME:SECONDS")->capture_default_str();
    add_list(measure, "--data", survey.data,
             "Folders of matrices and graphs as .xz files, beside the generated ones")
        ->allow_extra_args(false);
    measure.add_option("--first", survey.first, "The number of the first case");
    measure.add_flag("--held-out", survey.only_held_out, "Draw only from the families that are held out");
    measure.callback([&] { task = [&] { return run_survey(survey); }; });
#endif
    const auto add_task = [&](const char* name, const char* help, auto print) -> CLI::App& {
      CLI::App& command = *app.add_subcommand(name, help);
      command.add_option("measurements", files, "From survey")->required();
      command.add_option("--card", card, "Where they were made: a card's name, or its profile")
          ->capture_default_str();
      return *command.callback([&, print] {
        task = [&, print] {
          std::vector<Measured> cases;
          for (const auto& file : files) std::ranges::move(read_cases(file), std::back_inserter(cases));
          print(card_profile(card), cases);
          return true;
        };
      });
    };
    add_task("clues", "Print the table to train on", print_clues);
    add_task("score", "Score the planner on the families that are held out",
             [&](const Profile& profile, const std::vector<Measured>& cases) {
               print_scores(profile, cases, points);
             })
        .add_option("--points", points, "Write each run's interval and time to this CSV file");
  };
  return run_command(argc, argv, "Measures and scores the planner's model.", add_options,
                     [&] { return task(); });
}
