// The command line: its grammar, and its exit status.
#include <CLI/CLI.hpp>
#include <iostream>
#include <limits>
#include <map>
#include <new>
#include <set>
#include <sstream>

#include "io/numbers.hpp"
#include "kernel_input.hpp"
#include "options.hpp"
#include "output.hpp"

namespace warpfit::cli {
namespace {

constexpr int exit_bad_input = 1;
constexpr int exit_bad_usage = 2;

/// An unset shell variable must not pass for an option that was left out.
std::string check_input(const std::string& path) { return path.empty() ? "the file's name is empty" : ""; }

std::string check_output(const std::string& path) {
  return output_format(path) ? "" : "'" + path + "' must end in .npy, .csv, .mtx or .txt, or be -";
}

void add_common_options(CLI::App& app, CommonOptions& options, const std::vector<std::string>& dtypes) {
  const auto set_backend = [&](const std::string& name) {
    options.backend = name == "cpu" ? Backend::cpu : name == "cuda" ? Backend::cuda : Backend::automatic;
  };
  app.add_option_function<std::string>("--device", set_backend,
                                       "Where to run; auto takes a GPU if there is one")
      ->transform(CLI::IsMember({"auto", "cpu", "cuda"}, CLI::ignore_case));
  if (!dtypes.empty()) {
    app.add_option("--dtype", options.dtype, "The type to compute in; double precision unless given")
        ->transform(CLI::IsMember(dtypes, CLI::ignore_case));
  }
  app.add_option("--plan", "How to choose; estimate makes no trial runs")->check(CLI::IsMember({"estimate"}));
  app.add_option("--candidate", options.candidate,
                 "Take the cheapest candidate whose name starts with these words")
      ->type_name("WORDS");
  app.add_flag("--explain", options.explain, "Also print what the planner saw and weighed");
  app.add_flag("--json", options.json, "Print the summary as one JSON object");
  app.add_option("-o,--output", options.output, "Write the result as .npy, .csv, .mtx or .txt; - prints it")
      ->type_name("FILE")
      ->check(check_output);
}

void refuse_to_replace(const std::string& input, const std::string& output, const std::string& what) {
  if (std::error_code absent; std::filesystem::equivalent(input, output, absent)) {
    throw CLI::ValidationError("--output", "the result would replace the " + what);
  }
}

template <class Choice>
void add_choice(CLI::App& app, const std::string& option, Choice& choice,
                const std::map<std::string, Choice>& choices, const std::string& help) {
  app.add_option_function<std::string>(
         option, [&choice, choices](const std::string& name) { choice = choices.at(name); }, help)
      ->transform(CLI::IsMember(choices, CLI::ignore_case));
}

void add_graph_options(CLI::App& app, GraphInput& input) {
  app.add_option("graph", input.file,
                 "An edge list, DIMACS, PACE, METIS, TNTP or a matrix; - is standard input")
      ->type_name("FILE")
      ->required()
      ->check(check_input);
  io::GraphOptions& options = input.options;
  app.add_flag("--undirected", options.undirected, "Follow each edge both ways");
  const auto check_column = [](const std::string& name) { return name.empty() ? "the column is empty" : ""; };
  app.add_option("--from", options.from, "Where edges start: a column's name, or its number from 1")
      ->type_name("COLUMN")
      ->check(check_column);
  app.add_option("--to", options.to, "Where edges end")->type_name("COLUMN")->check(check_column);
  app.add_flag_function(
      "--header,!--no-header", [&](std::int64_t votes) { options.header = votes > 0; },
      "Whether an edge list starts with a header; told by content unless given");
  using enum io::GraphFormat;
  add_choice(app, "--format", options.format,
             {{"edges", edges}, {"dimacs", dimacs}, {"metis", metis}, {"matrix", matrix}, {"tntp", tntp}},
             "Told by content unless given");
  add_choice(app, "--zero", options.zero, {{"edge", io::Zero::edge}, {"no-edge", io::Zero::no_edge}},
             "What a zero in a dense matrix means");
}

void add_weight_options(CLI::App& app, GraphInput& input, bool& unweighted) {
  auto* weight =
      app.add_option("--weight", input.options.weight, "The column of weights")
          ->type_name("COLUMN")
          ->check([](const std::string& name) { return name.empty() ? "the column is empty" : ""; });
  app.add_flag("--unweighted", unweighted, "Count edges, whatever they weigh")->excludes(weight);
}

/// Adds the files among the values of an option that takes ids.
void add_id_files(const std::vector<std::string>& values, std::vector<std::string>& files) {
  for (const std::string& value : values) {
    if (value.starts_with('@')) files.push_back(value.substr(1));
  }
}

/// Refuses what would lose a file. Empty names are none.
void check_files(const std::vector<std::string>& inputs, const std::vector<std::string>& outputs) {
  if (std::ranges::count(inputs, "-") > 1)
    throw CLI::ValidationError("standard input can hold only one file");
  std::set<std::filesystem::path> taken;
  for (const std::string& output : outputs) {
    if (output.empty()) continue;
    for (const std::string& input : inputs) refuse_to_replace(input, output, "input " + input);
    if (!taken.insert(std::filesystem::absolute(output).lexically_normal()).second) {
      throw CLI::ValidationError("two results would both go to " + output);
    }
  }
}

void add_bfs(CLI::App& parent, BfsCommand& command) {
  CLI::App& app = *parent.add_subcommand("bfs", "Search a graph breadth first");
  app.add_option("--source", command.sources, "Where to start: ID[,ID...], or @FILE with an id on each line")
      ->type_name("IDS")
      ->allow_extra_args(false)
      ->required();
  app.add_option("--limit", command.limit, "Go no deeper than this many edges")
      ->check(CLI::Range(std::int64_t{0}, std::int64_t{unreached}).description(""));
  add_graph_options(app, command.graph);
  add_common_options(app, command, {});
  app.callback([&] {
    std::vector<std::string> inputs{command.graph.file};
    add_id_files(command.sources, inputs);
    check_files(inputs, {command.output, ids_path(command.output)});
    run(command);
  });
}

void check_apsp_files(const ApspCommand& command) {
  using enum io::VectorFormat;
  const auto format = output_format(command.output);
  if ((command.centrality || !command.path.empty()) && (format == npy || format == matrix_market)) {
    throw CLI::ValidationError("--output", "this result is CSV: the name must end in .csv or .txt, or be -");
  }
  if (command.pairs && format == npy)
    throw CLI::ValidationError("--output", "pairs go to .csv, .txt, .mtx or -");
  if (output_format(command.predecessors) == matrix_market || is_standard_output(command.predecessors)) {
    throw CLI::ValidationError("--predecessors", "the name must end in .npy, .csv or .txt");
  }
  std::vector<std::string> inputs{command.graph.file};
  for (const auto* values : {&command.sources, &command.targets, &command.terminals, &command.path}) {
    add_id_files(*values, inputs);
  }
  check_files(inputs, files_written(command));
}

void add_apsp(CLI::App& parent, ApspCommand& command) {
  CLI::App& app =
      *parent.add_subcommand("apsp", "Find the shortest paths between all pairs of vertices, or some");
  const auto add_ids = [&](const char* name, std::vector<std::string>& values, const char* help) {
    return app.add_option(name, values, help)->type_name("IDS")->allow_extra_args(false);
  };
  auto* sources = add_ids("--sources", command.sources, "The rows: ID[,ID...], or @FILE; all unless given");
  auto* targets = add_ids("--targets", command.targets, "The columns; all unless given");
  add_ids("--terminals", command.terminals,
          "Vertices that a route may start or end at, but not pass through");
  auto* zones = app.add_flag("--zones", command.zones,
                             "Take a TNTP network's zones, or the terminals, as sources and targets")
                    ->excludes(sources, targets);
  auto* limit = app.add_option("--limit", command.limit, "Count a greater distance as unreachable")
                    ->type_name("D")
                    ->check([](const std::string& word) { return word.empty() ? "the limit is empty" : ""; });
  auto* pairs =
      app.add_flag("--pairs", command.pairs, "Write a line for each pair that has a route, and no table");
  auto* centrality = app.add_flag("--centrality", command.centrality,
                                  "Write each source's closeness, eccentricity and mean distance")
                         ->excludes(pairs);
  auto* predecessors = app.add_option("--predecessors", command.predecessors,
                                      "Write the vertex before each target, as .npy or .csv")
                           ->type_name("FILE")
                           ->check(check_output)
                           ->excludes(targets, zones, pairs, centrality);
  add_ids("--path", command.path, "Find one shortest route")
      ->type_name("U,V")
      ->excludes(sources, targets, zones, limit, pairs, centrality, predecessors);
  add_graph_options(app, command.graph);
  add_weight_options(app, command.graph, command.unweighted);
  app.add_option("--budget", command.budget_bytes,
                 "Working memory, such as 2GB; up to half of the memory unless given")
      ->type_name("SIZE")
      ->transform(CLI::AsSizeValue(true).description(""));
  add_common_options(app, command, {"f64", "f32", "i64", "i32"});
  app.callback([&] {
    check_apsp_files(command);
    run(command);
  });
}

CLI::Option* add_input(CLI::App& app, const char* name, std::string& file, const char* help) {
  return app.add_option(name, file, help)->type_name("FILE")->check(check_input);
}

void add_matrix(CLI::App& app, std::string& file) {
  add_input(app, "matrix", file, "Matrix Market, Harwell-Boeing or Rutherford-Boeing; - is standard input")
      ->required();
}

void add_iteration_options(CLI::App& app, IterationOptions& options) {
  app.add_option("--tolerance", options.tolerance, "The residual to reach")
      ->check(CLI::NonNegativeNumber.description(""));
  app.add_option("--max-iterations", options.most_iterations, "Fail after so many")
      ->check(CLI::PositiveNumber.description(""));
  app.add_option("--history", options.history, "Write the residual of each iteration, even on failure")
      ->type_name("FILE")
      ->check([](const std::string& path) {
        return path == "-" ? "the history needs a file" : check_output(path);
      });
  add_common_options(app, options, {"f64", "f32"});
}

void add_solve(CLI::App& parent, SolveCommand& command) {
  CLI::App& app = *parent.add_subcommand(
      "solve", "Solve A x = b by conjugate gradients; A is symmetric positive definite");
  add_matrix(app, command.matrix);
  add_input(app, "--b", command.b, "The right-hand side, as .npy, .mtx or text; all ones unless given");
  add_input(app, "--guess", command.guess, "Where to start; zero unless given");
  app.add_flag("--jacobi", command.jacobi, "Precondition with the diagonal");
  add_iteration_options(app, command);
  app.callback([&] {
    check_files({command.matrix, command.b, command.guess}, {command.output, command.history});
    run(command);
  });
}

void add_pagerank(CLI::App& parent, PageRankCommand& command) {
  CLI::App& app = *parent.add_subcommand("pagerank", "Rank the vertices of a graph");
  add_graph_options(app, command.graph);
  add_weight_options(app, command.graph, command.unweighted);
  app.add_option("--damping", command.damping, "The chance of following an edge")
      ->capture_default_str()
      ->check([](const std::string& word) {
        const double damping = io::to_real(word).value_or(-1);
        return damping >= 0 && damping < 1 ? ""
                                           : "'" + word + "' is not a number of at least 0 and less than 1";
      });
  auto* seeds = app.add_option("--seeds", command.seeds, "Jump only to these: ID[,ID...], or @FILE")
                    ->type_name("IDS")
                    ->allow_extra_args(false);
  add_input(app, "--personalization", command.personalization,
            "Jump by these weights: an id and a weight on each line")
      ->excludes(seeds);
  add_input(app, "--dangling", command.dangling,
            "The same for vertices with no edge out; as for jumps unless given");
  add_iteration_options(app, command);
  app.callback([&] {
    std::vector<std::string> inputs{command.graph.file, command.personalization, command.dangling};
    add_id_files(command.seeds, inputs);
    check_files(inputs, {command.output, ids_path(command.output), command.history});
    run(command);
  });
}

void add_spmv(CLI::App& parent, SpmvCommand& command) {
  CLI::App& app = *parent.add_subcommand("spmv", "Multiply a sparse matrix by a vector");
  add_matrix(app, command.matrix);
  add_input(app, "--x", command.x, "The vector, as .npy, .mtx or text; all ones unless given");
  CLI::Option* transpose = app.add_flag("--transpose", command.transpose, "Multiply by the transpose");
  app.add_flag("--adjoint", command.adjoint, "Multiply by the conjugate transpose")->excludes(transpose);
  app.add_option("--products", command.products, "Plan for this many products; many unless given")
      ->check(CLI::Range(std::int64_t{1}, std::numeric_limits<std::int64_t>::max()).description(""));
  add_common_options(app, command, {"f64", "f32", "c128", "c64"});
  app.callback([&] {
    if (command.matrix == "-" && command.x == "-") {
      throw CLI::ValidationError("--x", "standard input cannot hold both the matrix and the vector");
    }
    refuse_to_replace(command.matrix, command.output, "matrix");
    run(command);
  });
}

void add_chain(CLI::App& parent, ChainCommand& command) {
  CLI::App& app = *parent.add_subcommand("chain", "Find the cheapest order to multiply a chain of matrices");
  app.add_option("dimensions", command.input,
                 "Such as 40 2 50 3 60, or a file with one chain a line; - is standard input")
      ->required()
      ->check([](const std::string& word) { return word.empty() ? "an argument is empty" : ""; });
  add_common_options(app, command, {});
  app.get_option("--device")->description("Where to run; auto is the CPU, and cuda is refused");
  app.get_option("--output")->description("Write each cost and order as CSV, to .csv or .txt; - prints them");
  app.callback([&] {
    const auto format = output_format(command.output);
    if (format == io::VectorFormat::npy || format == io::VectorFormat::matrix_market) {
      throw CLI::ValidationError("--output", "orders are text: the name must end in .csv or .txt, or be -");
    }
    refuse_to_replace(command.input.front(), command.output, "chains");
    run(command);
  });
}

void add_kernel_options(CLI::App& app, KernelInput& input) {
  KernelLaunch& launch = input.launch;
  app.add_option("file", launch.file, "CUDA source, which may have host code, or PTX")
      ->type_name("FILE")
      ->required()
      ->check(check_input);
  const auto add_extents = [&](const std::string& name, Dim3& extents, const std::string& help) {
    app.add_option(name, help)->type_name("X[,Y[,Z]]")->required()->check([&](const std::string& text) {
      return read_extents(text, extents);
    });
  };
  add_extents("--size", launch.size, "The problem's size, in threads");
  add_extents("--block", launch.block, "The block in use today");
  app.add_option("--kernel", launch.kernel, "Its name, with any template arguments")->type_name("NAME");
  app.add_option("--grid", launch.grid,
                 "Such as 'ceil(n / block.x), 4'; size / block, rounded up, unless given")
      ->type_name("EXPR");
  app.add_option("--shared", launch.shared, "Bytes of dynamic shared memory, such as '4 * threads'")
      ->type_name("EXPR");
  const auto add_list = [&](const std::string& name, auto& list, const std::string& form,
                            const std::string& help) {
    return app.add_option(name, list, help)->type_name(form)->allow_extra_args(false);
  };
  add_list("--arg", input.arguments, "NAME=VALUE", "n=4096, 'a=f32[n]' (random), 'k=i32[n]:0..9' or b=@b.npy")
      ->check([](const std::string& text) { return text.find('=') + 1 > 1 ? "" : "write NAME=VALUE"; });
  add_list("--macro", launch.macros, "NAME=EXPR", "A macro that follows the block, such as TILE=block.x");
  add_list("-D,--define", launch.defines, "NAME[=VALUE]", "Define a macro");
  add_list("-I,--include", launch.include_folders, "FOLDER", "Look for headers there");
}

void add_advise(CLI::App& parent, AdviseCommand& command) {
  CLI::App& app = *parent.add_subcommand("advise", "Find the best block shape for a kernel, with no GPU");
  add_kernel_options(app, command.kernel);
  add_common_options(app, command, {});
  for (const char* name : {"--plan", "--candidate", "--output"}) app.remove_option(app.get_option(name));
  app.get_option("--device")
      ->description("The card to advise for; cpu is an H100, and so is auto with no GPU");
  add_choice(app, "--plan", command.measures, {{"estimate", false}, {"measure", true}},
             "measure also times the best few on the GPU");
  app.add_option("--profiled-block", command.profiled_block)->group("");
  app.add_option("--trials", command.trials, "How many it times; 5 unless given")
      ->check(CLI::Range(1, 1000).description(""));
  app.add_option("--report", command.report, "Write a report with a heat map of the shapes")
      ->type_name("FILE.html")
      ->check(check_input);
  app.add_option("-o,--output", command.output, "Write every shape's time in the T4 format; - prints it")
      ->type_name("FILE.json")
      ->check(check_input);
  app.callback([&] {
    for (const std::string& output : {command.output, command.report})
      refuse_to_replace(command.kernel.launch.file, output, "kernel");
    run(command);
  });
}

void add_scalar(CLI::App& parent, ScalarCommand& command) {
  CLI::App& app =
      *parent.add_subcommand("scalar", "Find a kernel's uniform work, and simulate a scalar pipeline");
  add_kernel_options(app, command.kernel);
  Architecture& design = command.design;
  add_choice(app, "--unit", design.unit,
             {{"none", ScalarUnit::none}, {"integer", ScalarUnit::integer}, {"full", ScalarUnit::full}},
             "The design's scalar unit; full unless given");
  add_choice(app, "--scheduler", design.scheduler,
             {{"round-robin", WarpScheduler::round_robin},
              {"greedy-then-oldest", WarpScheduler::greedy_then_oldest},
              {"scalar-aware", WarpScheduler::scalar_aware}},
             "Its warp scheduler; scalar-aware unless given");
  add_choice(app, "--dispatch", design.dual_dispatch, {{"single", false}, {"dual", true}},
             "dual, the default, issues a scalar beside a vector instruction");
  add_choice(app, "--warp-size", design.warp_size, {{"16", 16}, {"32", 32}, {"64", 64}}, "32 unless given");
  app.add_flag("--sub-warps", design.sub_warps, "Skip groups of 8 lanes that are all idle");
  add_choice(app, "--device", command.backend, {{"auto", Backend::automatic}, {"cpu", Backend::cpu}},
             "The simulator runs on the CPU");
  app.add_flag("--explain", command.explain, "Print every source line, and pipelines, stalls and energy");
  app.add_flag("--json", command.json, "Print everything as one JSON object");
  app.add_option("--report", command.report, "Write everything as a page")
      ->type_name("FILE.html")
      ->check(check_input);
  app.callback([&] {
    refuse_to_replace(command.kernel.launch.file, command.report, "kernel");
    run(command);
  });
}

int parse_and_run(int argc, char** argv) {
  CLI::App app("Sparse products, graph searches and matrix chains, planned by a model of the device.",
               "warpfit");
  app.set_version_flag("--version", "warpfit " WARPFIT_VERSION);
  app.require_subcommand(0, 1);
  app.failure_message([](const CLI::App* /*app*/, const CLI::Error& error) {
    const std::string cause = error.what();
    const std::string name = "warpfit: ";  // CLI11 starts some messages with it already.
    return (cause.starts_with(name) ? "" : name) + cause + "\nRun with --help for the usage.\n";
  });
  SpmvCommand spmv;
  add_spmv(app, spmv);
  SolveCommand solve;
  add_solve(app, solve);
  PageRankCommand pagerank;
  add_pagerank(app, pagerank);
  BfsCommand bfs;
  add_bfs(app, bfs);
  ApspCommand apsp;
  add_apsp(app, apsp);
  ChainCommand chain;
  add_chain(app, chain);
  AdviseCommand advise;
  add_advise(app, advise);
  ScalarCommand scalar;
  add_scalar(app, scalar);
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    std::ostringstream help;
    if (app.exit(error, help) != 0) return exit_bad_usage;
    write_output("-", [&](const io::Sink& sink) { sink(help.view()); });
    return 0;
  }
  if (!app.get_subcommands().empty()) return 0;
  std::cerr << app.help();
  return exit_bad_usage;
}

}  // namespace
}  // namespace warpfit::cli

int main(int argc, char** argv) {
  try {
    return warpfit::cli::parse_and_run(argc, argv);
  } catch (const std::bad_alloc&) {
    std::cerr << "warpfit: out of memory\n";
  } catch (const std::exception& error) {
    std::cerr << "warpfit: " << error.what() << '\n';
  }
  return warpfit::cli::exit_bad_input;
}
