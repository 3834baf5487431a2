#include "kernel/advise/counters.hpp"

#include <algorithm>
#include <cstdlib>
#include <sstream>

#include "kernel/advise/reasons.hpp"

namespace warpfit::kernel {
namespace {

constexpr const char* load_sectors = "l1tex__t_sectors_pipe_lsu_mem_global_op_ld.sum";
constexpr const char* store_sectors = "l1tex__t_sectors_pipe_lsu_mem_global_op_st.sum";
constexpr const char* load_requests = "l1tex__t_requests_pipe_lsu_mem_global_op_ld.sum";
constexpr const char* store_requests = "l1tex__t_requests_pipe_lsu_mem_global_op_st.sum";
constexpr const char* conflicts = "l1tex__data_bank_conflicts_pipe_lsu_mem_shared.sum";
constexpr const char* l2_reads = "lts__t_sectors_op_read.sum";
constexpr const char* instructions = "smsp__inst_executed.sum";
constexpr const char* lane_instructions = "smsp__thread_inst_executed.sum";
constexpr const char* all_cycles = "sm__cycles_active.sum";
constexpr const char* mean_cycles = "sm__cycles_active.avg";
constexpr const char* most_cycles = "sm__cycles_active.max";
constexpr const char* occupancy = "sm__warps_active.avg.pct_of_peak_sustained_active";
constexpr const char* blocks = "launch__grid_size";
constexpr std::array metrics{
    load_sectors,      store_sectors, load_requests, store_requests, conflicts, l2_reads, instructions,
    lane_instructions, all_cycles,    mean_cycles,   most_cycles,    occupancy, blocks};

constexpr double schedulers = 4;
constexpr double start_cycles = 160;  // Of a block.
constexpr double least_gain = 0.03;   // Of the time.
constexpr int most_complaints = 4;

/// A counter that the card lacks counts as zero.
struct Reading {
  const Counters& counters;

  double operator[](const char* name) const {
    return counters.contains(name) ? counters.find(name)->second : 0;
  }
  [[nodiscard]] double ratio(const char* of, const char* to) const {
    return (*this)[of] / std::max(1.0, (*this)[to]);
  }
};

}  // namespace

std::vector<Counters> parse_counters(const std::string& printed) {
  std::map<long, Counters> launches;
  std::istringstream lines(printed);
  for (std::string line; std::getline(lines, line);) {
    const auto* metric = std::ranges::find_if(metrics, [&](const char* name) {
      return line.find('"' + std::string(name) + '"') != std::string::npos;
    });
    if (metric == metrics.end() || !line.starts_with('"')) continue;
    std::string value = line.substr(line.rfind(",\"") + 2);
    std::erase(value, ',');
    launches[std::strtol(line.c_str() + 1, nullptr, 10)][*metric] = std::strtod(value.c_str(), nullptr);
  }
  std::vector<Counters> all(launches.size());
  std::ranges::transform(launches, all.begin(), [](const auto& launch) { return launch.second; });
  return all;
}

std::string complaints_in(const std::string& printed) {
  std::string complaints;
  std::istringstream lines(printed);
  int count = 0;
  for (std::string line; count < most_complaints && std::getline(lines, line);) {
    if (line.empty() || line.starts_with('"') || line.starts_with("==PROF==")) continue;
    if (line.starts_with("==")) line.erase(0, line.find(' ') + 1);
    complaints += (count++ == 0 ? ": " : "; ") + line;
  }
  return complaints;
}

std::vector<Counters> read_counters(const std::vector<std::string>& command,
                                    const std::vector<std::string>& kernels) {
  const std::string ncu = find_tool("ncu");
  if (ncu.empty()) throw Error("Nsight Compute (ncu) is not installed");
  std::string list;
  for (const char* metric : metrics) list += (list.empty() ? "" : ",") + std::string(metric);
  std::string pattern;
  for (const std::string& kernel : kernels)
    pattern += (pattern.empty() ? "" : "|") + std::string(base_name(kernel));
  // It would otherwise lock the GPU's clocks, which others may be using.
  std::vector<std::string> words{ncu,
                                 "--csv",
                                 "--print-units",
                                 "base",
                                 "--clock-control",
                                 "none",
                                 "--target-processes",
                                 "application-only",
                                 "--metrics",
                                 list,
                                 "--kernel-name",
                                 "regex:^(" + pattern + ")$"};
  words.insert(words.end(), command.begin(), command.end());
  std::string printed;
  const bool succeeded = Workshop().run(words, printed);
  if (printed.find("ERR_NVGPUCTRPERM") != std::string::npos) throw Error("this machine does not allow it");
  std::vector<Counters> launches = parse_counters(printed);
  if (succeeded && !launches.empty()) return launches;
  throw Error("ncu failed" + complaints_in(printed));
}

std::vector<Reason> explain_gap(const Counters& before, const Counters& after) {
  const Reading a{before};
  const Reading b{after};
  const double multiprocessors = std::max(1.0, a.ratio(all_cycles, mean_cycles));
  const double cycles = a[most_cycles];
  const auto saved = [&](const char* name) { return (a[name] - b[name]) / multiprocessors; };
  const auto lost_share = [](double was, double is) { return is > 0 ? 1 - was / is : 0; };
  const auto of_ratio = [&](const char* cause, const char* of, const char* to, const char* unit,
                            double scale = 1) {
    return Reason{cause, of, change(scale * a.ratio(of, to), scale * b.ratio(of, to), unit)};
  };
  const auto of_count = [&](const char* cause, const char* name, const char* unit) {
    return Reason{cause, name, change(a[name], b[name], unit)};
  };
  const bool by_loads = saved(load_sectors) > saved(store_sectors);
  const double issue_cycles = a[instructions] / schedulers / multiprocessors;
  // Each gain is in cycles of one multiprocessor.
  std::vector<Reason> reasons = largest_first(
      {{saved(load_sectors) + saved(store_sectors),
        of_ratio("coalescing", by_loads ? load_sectors : store_sectors,
                 by_loads ? load_requests : store_requests, "sectors a request")},
       {saved(conflicts), of_count("bank conflicts", conflicts, "conflicts")},
       {saved(l2_reads), of_count("reuse", l2_reads, "sectors read from L2")},
       {issue_cycles *
            lost_share(a.ratio(lane_instructions, instructions), b.ratio(lane_instructions, instructions)),
        of_ratio("divergence", lane_instructions, instructions, "lanes active")},
       {issue_cycles * lost_share(b[lane_instructions], a[lane_instructions]),
        of_count("overhead", instructions, "warp instructions")},
       {cycles * lost_share(a.ratio(mean_cycles, most_cycles), b.ratio(mean_cycles, most_cycles)),
        of_ratio("tail wave", mean_cycles, most_cycles, "percent of the multiprocessors busy", 100)},
       {start_cycles * saved(blocks) *
            std::min(1.0, start_cycles * a[blocks] / multiprocessors / std::max(1.0, cycles)),
        of_count("block starts", blocks, "blocks to start")}},
      least_gain * cycles);
  // Occupancy moves with all the others, so it is named only where they are silent.
  if (reasons.empty() && lost_share(a[occupancy], b[occupancy]) > least_gain)
    reasons.push_back(of_count("occupancy", occupancy, "percent of the warps resident"));
  return reasons;
}

}  // namespace warpfit::kernel
