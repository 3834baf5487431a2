// Measures a suite of kernels, for training and scoring the advisor. See docs/advise.md.
#include <algorithm>
#include <string>

#include "advise/tasks.hpp"

namespace {

constexpr const char* usage =
    R"(usage: bench_advise measure  SUITE CACHE [WORDS]        time every candidate shape on the GPU
       bench_advise verify   SUITE CACHE [WORDS]        also compare outputs, between shapes and with the interpreter
       bench_advise speed    SUITE CACHE [WORDS]        time the interpreter
       bench_advise causes   SUITE CACHE [WORDS]        name what the advice cures, also from hardware counters
       bench_advise launch   SUITE CACHE [WORDS]        launch the block in use and the advised one, for a profiler
       bench_advise features SUITE CACHE TIMES [WORDS]  print the table that training takes
       bench_advise score    SUITE CACHE TIMES [WORDS]  compare the advice with the best shape and the baselines
CACHE is a folder for compiled kernels, and TIMES what measure or verify printed. With WORDS, only cases that
have them in their names are taken.
)";

}  // namespace

int main(int argc, char** argv) {
  using namespace warpfit::bench;
  try {
    const std::string task = argc > 1 ? argv[1] : "";
    const bool takes_times = task == "features" || task == "score";
    const int words = takes_times ? 5 : 4;
    if ((argc != words && argc != words + 1) ||
        std::string(usage).find("bench_advise " + task + ' ') == std::string::npos) {
      std::cerr << usage;
      return 2;
    }
    Suite suite{read_suite(argv[2]), {.cache = argv[3]}};
    std::erase_if(suite.cases, [&](const KernelCase& each) {
      return argc > words && each.name.find(argv[words]) == std::string::npos;
    });
    std::ranges::stable_sort(suite.cases, {}, &KernelCase::setting);
    if (task == "launch") launch_pairs(suite);
    if (task == "causes") {
      std::vector<std::string> launching(argv, argv + argc);
      launching[1] = "launch";
      name_causes(suite, launching);
    }
    if (task == "speed") time_interpreter(suite);
    if (task == "measure" || task == "verify") measure(suite, task == "verify");
    if (task == "features") print_features(suite, argv[4]);
    if (task == "score") score(suite, argv[4]);
    return 0;
  } catch (const std::exception& error) {
    std::cerr << "bench_advise: " << error.what() << '\n';
    return 1;
  }
}
