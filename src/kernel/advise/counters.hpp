// Hardware counters, read by Nsight Compute. They only explain: no advice depends on them.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "warpfit/advise.hpp"

namespace warpfit::kernel {

/// Of one launch, by ncu's names.
using Counters = std::map<std::string, double, std::less<>>;

/// Runs `command` under ncu, and returns the counters of each launch of these kernels. Throws an Error that
/// says why if ncu is missing or the machine refuses.
std::vector<Counters> read_counters(const std::vector<std::string>& command,
                                    const std::vector<std::string>& kernels);

/// From what `ncu --csv` prints.
std::vector<Counters> parse_counters(const std::string& printed);

/// What ncu and the command said besides counters, each line after a colon or a semicolon.
std::string complaints_in(const std::string& printed);

/// The counters that explain why `after` is faster, from the largest gain down. Each `place` is a counter's
/// name.
std::vector<Reason> explain_gap(const Counters& before, const Counters& after);

}  // namespace warpfit::kernel
