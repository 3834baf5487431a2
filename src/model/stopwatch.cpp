#include "model/stopwatch.hpp"

#ifdef WARPFIT_HAS_CUDA
#include <cuda_runtime_api.h>
#endif

#include <algorithm>
#include <chrono>
#include <cmath>
#include <vector>

#include "core/gpu.hpp"
#include "warpfit/error.hpp"

namespace warpfit {

double elapsed_us(const std::function<void()>& run) {
  const auto start = std::chrono::steady_clock::now();
  run();
  return std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start).count();
}

Timing time_each(const Repeated& run, const Patience& patience) {
  std::int64_t count = 1;
  double spent_us = 0;
  const auto sample = [&] {
    const double us = elapsed_us([&] { run(count); });
    spent_us += us;
    return us;
  };
  if (sample() > patience.total_us) return {spent_us};
  std::vector<double> samples;
  while (samples.empty() || (std::ssize(samples) < patience.samples && spent_us < patience.total_us)) {
    const double us = sample();
    if (us >= patience.sample_us / 2) {
      samples.push_back(us / static_cast<double>(count));
    } else {
      samples.clear();  // Any that were long enough with this count were disturbed.
      count = std::llround(static_cast<double>(count) * std::min(16.0, patience.sample_us / us));
    }
  }
  std::ranges::sort(samples);
  const double lower = samples[samples.size() / 4];
  return {lower, samples[3 * samples.size() / 4] / lower};
}

OwnStream own_stream() { return {gpu::make_stream(), gpu::release_stream}; }

#ifdef WARPFIT_HAS_CUDA
Repeated replayed(Stream stream, int copies, const std::function<void()>& queue) {
  gpu::check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeRelaxed));
  std::exception_ptr failure;
  try {
    for (int copy = 0; copy < copies; ++copy) queue();
  } catch (...) {
    failure = std::current_exception();  // The capture must end first.
  }
  cudaGraph_t captured = nullptr;
  const cudaError_t status = cudaStreamEndCapture(stream, &captured);
  const std::shared_ptr<CUgraph_st> graph(captured, [](cudaGraph_t done) {
    if (done != nullptr) cudaGraphDestroy(done);
  });
  if (failure) std::rethrow_exception(failure);
  gpu::check(status);
  cudaGraphExec_t made = nullptr;
  gpu::check(cudaGraphInstantiate(&made, captured, 0));
  return [stream, ready = std::shared_ptr<CUgraphExec_st>(made, cudaGraphExecDestroy)](std::int64_t count) {
    for (std::int64_t i = 0; i < count; ++i) gpu::check(cudaGraphLaunch(ready.get(), stream));
    gpu::wait(stream);
  };
}
#else
Repeated replayed(Stream, int, const std::function<void()>&) { throw DeviceError(why_no_gpu()); }
#endif

}  // namespace warpfit
