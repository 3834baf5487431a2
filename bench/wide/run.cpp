// The native half of bench/wide/main.py: times one job from arrays to answer, or one run of a command.
//
//   bench_wide SECONDS RUNS CPU_TIME WARM OPERATION FOLDER [COMMAND...]
//
// It prints the best run's seconds, and the megabytes that the job added.
#include <fcntl.h>
#include <spawn.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <filesystem>
#include <fstream>
#include <functional>
#include <iostream>
#include <list>
#include <string>
#include <vector>

#include "io/npy.hpp"
#include "warpfit/warpfit.hpp"

namespace {

using namespace warpfit;
using Path = std::filesystem::path;

constexpr int many_products = 100;

class Files {
 public:
  explicit Files(Path folder) : folder_(std::move(folder)) {}

  template <class T>
  Span<const T> load(const std::string& name) {
    const Path path = folder_ / (name + ".npy");
    if (!exists(path)) return {};
    std::string& bytes = held_.emplace_back(file_size(path), '\0');
    std::ifstream(path).read(bytes.data(), std::ssize(bytes));
    const std::string_view data = io::read_npy_raw(bytes).data;
    return {reinterpret_cast<const T*>(data.data()), data.size() / sizeof(T)};
  }

 private:
  Path folder_;
  std::list<std::string> held_;
};

/// Each run allocates its answer, as the peers do.
class Job {
 public:
  Job(std::string operation, Files& files)
      : operation_(std::move(operation)),
        offsets_(files.load<std::int32_t>("indptr")),
        columns_(files.load<std::int32_t>("indices")),
        values_(files.load<double>("data")),
        vector_(files.load<double>("vector")),
        integers_(reinterpret_cast<const std::int64_t*>(vector_.data), vector_.size),
        n_(static_cast<std::int64_t>(offsets_.size) - 1) {}

  void operator()() {
    answer_ = {};
    if (operation_ == "chain") {
      allocate<double>(1).data[0] = static_cast<double>(order_chain(integers_).cost);
    } else if (operation_.starts_with("spmv")) {
      multiply(operation_ == "spmv" ? 1 : many_products);
    } else if (operation_ == "solve") {
      CgPlan<double>(matrix(), {.runs = 1}).solve(vector_, allocate<double>(n_));
    } else if (operation_ == "pagerank") {
      PageRankPlan<double>(graph().weighted(values_), {.runs = 1}).rank(allocate<double>(n_));
    } else if (operation_ == "bfs") {
      std::uint32_t* levels = allocate<std::uint32_t>(2 * n_).data;
      BfsPlan(graph(), {.runs = 1}).search(integers_, Span(levels, n_), {.parents = Span(levels + n_, n_)});
    } else {
      answer_ = ApspPlan(graph().weighted(values_), {.sources = integers_}).distances(Memory::host);
    }
  }

  void save(const Path& path) const {
    std::vector<double> numbers(answer_.as<double>().data,
                                answer_.as<double>().data + answer_.as<double>().size);
    if (const std::uint32_t* levels = answer_.as<std::uint32_t>().data; operation_ == "bfs") {
      std::transform(levels, levels + n_, numbers.begin(),
                     [](std::uint32_t level) { return level == unreached ? HUGE_VAL : level; });
    }
    std::ofstream(path).write(reinterpret_cast<const char*>(numbers.data()), std::ssize(numbers) * 8);
  }

 private:
  [[nodiscard]] MatrixView matrix() const { return csr(n_, n_, offsets_, columns_, values_); }
  [[nodiscard]] GraphView graph() const { return adjacency(n_, offsets_, columns_); }

  template <class T>
  Span<T> allocate(std::int64_t size) {
    answer_ = Buffer(size * sizeof(T), Memory::host);
    return answer_.as<T>();
  }

  void multiply(int products) {
    const SpmvPlan<double> plan(matrix(), {.products = products});
    const Span<double> y = allocate<double>(n_);
    for (int i = 0; i < products; ++i) plan.multiply(vector_, y);
  }

  std::string operation_;
  Span<const std::int32_t> offsets_, columns_;
  Span<const double> values_, vector_;
  Span<const std::int64_t> integers_;  ///< The vector, where it holds sources or dimensions.
  std::int64_t n_;
  Buffer answer_;
};

void run_command(char** words, const Path& summary) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, summary.c_str(), O_WRONLY | O_CREAT | O_TRUNC,
                                   0644);
  pid_t child = 0;
  const bool started = posix_spawn(&child, words[0], &actions, nullptr, words, environ) == 0;
  posix_spawn_file_actions_destroy(&actions);
  int status = 0;
  if (!started || waitpid(child, &status, 0) != child || status != 0) throw Error("the command failed");
}

rusage usage_of(int who) {
  rusage usage{};
  getrusage(who, &usage);
  return usage;
}

/// This process's `ru_maxrss` would include its parent's.
double peak_megabytes() {
  std::ifstream status("/proc/self/status");
  std::string word;
  while (status >> word && word != "VmHWM:") continue;
  double kilobytes = NAN;
  status >> kilobytes;
  return kilobytes * 1024e-6;
}

struct Rule {
  double seconds;
  int runs;
  bool cpu_time;

  [[nodiscard]] double now(int who) const {
    if (!cpu_time)
      return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
    if (who == RUSAGE_SELF) return 1.0 * std::clock() / CLOCKS_PER_SEC;
    const rusage used = usage_of(who);
    return used.ru_utime.tv_sec + used.ru_stime.tv_sec +
           1e-6 * (used.ru_utime.tv_usec + used.ru_stime.tv_usec);
  }

  [[nodiscard]] double best_of(const std::function<void()>& run, int who) const {
    double best = HUGE_VAL;
    double total = 0;
    for (int done = 0; done < runs && total < seconds; ++done) {
      const double start = now(who);
      run();
      const double taken = now(who) - start;
      best = std::min(best, taken);
      total += taken;
    }
    return best;
  }
};

void measure(const std::vector<std::string>& words, char** command) {
  const Rule rule{std::stod(words.at(1)), std::stoi(words.at(2)), words.at(3) == "1"};
  const Path folder = words.at(6);
  if (words.at(5) == "command") {
    std::cout << rule.best_of([&] { run_command(command, folder / "summary"); }, RUSAGE_CHILDREN) << ' '
              << usage_of(RUSAGE_CHILDREN).ru_maxrss * 1024e-6 << '\n';
    return;
  }
  Files files(folder);
  Job job(words.at(5), files);
  const bool warm = words.at(4) == "1" && has_gpu();
  const double before = peak_megabytes();
  if (warm) job();
  std::cout << rule.best_of(std::ref(job), RUSAGE_SELF) << ' ' << peak_megabytes() - before << '\n';
  job.save(folder / "answer");
}

}  // namespace

int main(int argc, char** argv) try {
  measure({argv, argv + argc}, argv + std::min(argc, 7));
  return 0;
} catch (const std::exception& error) {
  std::cerr << "bench_wide: " << error.what() << '\n';
  return 1;
}
