// What storing uniform indices and values once gains in the library's own product. See docs/scalar.md.
#include <iostream>

#include "gpu/race.hpp"
#include "inputs/generators.hpp"
#include "spmv/plan.hpp"

namespace warpfit::bench {
namespace {

void measure(const Gpu& gpu, const Generator& generator) {
  const Csr host = generator.make();
  const DeviceCsr matrix(gpu, host, ElementType::f64);
  const DeviceVectors vectors(gpu, host, matrix.type);
  std::vector<Contender> contenders;
  // An updatable plan keeps a value for every entry. Of these layouts, only the diagonal shares indices.
  const auto add = [&](const std::string& stored_once, const char* candidate, bool updatable) {
    const TimedPlan plan(gpu, matrix.view(), {.updatable = updatable, .candidate = candidate}, 0);
    contenders.push_back({stored_once + ',' + plan.explain().chosen().name, {plan.step(vectors)}});
  };
  add("indices and values", "diagonal", false);
  add("indices", "diagonal", true);
  add("nothing", "segmented", true);
  add("nothing", "csr", true);
  race(gpu, contenders, {in_stream});
  for (Contender& each : contenders) {
    std::cout << generator.name << ',' << gpu.facts().name << ',' << each.name << ','
              << (each.error.empty() ? std::to_string(each.us[in_stream.name]) : each.error) << '\n'
              << std::flush;
  }
}

}  // namespace
}  // namespace warpfit::bench

int main() {
  using namespace warpfit::bench;
  try {
    const Gpu gpu;
    std::cout << "matrix,card,stored_once,candidate,time_us\n";
    for (const Generator& generator : large_generators()) {
      if (generator.name == "lap7" || generator.name.ends_with("27")) measure(gpu, generator);
    }
    return 0;
  } catch (const std::exception& error) {
    std::cerr << "bench_scalar_spmv: " << error.what() << '\n';
    return 1;
  }
}
