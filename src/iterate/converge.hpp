// What the methods share: a record that the device keeps as it iterates, and the host's watch over it.
#pragma once

#include <cstdint>

#include "core/side.hpp"
#include "iterate/methods.hpp"

#ifdef __CUDACC__
#include "iterate/loop_gpu.cuh"
#else
#include "iterate/loop_cpu.hpp"
#endif

namespace warpfit {

enum class Ending : std::uint8_t { none, converged, limit, stalled, breakdown, not_finite };

/// Throws unless the residual is good enough.
Convergence judged(Convergence convergence, Ending ending, const Stopping& stopping, Tolerances defaults);

/// Numbers of at least 0, scaled to add up to 1. `name` is for errors.
std::vector<double> normalized(Array given, const std::string& name, Stream stream);

}  // namespace warpfit

namespace warpfit::WARPFIT_SIDE {

/// The start of each method's state.
struct Record {
  double tolerance;
  std::int64_t most_iterations;
  double* history;
  std::int64_t iterations = 0;
  double residual = 0;
  std::uint32_t noted = 0;  ///< In `history`, since the host last emptied it.
  Ending ending = Ending::none;

  WARPFIT_KERNEL void note(double own_residual) {
    history[noted++] = own_residual;
    ++iterations;
  }

  /// For a step to return.
  WARPFIT_KERNEL bool end(Ending why) {
    ending = why;
    return false;
  }
};

class Watch {
 public:
  [[nodiscard]] Record record(const Stopping& stopping, Tolerances defaults,
                              std::int64_t most_iterations) const {
    return {stopping.tolerance.value_or(defaults.aim), stopping.most_iterations.value_or(most_iterations),
            history_.as<double>().data};
  }

  /// Runs the loop to its end, and looks in about fifty times a second. A lap notes at most two iterations.
  template <class AnyLoop, class State>
  Convergence run(AnyLoop& loop, State& state, const Stopping& stopping, Stream stream) const {
    constexpr double look_us = 20'000;
    const double laps =
        std::clamp<double>(look_us / loop.explain().chosen().prediction.middle_us(), 1, most_laps);
    Convergence convergence;
    for (bool ended = false; !ended;) {
      state.noted = 0;
      ended = loop.run(state, static_cast<std::uint32_t>(laps), stream);
      convergence.history.resize(state.iterations);
      copy(stream, convergence.history.data() + state.iterations - state.noted, state.history,
           state.noted * sizeof(double));
      finish(stream);
      convergence.iterations = state.iterations;
      convergence.residual = ended || state.iterations == 0 ? state.residual : convergence.history.back();
      if (!ended && stopping.progress) stopping.progress(convergence);
    }
    return convergence;
  }

 private:
  static constexpr std::size_t most_laps = 2048;

  Buffer history_{2 * most_laps * sizeof(double), side_memory};
};

/// Vectors of one length in one buffer, each on lines of its own.
template <class T>
class VectorSet {
 public:
  VectorSet(int count, std::int64_t length)
      : stride_(round_up(length + 1, 64)), buffer_(count * stride_ * sizeof(T), side_memory) {}

  T* operator[](int index) const { return buffer_.as<T>().data + index * stride_; }

 private:
  std::int64_t stride_;
  Buffer buffer_;
};

}  // namespace warpfit::WARPFIT_SIDE
