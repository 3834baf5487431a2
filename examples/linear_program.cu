// Solves min c'x subject to A x >= b and x >= 0 by the primal-dual hybrid gradient method (Chambolle and
// Pock, 2011). Each half step, with its projection, runs inside a product, and the GPU tests for the end.
#include <iostream>
#include <vector>
#include <warpfit/loop.cuh>
#include <warpfit/warpfit.hpp>

namespace {

struct State {
  double step;  ///< Below one over the norm of A.
  double objective = 0;
  double moved = 0;
  int iterations = 0;
};

struct Primal {
  static constexpr int sums = 2;

  __device__ void row(const State& state, std::uint32_t j, double a_transposed_y, double* sum) const {
    const double old = x[j];
    const double now = fmax(0.0, old - state.step * (c[j] - a_transposed_y));
    sum[0] += c[j] * now;
    sum[1] += fabs(now - old);
    x[j] = now;
    ahead[j] = 2 * now - old;
  }

  __device__ bool finish(State& state, const double* totals) const {
    state.objective = totals[0];
    state.moved = totals[1];
    return true;
  }

  const double* c;
  double* x;
  double* ahead;
};

struct Dual {
  static constexpr int sums = 1;

  __device__ void row(const State& state, std::uint32_t i, double a_ahead, double* sum) const {
    const double now = fmax(0.0, y[i] + state.step * (b[i] - a_ahead));
    sum[0] += fabs(now - y[i]);
    y[i] = now;
  }

  __device__ bool finish(State& state, const double* totals) const {
    ++state.iterations;
    return state.moved + totals[0] > 1e-12;
  }

  const double* b;
  double* y;
};

class DeviceVector {
 public:
  explicit DeviceVector(const std::vector<double>& values)
      : buffer_(values.size() * sizeof(double), warpfit::Memory::device) {
    warpfit::copy_bytes(data(), values.data(), buffer_.bytes());
  }

  [[nodiscard]] double* data() const { return buffer_.as<double>().data; }

 private:
  warpfit::Buffer buffer_;
};

// The cheapest diet from two foods with three nutrients is 3 of the first and 1 of the second, and costs 9.
void solve() {
  const std::vector<int> offsets{0, 2, 4, 5}, columns{0, 1, 0, 1, 0};
  const std::vector<double> values{1, 1, 1, 3, 1};
  const warpfit::MatrixView a = warpfit::csr(3, 2, offsets, columns, values);
  const DeviceVector b({4, 6, 1}), c({2, 3}), x({0, 0}), ahead({0, 0}), y({0, 0, 0});

  State state{.step = 0.25};
  warpfit::Loop loop(state, {},
                     warpfit::over_product(transposed(a), y.data(), Primal{c.data(), x.data(), ahead.data()}),
                     warpfit::over_product(a, ahead.data(), Dual{b.data(), y.data()}));
  if (!loop.run(state, 100'000)) throw warpfit::Error("no convergence");
  std::cout << loop.explain() << "Least cost: " << state.objective << ", after " << state.iterations
            << " iterations\n";
}

}  // namespace

int main() {
  try {
    if (!warpfit::has_gpu()) throw warpfit::DeviceError("this needs a GPU, but " + warpfit::why_no_gpu());
    solve();
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
