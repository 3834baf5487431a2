#include "gpu/race.hpp"

#include <omp.h>

#include <algorithm>

namespace warpfit::bench {
namespace {

using Graph = Owned<cudaGraphExec_t, cudaGraphExecDestroy>;

/// They spin, which slows the thread that launches.
void stop_idle_threads() { omp_pause_resource_all(omp_pause_soft); }

class Stopwatch {
 public:
  explicit Stopwatch(const Gpu& gpu) : stream_(gpu.stream()), start_(make_event()), stop_(make_event()) {}

  double device_us(const std::function<void()>& queue) const {
    require(cudaEventRecord(start_.get(), stream_));
    queue();
    require(cudaEventRecord(stop_.get(), stream_));
    require(cudaEventSynchronize(stop_.get()));
    float ms = 0;
    require(cudaEventElapsedTime(&ms, start_.get(), stop_.get()));
    return 1e3 * ms;
  }

 private:
  using Event = Owned<cudaEvent_t, cudaEventDestroy>;

  static Event make_event() {
    cudaEvent_t event = nullptr;
    require(cudaEventCreate(&event));
    return Event(event);
  }

  cudaStream_t stream_;
  Event start_;
  Event stop_;
};

Graph capture(const Gpu& gpu, const std::function<void()>& queue) {
  require(cudaStreamBeginCapture(gpu.stream(), cudaStreamCaptureModeRelaxed));
  std::exception_ptr failure;
  try {
    queue();
  } catch (...) {
    failure = std::current_exception();  // The stream is of no use until the capture ends.
  }
  cudaGraph_t recorded = nullptr;
  const cudaError_t status = cudaStreamEndCapture(gpu.stream(), &recorded);
  const Owned<cudaGraph_t, cudaGraphDestroy> owner(recorded);
  if (failure) std::rethrow_exception(failure);
  require(status);
  cudaGraphExec_t graph = nullptr;
  require(cudaGraphInstantiate(&graph, recorded, 0));
  return Graph(graph);
}

void queue_steps(const Contender& contender, int repeats = 1, bool between = false) {
  const std::vector<Step>& steps = contender.steps;
  for (int repeat = 0; repeat < repeats; ++repeat) {
    for (std::size_t i = 0; i < steps.size(); ++i) {
      steps[i].queue();
      if (between) steps[i].vectors->feed(*steps[(i + 1) % steps.size()].vectors);
    }
  }
}

void run_checked(const Contender& contender, const std::function<void()>& queue) {
  for (const Step& step : contender.steps) step.vectors->poison();
  queue();
  for (const Step& step : contender.steps) step.vectors->check();
}

/// Whether `work` succeeded. One wrong result costs a contender all its times, and its place in the race.
bool attempt(Contender& contender, const std::function<void()>& work) {
  try {
    work();
    return true;
  } catch (const WrongResult& wrong) {
    for (const Step& step : contender.steps) step.vectors->reset_x();
    contender = {.name = contender.name, .error = wrong.what()};
  } catch (const std::exception& failure) {
    if (Gpu::is_lost()) throw std::runtime_error(contender.name + ": " + failure.what());
    contender.error = failure.what();
  }
  return false;
}

/// A contender's batch, in the pattern being timed.
struct Lane {
  Contender* contender;
  int repeats;
  int batches;
  Graph graph;
  std::vector<double> samples_us;

  void queue(const Gpu& gpu, const Pattern& pattern) const {
    if (graph) return require(cudaGraphLaunch(graph.get(), gpu.stream()));
    queue_steps(*contender, repeats, pattern.between);
  }
};

/// Checks a first run, and sizes the batches from later ones.
Lane enter(const Stopwatch& stopwatch, Contender& contender, const Effort& effort) {
  const auto once = [&] { queue_steps(contender); };
  run_checked(contender, once);
  const double once_us = std::min(stopwatch.device_us(once), stopwatch.device_us(once));
  const double repeats = std::clamp<double>(effort.batch_us / once_us, 1, effort.most_repeats);
  return {&contender, static_cast<int>(repeats), once_us > effort.batch_us ? 3 : effort.batches};
}

void time_pattern(const Gpu& gpu, const Stopwatch& stopwatch, std::vector<Lane>& lanes,
                  const Pattern& pattern, const Effort& effort) {
  std::vector<Lane*> ready;
  for (Lane& lane : lanes) {
    lane.graph.reset();
    lane.samples_us.clear();
    const auto warm_up = [&] {
      if (pattern.graph) lane.graph = capture(gpu, [&] { lane.queue(gpu, pattern); });
      run_checked(*lane.contender, [&] { lane.queue(gpu, pattern); });
    };
    if (!lane.contender->steps.empty() && attempt(*lane.contender, warm_up)) ready.push_back(&lane);
  }
  stop_idle_threads();
  for (int batch = 0; batch < effort.batches; ++batch) {
    for (Lane* lane : ready) {
      if (batch >= lane->batches) continue;
      if (lane->repeats > 1) queue_steps(*lane->contender);  // Takes the cache back from the last contender.
      lane->samples_us.push_back(stopwatch.device_us([&] { lane->queue(gpu, pattern); }));
    }
  }
  for (Lane* lane : ready) {
    lane->contender->us[pattern.name] =
        median(lane->samples_us) / lane->repeats / lane->contender->steps.size();
  }
}

}  // namespace

void race(const Gpu& gpu, std::vector<Contender>& contenders, const std::vector<Pattern>& patterns,
          const Effort& effort) {
  const Stopwatch stopwatch(gpu);
  std::vector<Lane> lanes;
  for (Contender& contender : contenders) {
    if (contender.steps.empty()) continue;
    attempt(contender, [&] { lanes.push_back(enter(stopwatch, contender, effort)); });
  }
  for (const Pattern& pattern : patterns) time_pattern(gpu, stopwatch, lanes, pattern, effort);
}

double replayed_us(const Gpu& gpu, const std::function<void()>& queue) {
  const Stopwatch stopwatch(gpu);
  const Graph graph = capture(gpu, queue);
  return settled_us(
      [&] { return stopwatch.device_us([&] { require(cudaGraphLaunch(graph.get(), gpu.stream())); }); });
}

double wall_us(const Gpu& gpu, const std::function<void()>& work) {
  stop_idle_threads();
  gpu.wait();
  return elapsed_us([&] {
    work();
    gpu.wait();
  });
}

}  // namespace warpfit::bench
