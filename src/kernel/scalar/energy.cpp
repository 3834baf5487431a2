// The constants are Horowitz's for 32 bits at 45 nm, as Han, Pool, Tran and Dally tabulate them ("Learning
// both weights and connections for efficient neural networks", 2015, figure 1). A newer process takes less of
// each, so only ratios carry over. Leakage, clocks and wires are left out.
#include "kernel/scalar/energy.hpp"

#include <numeric>

namespace warpfit::scalar {
namespace {

constexpr double integer_add_pj = 0.1;
constexpr double integer_multiply_pj = 3.1;
constexpr double real_add_pj = 0.9;
constexpr double real_multiply_pj = 3.7;
constexpr double register_pj = 1;
constexpr double sram_pj = 5;
constexpr double dram_pj = 640;

// These are this project's assumptions.
constexpr double fused_pj = real_multiply_pj + real_add_pj;
constexpr double f64_pj = 4 * fused_pj;         // A multiplier grows with the square of its width.
constexpr double instruction_pj = 4 * sram_pj;  // Fetching its 128 bits.
constexpr double l2_pj = 10 * sram_pj;

constexpr std::array arithmetic_pj{0.0, integer_add_pj, integer_multiply_pj, real_add_pj, fused_pj, f64_pj};
constexpr int sector_words = 8;

}  // namespace

std::vector<NamedFigure> energy_uj(const Counters& counters, double scale) {
  const auto issued = static_cast<double>(std::reduce(counters.issued.begin(), counters.issued.end()));
  const Events& events = counters.events;
  std::vector<NamedFigure> parts{{"fetch", instruction_pj * issued},
                                 {"arithmetic", std::inner_product(arithmetic_pj.begin(), arithmetic_pj.end(),
                                                                   events.arithmetic.begin(), 0.0)},
                                 {"registers", register_pj * events.register_words},
                                 {"l1", sram_pj * events.cache_words},
                                 {"l2", l2_pj * sector_words * counters.traffic.l2_sectors},
                                 {"dram", dram_pj * sector_words * counters.traffic.dram_sectors}};
  for (NamedFigure& part : parts) part.value *= 1e-6 * scale;
  return parts;
}

}  // namespace warpfit::scalar
