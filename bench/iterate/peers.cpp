#include "iterate/peers.hpp"

#include <cublas_v2.h>
#include <fmt/format.h>

#include <cmath>
#include <numeric>

#include "gpu/peers.hpp"
#include "iterate/scalars.hpp"
#include "warpfit/error.hpp"

namespace warpfit::bench {
namespace {

void require_blas(cublasStatus_t status) {
  if (status != CUBLAS_STATUS_SUCCESS)
    throw DeviceError(fmt::format("cuBLAS: {}", cublasGetStatusString(status)));
}

/// A matrix with its products, vectors of its size, and the race among ways of iterating with them.
class Bench {
 public:
  Bench(const Gpu& gpu, const Csr& host)
      : gpu_(gpu),
        cusparse_(gpu),
        matrix_(gpu, host, ElementType::f64),
        vectors_(gpu, host, ElementType::f64),
        size(host.rows),
        x(vectors_.x<double>().data),
        y(vectors_.y<double>().data),
        s(static_cast<Scalars*>(scalars_.get())) {
    cublasHandle_t handle = nullptr;
    require_blas(cublasCreate(&handle));
    blas.reset(handle);
    require_blas(cublasSetStream(handle, gpu.stream()));
    require_blas(cublasSetWorkspace(handle, workspace_.get(), workspace_bytes));
    require_blas(cublasSetPointerMode(handle, CUBLAS_POINTER_MODE_DEVICE));
  }

  [[nodiscard]] std::vector<Contender> products(bool y_to_x = false) const {
    return cusparse_.spmv(matrix_, vectors_, y_to_x);
  }

  template <class Element>
  double* vector(Element element) {
    auto* data = static_cast<double*>(owned_.emplace_back(allocate(size * sizeof(double))).get());
    gpu_.fill(data, size, element);
    return data;
  }

  void dot(const double* a, const double* b, double* result) const {
    require_blas(cublasDdot(blas.get(), size, a, 1, b, 1, result));
  }
  void add(const double* factor, const double* from, double* to) const {
    require_blas(cublasDaxpy(blas.get(), size, factor, from, 1, to, 1));
  }
  void copy(double* to, const double* from) const {
    require_blas(cublasDcopy(blas.get(), size, from, 1, to, 1));
  }

  /// `restart` queues the first vectors, and `iterate(i)` iteration i.
  void enter(const std::string& name, double expected, const std::function<void()>& restart,
             const std::function<void(int)>& iterate) {
    cudaGraph_t captured = nullptr;
    require(cudaStreamBeginCapture(gpu_.stream(), cudaStreamCaptureModeRelaxed));
    for (int i = 0; i < checked_iterations; ++i) iterate(i);
    require(cudaStreamEndCapture(gpu_.stream(), &captured));
    const Owned<cudaGraph_t, cudaGraphDestroy> own_captured(captured);
    cudaGraphExec_t graph = nullptr;
    require(cudaGraphInstantiate(&graph, captured));
    const Owned<cudaGraphExec_t, cudaGraphExecDestroy> own_graph(graph);
    Scalars scalars;
    const auto run_us = [&](int replays) {
      scalars = {};
      require(cudaMemcpyAsync(s, &scalars, sizeof scalars, cudaMemcpyDefault, gpu_.stream()));
      restart();
      return wall_us(gpu_, [&] {
        for (int i = 0; i < replays; ++i) require(cudaGraphLaunch(graph, gpu_.stream()));
      });
    };
    const int replays = run_us(1) > 1000 ? 2 : 10;
    require(cudaMemcpy(&scalars, s, sizeof scalars, cudaMemcpyDefault));
    if (!(std::abs(scalars.residual - expected) <= 1e-6 * expected)) {
      throw std::runtime_error(
          fmt::format("the residual is {} with {}, and {} with warpfit", scalars.residual, name, expected));
    }
    const double us =
        (settled_us([&] { return run_us(1 + replays); }) - settled_us([&] { return run_us(1); })) / replays /
        checked_iterations;
    if (us < best.us) best = {name, us};
  }

 private:
  static constexpr std::size_t workspace_bytes = 32 << 20;

  const Gpu& gpu_;
  Cusparse cusparse_;
  DeviceCsr matrix_;
  DeviceVectors vectors_;
  DeviceMemory scalars_ = allocate(sizeof(Scalars));
  DeviceMemory workspace_ = allocate(workspace_bytes);
  std::vector<DeviceMemory> owned_;

