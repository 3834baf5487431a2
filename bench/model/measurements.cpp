#include "model/measurements.hpp"

#include <fmt/format.h>

#include <ostream>
#include <sstream>

#include "unpack.hpp"
#include "warpfit/error.hpp"

namespace warpfit::bench {
namespace {

template <class Visit>
void for_each_number(PricedCandidate& candidate, Visit visit) {
  Work& work = candidate.work;
  auto& [one, other] = work.light_blocks;
  [&](auto&... numbers) { (visit(numbers), ...); }(
      candidate.measured_us, work.rounds, work.barrier, work.open_ended, work.blocks, work.warps_per_block,
      work.registers, work.bytes, work.gathers, work.gathered_bytes, work.instructions, work.chain,
      work.longest_chain, work.shared_bytes, one.blocks, one.active_warps, other.blocks, other.active_warps,
      work.fewest_rounds, work.most_rounds, work.other_us);
}

/// Counts are kept whole, and other numbers to five digits.
std::string text_of(double number) {
  const bool is_count = number < 1e7 && number == static_cast<double>(static_cast<int>(number));
  return is_count ? fmt::format("{:.0f}", number) : fmt::format("{:.5g}", number);
}

std::string take(std::istream& cells) {
  std::string cell;
  if (!std::getline(cells, cell, '\t')) throw InputError("a line of measurements ends too soon");
  return cell;
}

}  // namespace

void write_case(std::ostream& out, const Measured& measured) {
  const Label& label = measured.label;
  out << fmt::format("case\t{}\t{}\t{:d}\t{}\nfeatures", measured.operation, label.family, label.held_out,
                     label.name);
  for (const Feature& feature : measured.features)
    out << '\t' << feature.name << '\t' << text_of(feature.value);
  for (PricedCandidate candidate : measured.candidates) {
    out << "\nrun\t" << candidate.name;
    for_each_number(candidate, [&](auto number) { out << '\t' << text_of(static_cast<double>(number)); });
  }
  out << '\n' << std::flush;
}

std::vector<Measured> read_cases(const std::filesystem::path& path) {
  std::istringstream lines{std::string(cli::unpack(cli::read_file(path)).bytes.view)};
  std::vector<Measured> cases;
  for (std::string line; std::getline(lines, line);) {
    std::istringstream cells(line);
    const std::string kind = take(cells);
    if (kind == "case") {
      cases.push_back({take(cells), {take(cells), take(cells) == "1", take(cells)}});
    } else if (kind == "features" && !cases.empty()) {
      while (!cells.eof()) cases.back().features.push_back({take(cells), std::stod(take(cells))});
    } else if (kind == "run" && !cases.empty()) {
      for_each_number(cases.back().candidates.emplace_back(PricedCandidate{take(cells)}),
                      [&]<class T>(T& number) { number = static_cast<T>(std::stod(take(cells))); });
    } else {
      throw InputError(path.string() + " has a line that starts with '" + kind + "'");
    }
  }
  return cases;
}

}  // namespace warpfit::bench
