#include "grammar.hpp"

#include <CLI/CLI.hpp>
#include <cmath>
#include <iostream>
#include <sstream>

#include "io/numbers.hpp"
#include "io/text.hpp"
#include "output.hpp"

namespace warpfit::cli {
namespace {

/// CLI11 would list all that each option excludes, which buries the rest.
class ShortHelp : public CLI::Formatter {
  std::string make_option_opts(const CLI::Option* option) const override {
    const bool is_flag = option->get_items_expected_max() == 0;
    return is_flag ? "" : ' ' + option->get_type_name() + (option->get_required() ? " (required)" : "");
  }

  std::string make_option_name(const CLI::Option* option, bool is_positional) const override {
    const std::string name = CLI::Formatter::make_option_name(option, is_positional);
    return name.substr(0, name.find('{'));  // Not "--no-header{false}".
  }
};

/// "1.5GB", "64 KiB", "2g". Numbers are read here, as CLI11 takes "1,5" for 15 and "010" for 8.
std::size_t to_bytes(const std::string& word) {
  const std::string text = io::lower_case(word);
  const std::size_t digits = text.find_last_of("0123456789") + 1;
  std::string unit = text.substr(digits);
  std::erase(unit, ' ');
  if (unit.ends_with('b')) unit.pop_back();
  const double base = unit.size() == 2 && unit[1] == 'i' ? 1024 : 1000;
  if (base == 1024) unit.pop_back();
  const std::size_t power = unit.size() == 1 ? std::string_view("kmgt").find(unit) + 1 : 0;
  const double bytes = io::to_real(text.substr(0, digits)).value_or(-1) * std::pow(base, power);
  if ((power == 0 && !unit.empty()) || bytes < 0 || bytes > 0x1p62)
    throw InputError(io::quote(word) + " is not a size, such as 1.5GB");
  return static_cast<std::size_t>(std::ceil(bytes));
}

}  // namespace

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
  return parsed(names, [&bytes](const std::string& word) { bytes = to_bytes(word); }, help).form("SIZE");
}

Option Grammar::word(const std::string& names, const std::vector<std::string>& words,
                     const std::function<void(const std::string&)>& take, const std::string& help) {
  std::string form;
  for (const std::string& each : words) form += (form.empty() ? "" : "|") + each;
  const auto take_known = [words, take, form](const std::string& given) {
    const std::string name = io::lower_case(given);
    if (std::ranges::count(words, name) == 0) throw InputError(io::quote(given) + " is not one of " + form);
    take(name);
  };
  return parsed(names, take_known, help).form(form);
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
  const auto take_number = [take](const std::string& word) {
    const double number = io::to_real(word).value_or(NAN);
    if (std::isnan(number)) throw InputError(io::quote(word) + " is not a number, such as 2.5 or 1e-6");
    take(number);
  };
  return parsed(names, take_number, help).form("X");
}

Option Grammar::add_integer(const std::string& names, const std::function<void(std::int64_t)>& take,
                            const std::string& help, std::int64_t least, std::int64_t most) {
  const auto take_number = [take, least, most](const std::string& word) {
    const auto number = io::to_natural(word);
    if (!number || std::cmp_less(*number, least) || std::cmp_greater(*number, most)) {
      throw InputError(
          io::join(io::quote(word), " is not a whole number from ", least,
                   most < std::numeric_limits<std::int64_t>::max() ? io::join(" to ", most) : " on"));
    }
    take(static_cast<std::int64_t>(*number));
  };
  return parsed(names, take_number, help).form("N");
}

bool parse_and_run(int argc, char** argv, const std::string& description,
                   const std::function<void(Grammar&)>& declare) {
  CLI::App app(description, "warpfit");
  app.formatter(std::make_shared<ShortHelp>());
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
