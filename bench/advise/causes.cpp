#include "advise/tasks.hpp"
#include "core/gpu.hpp"
#include "kernel/advise/advisor.hpp"
#include "kernel/advise/counters.hpp"

namespace warpfit::bench {

void launch_pairs(const Suite& suite) {
  for (const KernelCase& each : suite.cases) {
    const kernel::Subject subject(each.launch, suite.toolchain);
    launch_once(subject, {each.launch.block, advise(subject, gpu_profile()).block});
  }
}

void name_causes(const Suite& suite, const std::vector<std::string>& launching) {
  resolve(Backend::cuda);
  std::vector<std::string> kernels;
  kernels.reserve(suite.cases.size());
  for (const KernelCase& each : suite.cases) kernels.push_back(each.launch.kernel);
  const std::vector<kernel::Counters> launches = kernel::read_counters(launching, kernels);
  const auto first = [](const std::vector<Reason>& reasons) {
    return reasons.empty() ? "" : reasons[0].cause;
  };
  std::cout << "case,card,advised,interpreted_cause,counted_cause,counted\n";
  for (std::size_t i = 0; i < suite.cases.size(); ++i) {
    const Advice advice = advise(kernel::Subject(suite.cases[i].launch, suite.toolchain), gpu_profile());
    const std::vector<Reason> counted = kernel::explain_gap(launches.at(2 * i), launches.at(2 * i + 1));
    std::cout << suite.cases[i].name << ',' << advice.device << ',' << kernel::to_text(advice.block, "x")
              << ',' << first(advice.reasons) << ',' << first(counted) << ",\""
              << (counted.empty() ? "" : counted[0].text) << "\"\n";
  }
}

}  // namespace warpfit::bench
