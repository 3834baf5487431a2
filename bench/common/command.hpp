// What the benchmark programs share of their command lines.
#pragma once

#include <CLI/CLI.hpp>
#include <functional>
#include <string>
#include <vector>

#include "inputs/sets.hpp"

namespace warpfit::bench {

struct CommonOptions {
  Selection selection;
  std::vector<std::string> dtypes{"f64"};
  std::string output = "results.jsonl";
};

/// An option that takes several values, with commas between them.
template <class T>
CLI::Option* add_list(CLI::App& app, const char* name, std::vector<T>& values, const char* help) {
  return app.add_option(name, values, help)->delimiter(',');
}

/// Parses and works, and returns the status with which to exit. `work` says whether every result was right.
int run_command(int argc, char** argv, const char* description,
                const std::function<void(CLI::App&)>& add_options, const std::function<bool()>& work);

/// A program that runs sets of matrices.
struct Program {
  const char* description;
  CommonOptions& options;
  std::function<void(CLI::App&)> add_own_options;
  std::function<bool()> work;

  int run(int argc, char** argv) const;
};

}  // namespace warpfit::bench