 public:
  int size;
  double* x;
  double* y;
  Scalars* s;
  Owned<cublasHandle_t, cublasDestroy> blas;
  PeerTime best{"", HUGE_VAL};
};

double diagonal_of(const Csr& matrix, std::int32_t row) {
  const std::int32_t* first = matrix.indices.begin();
  return matrix.values[std::find(first + matrix.offsets[row], first + matrix.offsets[row + 1], row) - first];
}

}  // namespace

// The new direction takes either one call of geam, or scal and axpy.
PeerTime time_peer_cg(const Gpu& gpu, const Csr& matrix, std::span<const double> b, bool jacobi,
                      double expected) {
  Bench bench(gpu, matrix);
  const auto zero = [](std::size_t) { return 0; };
  const double* first_r = bench.vector([&](std::size_t i) { return b[i]; });
  const double* inverse = bench.vector([&](std::size_t i) { return 1 / diagonal_of(matrix, i); });
  double *x = bench.vector(zero), *r = bench.vector(zero), *z = jacobi ? bench.vector(zero) : r, *p = bench.x,
         *q = bench.y;
  Scalars* s = bench.s;
  const int n = bench.size;
  const auto precondition = [&] {
    if (jacobi) require_blas(cublasDdgmm(bench.blas.get(), CUBLAS_SIDE_LEFT, n, 1, r, n, inverse, 1, z, n));
  };
  const auto restart = [&] {
    bench.copy(r, first_r);
    precondition();
    bench.copy(p, z);
    bench.dot(r, z, &s->r_dot_z);
  };
  const double squares = expected * expected * std::inner_product(b.begin(), b.end(), b.begin(), 0.0);
  for (const Contender& product : bench.products()) {
    for (const bool with_geam : {false, true}) {
      if (product.steps.empty()) continue;
      bench.enter(product.name + (with_geam ? ", geam" : ""), squares, restart, [&](int) {
        product.steps.front().queue();
        bench.dot(p, q, &s->dot);
        queue_alpha(s, gpu.stream());
        bench.add(&s->alpha, p, x);
        bench.add(&s->minus_alpha, q, r);
        precondition();
        bench.dot(r, z, &s->dot);
        if (jacobi) bench.dot(r, r, &s->residual);
        queue_beta(s, !jacobi, gpu.stream());
        if (with_geam)
          return require_blas(cublasDgeam(bench.blas.get(), CUBLAS_OP_N, CUBLAS_OP_N, n, 1, &s->beta, p, n,
                                          &s->one, z, n, p, n));
        require_blas(cublasDscal(bench.blas.get(), n, &s->beta, p, 1));
        bench.add(&s->one, z, p);
      });
    }
  }
  return bench.best;
}

// The damping and the degrees are in the matrix's values, and the two vectors take turns.
PeerTime time_peer_pagerank(const Gpu& gpu, const Csr& links, double damping, double expected) {
  Csr matrix = transposed(links);
  for_each_row(matrix.entries(),
               [&](std::int32_t k) { matrix.values[k] = damping / links.length(matrix.indices[k]); });
  Bench bench(gpu, matrix);
  const double* ones = bench.vector([](std::size_t) { return 1; });
  const double* even = bench.vector([&](std::size_t) { return 1.0 / bench.size; });
  const double* dangles = bench.vector([&](std::size_t i) { return links.length(i) == 0; });
  Scalars* s = bench.s;
  const std::array products{bench.products(), bench.products(true)};
  for (std::size_t k = 0; k < products[0].size(); ++k) {
    if (products[0][k].steps.empty()) continue;
    bench.enter(
        products[0][k].name, expected, [&] { bench.copy(bench.x, even); },
        [&](int i) {
          const auto [from, to] = i % 2 == 0 ? std::pair(bench.x, bench.y) : std::pair(bench.y, bench.x);
          products[i % 2][k].steps.front().queue();
          bench.dot(from, dangles, &s->dot);
          queue_jump(s, damping, bench.size, gpu.stream());
          bench.add(&s->alpha, ones, to);
          bench.add(&s->minus_one, to, from);
          require_blas(cublasDasum(bench.blas.get(), bench.size, from, 1, &s->residual));
        });
  }
  return bench.best;
}

}  // namespace warpfit::bench
