// warpfit chain: reads chains of matrices, and gives each its least cost and an order of that cost.
#include "warpfit/chain.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "chain/batch.hpp"
#include "files.hpp"
#include "io/numbers.hpp"
#include "io/scanner.hpp"
#include "io/text.hpp"
#include "options.hpp"
#include "output.hpp"
#include "summary.hpp"
#include "timing.hpp"
#include "unpack.hpp"

namespace warpfit::cli {
namespace {

struct Chains {
  std::vector<std::uint64_t> dimensions;
  std::vector<std::size_t> offsets{0};

  [[nodiscard]] std::size_t size() const { return offsets.size() - 1; }
};

constexpr std::string_view times_sign = "\xC3\x97";

/// The length of the separator that `text` starts with, or 0. Brackets and quotes only dress a list.
std::size_t separator_at(std::string_view text) {
  if (io::is_digit(text.front())) return 0;
  if (text.starts_with(times_sign)) return times_sign.size();
  return std::string_view(" \t\r,;xX[]()\"").find(text.front()) == std::string_view::npos ? 0 : 1;
}

/// A spreadsheet's errors, such as #N/A and #REF!, stand where a dimension should and are no comments.
std::string_view without_comment(std::string_view line) {
  const std::size_t start = line.find('#');
  if (start == std::string_view::npos) return line;
  const std::size_t end = line.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ", start + 1);
  const bool is_error = end > start + 1 && end == line.find_first_of("/!?", start) && end < line.size();
  return is_error ? line : line.substr(0, start);
}

/// The words of a line, up to any comment.
class Words {
 public:
  explicit Words(std::string_view line) {
    line = without_comment(line);
    while (!line.empty()) {
      std::size_t length = 0;
      while (length < line.size() && separator_at(line.substr(length)) == 0) ++length;
      if (length > 0) words_.push_back(line.substr(0, length));
      line.remove_prefix(length > 0 ? length : separator_at(line));
    }
  }

  [[nodiscard]] std::size_t size() const { return words_.size(); }
  std::string_view operator[](std::size_t i) const { return words_[i]; }

  /// What stands between word i and the one before.
  [[nodiscard]] std::string_view gap(std::size_t i) const { return {words_[i - 1].end(), words_[i].begin()}; }

  [[nodiscard]] std::string_view with_previous(std::size_t i) const {
    return {words_[i - 1].begin(), words_[i].end()};
  }

  /// As in "40x2, 2x50": the shapes of the matrices, which give each inner dimension twice.
  [[nodiscard]] bool are_shapes() const {
    if (size() < 4 || size() % 2 != 0) return false;
    for (std::size_t i = 1; i < size(); ++i) {
      const bool is_times = gap(i).find_first_of("xX\xC3") != std::string_view::npos;
      if (is_times != (i % 2 == 1)) return false;
    }
    return true;
  }

