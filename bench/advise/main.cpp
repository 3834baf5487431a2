// Measures a suite of kernels, for training and scoring the advisor. See docs/advise.md.
#include <algorithm>
#include <string>

#include "advise/tasks.hpp"

namespace {

constexpr const char* usage =
    R"(usage: bench_advise measure  SUITE CACHE [WORDS]        time every candidate shape on the GPU
       bench_advise verify   SUITE CACHE [WORDS]        also compare outputs, between shapes and with the interpreter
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
    const int words = task == "measure" || task == "verify"   ? 4
                      : task == "features" || task == "score" ? 5
                                                              : -2;
    if (argc != words && argc != words + 1) {
      std::cerr << usage;
      return 2;
    }
    Suite suite{read_suite(argv[2]), {.cache = argv[3]}};
    std::erase_if(suite.cases, [&](const KernelCase& each) {
      return argc > words && each.name.find(argv[words]) == std::string::npos;
    });
    std::ranges::stable_sort(suite.cases, {}, &KernelCase::setting);
    if (words == 4) measure(suite, task == "verify");
    if (task == "features") print_features(suite, argv[4]);
    if (task == "score") score(suite, argv[4]);
    return 0;
  } catch (const std::exception& error) {
    std::cerr << "bench_advise: " << error.what() << '\n';
    return 1;
  }
}
