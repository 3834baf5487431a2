// How a subcommand declares its options. CLI11 is slow to compile, so only grammar.cpp sees it.
#pragma once

#include <cstdint>
#include <functional>
#include <initializer_list>
#include <limits>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "warpfit/error.hpp"

namespace CLI {  // NOLINT(readability-identifier-naming)
class App;
class Option;
}  // namespace CLI

namespace warpfit::cli {

/// The command line is wrong, whatever the files hold.
struct UsageError : Error {
  using Error::Error;
};

/// An option that has been declared. Each method refines it, and returns it.
class Option {
 public:
  explicit Option(CLI::Option* option) : option_(option) {}

  /// What the help shows for its value, such as FILE.
  Option form(const std::string& name);
  Option required();
  Option hidden();
  Option excludes(std::initializer_list<Option> others);

  /// `objection` returns what is wrong with a value, or nothing.
  Option check(const std::function<std::string(const std::string&)>& objection);

  /// An unset shell variable must not pass for an option that was left out.
  Option not_empty(const std::string& what);

 private:
  CLI::Option* option_;
};

/// The options of the command or of a subcommand. A name with no dash is positional.
class Grammar {
 public:
  explicit Grammar(CLI::App& app) : app_(&app) {}

  /// Returns the subcommand's grammar, and the `Command` that its options fill in before `run` gets it.
  template <class Command>
  std::pair<Grammar, Command&> subcommand(const std::string& name, const std::string& help,
                                          void (*run)(const Command&)) {
    const auto command = std::make_shared<Command>();
    return {add_subcommand(name, help, [command, run] { run(*command); }), *command};
  }

  Option flag(const std::string& names, bool& value, const std::string& help);

  /// For names such as "--header,!--no-header".
  Option flag(const std::string& names, std::optional<bool>& value, const std::string& help);

  Option text(const std::string& names, std::string& value, const std::string& help);

  /// `take` may throw an InputError, which becomes bad usage.
  Option parsed(const std::string& names, const std::function<void(const std::string&)>& take,
                const std::string& help);

  /// An option that may be repeated, or any number of positional words.
  Option list(const std::string& names, std::vector<std::string>& values, const std::string& help);

  Option file(const std::string& names, std::string& path, const std::string& help);

  /// Such as 2GB.
  Option size(const std::string& names, std::size_t& bytes, const std::string& help);

  template <class Value>
  Option real(const std::string& names, Value& value, const std::string& help) {
    return add_real(names, [&value](double given) { value = given; }, help);
  }

  template <class Value>
  Option integer(const std::string& names, Value& value, const std::string& help, std::int64_t least,
                 std::int64_t most = std::numeric_limits<std::int64_t>::max()) {
    return add_integer(names, [&value](std::int64_t given) { value = given; }, help, least, most);
  }

  /// One of `words`, in any case.
  Option word(const std::string& names, const std::vector<std::string>& words,
              const std::function<void(const std::string&)>& take, const std::string& help);

  template <class Choice>
  Option choice(const std::string& names, Choice& value,
                const std::vector<std::pair<std::string, Choice>>& choices, const std::string& help) {
    std::vector<std::string> words(choices.size());
    for (std::size_t i = 0; i < words.size(); ++i) words[i] = choices[i].first;
    const std::map<std::string, Choice> meanings(choices.begin(), choices.end());
    return word(
        names, words, [&value, meanings](const std::string& name) { value = meanings.at(name); }, help);
  }

  /// Rewords the help of an option that several subcommands share.
  void describe(const std::string& name, const std::string& help);

 private:
  Grammar add_subcommand(const std::string& name, const std::string& help, const std::function<void()>& run);
  Option add_real(const std::string& names, const std::function<void(double)>& take, const std::string& help);
  Option add_integer(const std::string& names, const std::function<void(std::int64_t)>& take,
                     const std::string& help, std::int64_t least, std::int64_t most);

  CLI::App* app_;
};

/// Runs the subcommand that the arguments name, among those that `declare` adds. Returns false on bad usage.
bool parse_and_run(int argc, char** argv, const std::string& description,
                   const std::function<void(Grammar&)>& declare);

}  // namespace warpfit::cli