 private:
  std::vector<std::string_view> words_;
};

/// Refuses a line in which a separator may be part of a number, or a number is left out.
void require_plain_gaps(std::string_view line, const Words& words) {
  if (std::string_view(line.begin(), words[0].begin()).find_first_of(",;") != std::string_view::npos) {
    io::fail(line, "a dimension is missing before ", io::quote(words[0]));
  }
  bool mixed = false;
  bool has_columns = false;  // As where a comma is the decimal sign.
  for (std::size_t i = 1; i < words.size(); ++i) {
    const std::string_view gap = words.gap(i);
    if (gap.find_first_of("[]()") != std::string_view::npos) {
      io::fail(gap, "a list ends within ", io::quote(words.with_previous(i)),
               "; write one chain a line, as 40 2 50 or as 40x2, 2x50");
    }
    if (std::ranges::count(gap, ',') + std::ranges::count(gap, ';') > 1 ||
        std::ranges::count(gap, '\t') > 1) {
      io::fail(gap, "a dimension is missing in ", io::quote(words.with_previous(i)));
    }
    mixed = mixed || gap != ",";
    has_columns = has_columns || std::ranges::any_of(gap, [](char c) { return c == ';' || c == '\t'; });
  }
  for (std::size_t i = 1; i < words.size(); ++i) {
    const bool is_group = words[i].size() == 3 && std::ranges::all_of(words[i], io::is_digit);
    const bool after_comma = words.gap(i) == ",";
    if ((is_group && words[i].front() == '0') || (after_comma && (has_columns || (is_group && mixed)))) {
      io::fail(words[i], io::quote(words.with_previous(i)),
               " may be one number or two; write plain digits, with one kind of separator");
    }
  }
}

std::uint64_t to_dimension(std::string_view word) {
  if (word.size() > 4 && word.size() < 8 && word[word.size() - 4] == '.' &&
      std::ranges::all_of(word.substr(word.size() - 3), io::is_digit)) {
    io::fail(word, io::quote(word), " may be a fraction or thousands; write plain digits");
  }
  if (const auto dimension = io::to_natural(word)) return *dimension;
  const auto real = io::to_real(word);
  io::fail(word, "the dimension ", io::quote(word),
           !real || std::isnan(*real) ? " is not a number"
           : *real < 0                ? " is negative"
           : *real >= 0x1p64          ? " is too large: the limit is 2^64 - 1"
           : *real >= 0x1p53          ? " is not exact; write plain digits"
                                      : " is not a whole number");
}

/// A line with no words adds nothing.
void read_line(std::string_view line, Chains& chains) {
  const Words words(line);
  if (words.size() == 0) return;
  require_plain_gaps(line, words);
  const bool shapes = words.are_shapes();
  for (std::size_t i = 0; i < words.size(); ++i) {
    const std::uint64_t dimension = to_dimension(words[i]);
    if (!shapes || i == 0 || i % 2 == 1) {
      chains.dimensions.push_back(dimension);
    } else if (dimension != chains.dimensions.back()) {
      io::fail(words[i], "matrix ", i / 2, " has ", chains.dimensions.back(), " columns, and the next has ",
               dimension, " rows");
    }
  }
  if (words.size() < 2) io::fail(line, "a chain needs at least two dimensions, all on one line");
  if (chain::width_of(std::span(chains.dimensions).subspan(chains.offsets.back())) ==
      chain::Width::too_wide) {
    io::fail(line, chain::too_wide_cause);
  }
  chains.offsets.push_back(chains.dimensions.size());
}

Chains read_chains(io::Text& text) {
  Chains chains;
  for (io::Scanner scanner(text.view()); !scanner.rest().empty();) read_line(scanner.line(), chains);
  if (chains.size() == 0) io::fail(text.view(), "there is no chain: a line needs at least two dimensions");
  return chains;
}

Chains load_chains(const std::string& path) {
  const std::string name = input_name(path);
  const Unpacked file = io::with_name(name, [&] { return unpack(read_file(path)); });
  return io::read_text(file.bytes.view, name, read_chains);
}

Chains chain_of(const std::vector<std::string>& arguments) {
  std::string line;
  for (const std::string& argument : arguments) line += argument + ' ';
  std::ranges::replace(line, '\n', ' ');
  io::Text text(line);
  return read_chains(text);
}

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
    for (std::size_t c = 0; c < costs_.size(); ++c) sink(to_string(costs_[c]) + ',' + order(c) + '\n');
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

}  // namespace

void run(const ChainCommand& command) {
  if (!command.output.empty()) require_writable(command.output);
  // The CPU orders chains about as fast as they are read, so one run never repays starting CUDA.
  CommonOptions options = command;
  if (options.backend == Backend::automatic) options.backend = Backend::cpu;
  Summary summary(options);

  Stopwatch stopwatch;
  const bool from_file = names_file(command.input);
  const std::string& path = command.input.front();
  const Chains chains = from_file ? load_chains(path) : chain_of(command.input);
  const double read_us = stopwatch.lap_us();
  const ChainPlan plan(chains.dimensions, chains.offsets, {options.backend, command.candidate});
  const double planning_us = stopwatch.lap_us();
  Results results(chains, plan);
  stopwatch.lap_us();
  results.solve(plan);
  const double solving_us = stopwatch.lap_us();

  if (!command.output.empty()) {
    write_output(command.output, [&](const io::Sink& sink) { results.write_csv(sink); });
  }
  if (!wants_summary(command)) return;
  const std::size_t matrices = chains.dimensions.size() - chains.size();
  std::string input = fmt::format("{} {}", matrices, matrices == 1 ? "matrix" : "matrices");
  if (chains.size() > 1) input += fmt::format(" in {} chains", chains.size());
  if (from_file) input = fmt::format("{}: {}, read in {}", input_name(path), input, format_time(read_us));
  summary.add("input", input,
              {{"file", from_file ? Json(path) : Json()},
               {"chains", chains.size()},
               {"matrices", matrices},
               {"read_us", read_us}});
  summary.add_plan(plan.explain(), plan.backend(), planning_us, solving_us);
  results.add_to(summary, command.json);
  summary.print();
}

}  // namespace warpfit::cli
