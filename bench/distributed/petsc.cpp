// Times MatMult with warpfit's matrix type beside PETSc's own AIJ, on one rank and one thread.
#include <fmt/format.h>
#include <warpfit/petsc.h>

#include <array>
#include <cmath>
#include <ctime>

#include "common/command.hpp"
#include "common/results.hpp"
#include "common/timing.hpp"
#include "cpu/operands.hpp"

namespace warpfit::bench {
namespace {

constexpr int batches = 5;
constexpr double batch_us = 5000;

void check(PetscErrorCode status) {
  if (status != PETSC_SUCCESS) throw std::runtime_error("PETSc failed");
}

/// The thread's own CPU time, which leaves out what other programs take of its core.
double thread_us() {
  timespec now{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return static_cast<double>(now.tv_sec) * 1e6 + static_cast<double>(now.tv_nsec) / 1e3;
}

/// A matrix of one type, with vectors that lie in the operands' arrays.
class Contender {
 public:
  Contender(HostOperands<double>& operands, MatType type, bool inodes) {
    const Csr& csr = operands.matrix;
    const std::vector<PetscInt> offsets(csr.offsets.begin(), csr.offsets.end());
    const std::vector<PetscInt> indices(csr.indices.begin(), csr.indices.end());
    check(MatCreate(PETSC_COMM_SELF, &matrix_));
    check(MatSetSizes(matrix_, csr.rows, csr.columns, csr.rows, csr.columns));
    check(MatSetType(matrix_, type));
    check(MatSetOption(matrix_, MAT_USE_INODES, inodes ? PETSC_TRUE : PETSC_FALSE));
    check(MatSeqAIJSetPreallocationCSR(matrix_, offsets.data(), indices.data(), operands.values.begin()));
    check(VecCreateSeqWithArray(PETSC_COMM_SELF, 1, csr.columns, operands.x.begin(), &x_));
    check(VecCreateSeqWithArray(PETSC_COMM_SELF, 1, csr.rows, operands.y.begin(), &y_));
    operands.run_checked([&] { first_us = mean_us(1); });
    repeats_ = static_cast<int>(std::ceil(batch_us / mean_us(2)));
  }
  Contender(const Contender&) = delete;
  ~Contender() {
    static_cast<void>(MatDestroy(&matrix_));
    for (Vec* vector : {&x_, &y_}) static_cast<void>(VecDestroy(vector));
  }

  /// The first product takes the cache back from the last contender.
  void sample() {
    static_cast<void>(mean_us(1));
    samples_us.push_back(mean_us(repeats_));
  }

  double first_us = 0;  ///< With any planning.
  std::vector<double> samples_us;

 private:
  [[nodiscard]] double mean_us(int products) const {
    const double start_us = thread_us();
    for (int i = 0; i < products; ++i) check(MatMult(matrix_, x_, y_));
    return (thread_us() - start_us) / products;
  }

  Mat matrix_ = nullptr;
  Vec x_ = nullptr;
  Vec y_ = nullptr;
  int repeats_ = 1;
};

/// AIJ counts at the better of its two kernels: with and without its groups of like rows.
void measure(const Csr& matrix, Json& record) {
  HostOperands<double> operands(matrix);
  std::array contenders{Contender(operands, MATAIJWARPFIT, true), Contender(operands, MATAIJ, true),
                        Contender(operands, MATAIJ, false)};
  for (int batch = 0; batch < batches; ++batch) {
    for (Contender& contender : contenders) contender.sample();
  }
  const auto& [own, grouped, plain] = contenders;
  const double aij_us = std::min(median(grouped.samples_us), median(plain.samples_us));
  record.update(describe(matrix, ElementType::f64));
  record.update({{"us", median(own.samples_us)},
                 {"aij_us", aij_us},
                 {"ratio", aij_us / median(own.samples_us)},
                 {"planning_in_aij_products", own.first_us / aij_us}});
}

bool run(const CommonOptions& options) {
  const std::vector<Input> inputs = select_inputs(options.selection);
  check(PetscInitializeNoArguments());
  check(PetscOptionsSetValue(nullptr, "-mat_warpfit_threads", "1"));
  check(WarpfitPetscRegister());
  Results results(options.output, false, {{"benchmark", "petsc"}}, [](const Json& record) {
    return fmt::format(" {:.1f} us, AIJ {:.2f}x", record.value("us", 0.0), record.value("ratio", 0.0));
  });
  std::vector<double> ratios;
  std::vector<double> plannings;
  double logarithms = 0;
  for (const Input& input : inputs) {
    results.add(input, "f64", [&](Json& record) {
      measure(*input.make(), record);
      logarithms += std::log(ratios.emplace_back(record["ratio"]));
      plannings.push_back(record["planning_in_aij_products"]);
    });
  }
  if (!ratios.empty()) {
    fmt::print(
        "{} matrices over AIJ: geometric mean {:.2f}x, from {:.2f}x to {:.2f}x; median planning {:.0f} "
        "products\n",
        ratios.size(), std::exp(logarithms / static_cast<double>(ratios.size())), std::ranges::min(ratios),
        std::ranges::max(ratios), median(plannings));
  }
  check(PetscFinalize());
  return results.all_right();
}

}  // namespace
}  // namespace warpfit::bench

int main(int argc, char** argv) {
  using namespace warpfit::bench;
  CommonOptions options;
  const Program program{"Checks and times PETSc's MatMult in f64 with -mat_type aijwarpfit, beside AIJ.",
                        options, [](CLI::App&) {}, [&] { return run(options); }};
  return program.run(argc, argv);
}
