// Times a method's iterations, for Planning::measure.
#pragma once

#include <algorithm>
#include <vector>

#include "core/arithmetic.hpp"
#include "iterate/methods.hpp"
#include "model/trials.hpp"

namespace warpfit {

struct IterationTrial {
  template <class T, class Run>
  double iteration_us(Method<T, Run>& method, const Patience& patience) {
    constexpr double run_us = 4e3;  // Long enough to hide the start and the end of a run.
    if (iterations == 0)
      iterations = static_cast<std::int64_t>(
          std::clamp(run_us / method.explain().chosen().prediction.middle_us(), 8.0, 512.0));
    const Buffer result(size * sizeof(T), memory_of(backend));
    Run run;
    run.stopping = {.tolerance = 0, .most_iterations = iterations};
    run.stream = stream;
    Buffer b;
    if constexpr (requires { run.b; }) {
      b = rough_vector<T>();
      run.b = b.as<T>();
    }
    std::int64_t done = 0;
    const auto iterate = [&] {
      try {
        done = method.run(result.as<T>(), run).iterations;
      } catch (const ConvergenceError& stopped) {
        done = stopped.convergence.iterations;
      }
    };
    const double us = time_us(backend, stream, iterate, patience);
    return us / static_cast<double>(std::max<std::int64_t>(done, 1));
  }

  /// Unlike a smooth one, it is hardly ever solved for in a few steps.
  template <class T>
  [[nodiscard]] Buffer rough_vector() const {
    std::vector<T> numbers(size);
    for (std::int64_t i = 0; i < size; ++i) numbers[i] = 1 + static_cast<T>(hash_bits(i, 8));
    Buffer vector(size * sizeof(T), memory_of(backend));
    if (backend == Backend::cuda) {
      copy_bytes(vector.as<T>().data, numbers.data(), vector.bytes(), stream);
    } else {
      std::ranges::copy(numbers, vector.as<T>().data);
    }
    return vector;
  }

  Backend backend;
  std::int64_t size;
  Stream stream;
  std::int64_t iterations = 0;  ///< Of each run: the same for every candidate.
};

}  // namespace warpfit
