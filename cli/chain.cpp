// warpfit chain: reads chains of matrices, and gives each its least cost and an order of that cost.
#include "warpfit/chain.hpp"

#include <fmt/format.h>

#include "figures.hpp"
#include "files.hpp"
#include "io/chunks.hpp"
#include "output.hpp"
#include "subcommands.hpp"
#include "summary.hpp"
#include "timing.hpp"

namespace warpfit::cli {
namespace {

struct ChainCommand : CommonOptions {
  std::vector<std::string> input;  ///< The dimensions, or the name of a file.
};

using io::Chains;

/// A lone argument is a file, unless it starts as a list of numbers does and no file has that name.
bool names_file(const std::vector<std::string>& arguments) {
  if (arguments.size() > 1) return false;
  const std::string& word = arguments.front();
  std::error_code unknown;
  return word == "-" || word.find_first_of("0123456789-+[(") != 0 || std::filesystem::exists(word, unknown);
}

class Results {
 public:
  Results(const Chains& chains, const ChainPlan& plan)
      : chains_(chains), costs_(plan.chains()), orders_(plan.splits()) {}

  void solve(const ChainPlan& plan) { plan.solve(costs_, orders_); }

  void write_csv(const io::Sink& sink) const {
    sink("cost,order\n");
    io::print_blocks(costs_.size(), sink, [&](std::size_t first, std::size_t last, std::string& text) {
      for (std::size_t c = first; c < last; ++c)
        text.append(to_string(costs_[c])).append(",").append(order(c)) += '\n';
    });
  }

  void add_to(Summary& summary, bool json) const {
    const bool one = costs_.size() == 1;
    Json costs;
    Json orders;
    for (std::size_t c = 0; json && c < costs_.size(); ++c) {
      // The JSON library has no number past 64 bits, nor have most that read it.
      costs.push_back(costs_[c] > UINT64_MAX ? Json(to_string(costs_[c]))
                                             : Json(static_cast<std::uint64_t>(costs_[c])));
      orders.push_back(order(c));
    }
    summary.add("cost", shown([&](std::size_t c) { return to_string(costs_[c]); }), one ? costs[0] : costs);
    summary.add("order", shown([&](std::size_t c) { return order(c); }), one ? orders[0] : orders);
  }

 private:
  [[nodiscard]] std::string order(std::size_t c) const {
    const std::size_t first = chains_.offsets[c];
    return parenthesize({orders_.data() + (first - 2 * c), chains_.offsets[c + 1] - first - 2});
  }

  /// A list with an item for each chain, cut to a few lines.
  template <class Item>
  [[nodiscard]] std::string shown(const Item& item) const {
    constexpr std::size_t longest = 400;
    std::string text = item(0);
    for (std::size_t c = 1; c < costs_.size() && text.size() <= longest; ++c) text += ", " + item(c);
    return text.size() <= longest ? text : text.substr(0, longest) + "... (-o or --json gives it all)";
  }

  const Chains& chains_;
  std::vector<ChainCost> costs_;
  std::vector<Split> orders_;
};

/// `path` is empty for dimensions that were arguments.
void add_input(const Chains& chains, const std::string& path, double read_us, Summary& summary) {
  const std::size_t matrices = chains.dimensions.size() - chains.size();
  std::string input = fmt::format("{} {}", matrices, matrices == 1 ? "matrix" : "matrices");
  if (chains.size() > 1) input += fmt::format(" in {} chains", chains.size());
  if (!path.empty()) input = fmt::format("{}: {}, read in {}", input_name(path), input, format_time(read_us));
  summary.add("input", input,
              {{"file", text_or_null(path)},
               {"chains", chains.size()},
               {"matrices", matrices},
               {"read_us", read_us}});
  summary.add_figures([&] { return draw_chains(chains); });
}

void run(const ChainCommand& command) {
  const auto format = output_format(command.output);
  if (format == io::VectorFormat::npy || format == io::VectorFormat::matrix_market)
    throw UsageError("--output: orders are text: the name must end in .csv or .txt, or be -");
  check_files(command, {command.input.front()});
  // The CPU orders chains about as fast as they are read, so one run never repays starting CUDA.
  CommonOptions options = command;
  if (options.backend == Backend::automatic) options.backend = Backend::cpu;
  Summary summary(options, "chain", "ordering all the chains");

  Stopwatch stopwatch;
  const bool from_file = names_file(command.input);
  const std::string& path = command.input.front();
  const Chains chains = from_file ? load_chains(path) : io::chain_of(command.input);
  add_input(chains, from_file ? path : "", stopwatch.lap_us(), summary);
  if (command.card) {
    summary.add_forecast(forecast_chain(*command.card, chains.dimensions, chains.offsets,
                                        plan_options<ChainOptions>(options)));
    return summary.print();
  }
  stopwatch.lap_us();
  const ChainPlan plan(chains.dimensions, chains.offsets, plan_options<ChainOptions>(options));
  const double planning_us = stopwatch.lap_us();
  Results results(chains, plan);
  stopwatch.lap_us();
  results.solve(plan);
  double solving_us = stopwatch.lap_us();

  if (!command.output.empty()) {
    write_output(command.output, [&](const io::Sink& sink) { results.write_csv(sink); });
  }
  if (!wants_summary(command)) return;
  solving_us = measure_us(plan.backend(), solving_us, [&] { results.solve(plan); });
  summary.add_plan(plan.explain(), plan.backend(), planning_us, solving_us);
  results.add_to(summary, command.json);
  summary.print();
}

}  // namespace

void add_chain(Grammar& parent) {
  auto [grammar, command] =
      parent.subcommand("chain", "Find the cheapest order to multiply a chain of matrices", run);
  grammar
      .list("dimensions", command.input,
            "Such as 40 2 50 3 60, or a file with one chain a line; - is standard input")
      .required()
      .not_empty("an argument");
  add_common_options(grammar, command);
  grammar.describe("--device", "Where to run; auto is the CPU");
  grammar.describe("--output", "Write each cost and order as CSV, to .csv or .txt; - prints them");
}

}  // namespace warpfit::cli
