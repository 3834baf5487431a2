#include "grammar.hpp"

#include <CLI/CLI.hpp>
#include <iostream>
#include <sstream>

#include "output.hpp"

namespace warpfit::cli {

Option Option::form(const std::string& name) { return Option(option_->type_name(name)); }

Option Option::required() { return Option(option_->required()); }

Option Option::hidden() { return Option(option_->group("")); }

Option Option::excludes(std::initializer_list<Option> others) {
  for (const Option other : others) option_->excludes(other.option_);
  return *this;
}

Option Option::check(const std::function<std::string(const std::string&)>& objection) {
  return Option(option_->check(objection));
}

Option Option::not_empty(const std::string& what) {
  return check([what](const std::string& value) { return value.empty() ? what + " is empty" : ""; });
}

Option Grammar::flag(const std::string& names, bool& value, const std::string& help) {
  return Option(app_->add_flag(names, value, help));
}

Option Grammar::flag(const std::string& names, std::optional<bool>& value, const std::string& help) {
  return Option(app_->add_flag_function(names, [&value](std::int64_t votes) { value = votes > 0; }, help));
}

Option Grammar::text(const std::string& names, std::string& value, const std::string& help) {
  return Option(app_->add_option(names, value, help));
}

Option Grammar::parsed(const std::string& names, const std::function<void(const std::string&)>& take,
                       const std::string& help) {
  const auto take_or_refuse = [names, take](const std::string& value) {
    try {
      take(value);
    } catch (const InputError& error) {
      throw CLI::ValidationError(names, error.what());
    }
  };
  return Option(app_->add_option_function<std::string>(names, take_or_refuse, help));
}

Option Grammar::list(const std::string& names, std::vector<std::string>& values, const std::string& help) {
  return Option(app_->add_option(names, values, help)->allow_extra_args(!names.starts_with('-')));
}

Option Grammar::file(const std::string& names, std::string& path, const std::string& help) {
  return text(names, path, help).form("FILE").not_empty("the file's name");
}

Option Grammar::size(const std::string& names, std::size_t& bytes, const std::string& help) {
  return Option(app_->add_option(names, bytes, help)->transform(CLI::AsSizeValue(true).description("")))
      .form("SIZE");
}

Option Grammar::word(const std::string& names, const std::vector<std::string>& words,
                     const std::function<void(const std::string&)>& take, const std::string& help) {
  return Option(app_->add_option_function<std::string>(names, take, help)
                    ->transform(CLI::IsMember(words, CLI::ignore_case)));
}

void Grammar::describe(const std::string& name, const std::string& help) {
  app_->get_option(name)->description(help);
}

Grammar Grammar::add_subcommand(const std::string& name, const std::string& help,
                                const std::function<void()>& run) {
  return Grammar(*app_->add_subcommand(name, help)->callback([run] {
    try {
      run();
    } catch (const UsageError& error) {
      throw CLI::ValidationError(error.what());
    }
  }));
}

Option Grammar::add_real(const std::string& names, const std::function<void(double)>& take,
                         const std::string& help) {
  return Option(app_->add_option_function<double>(names, take, help)).not_empty("the number");
}

Option Grammar::add_integer(const std::string& names, const std::function<void(std::int64_t)>& take,
                            const std::string& help, std::int64_t least, std::int64_t most) {
  return Option(app_->add_option_function<std::int64_t>(names, take, help)
                    ->check(CLI::Range(least, most).description("")));
}

bool parse_and_run(int argc, char** argv, const std::string& description,
                   const std::function<void(Grammar&)>& declare) {
  CLI::App app(description, "warpfit");
  app.set_version_flag("--version", "warpfit " WARPFIT_VERSION);
  app.require_subcommand(0, 1);
  app.failure_message([](const CLI::App* /*app*/, const CLI::Error& error) {
    const std::string cause = error.what();
    const std::string name = "warpfit: ";  // CLI11 starts some messages with it already.
    return (cause.starts_with(name) ? "" : name) + cause + "\nRun with --help for the usage.\n";
  });
  Grammar grammar(app);
  declare(grammar);
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    std::ostringstream help;
    if (app.exit(error, help) != 0) return false;
    write_output("-", [&](const io::Sink& sink) { sink(help.view()); });
    return true;
  }
  if (app.get_subcommands().empty()) std::cerr << app.help();
  return !app.get_subcommands().empty();
}

}  // namespace warpfit::cli
