// The library's own device code, run by the interpreter, so that a machine with no GPU checks it too.
#include <random>

#include "apsp/dense/close.hpp"
#include "kernel/built_ptx.hpp"
#include "kernel/support.hpp"
#include "spmv/csr/csr.hpp"
#include "spmv/operands.hpp"

namespace warpfit::testing {
namespace {

class Device {
 public:
  /// The first kernel whose mangled name has all these parts.
  explicit Device(const std::vector<std::string>& parts) {
    const std::string text = own_kernels_ptx;
    for (const std::string& name : ptx::kernels_in(text, "own.ptx")) {
      if (std::ranges::any_of(parts,
                              [&](const std::string& part) { return name.find(part) == std::string::npos; }))
        continue;
      program_ = ptx::read_kernel(text, "own.ptx", name);
      regions_ = ptx::fixed_regions(program_, {});
      return;
    }
    throw std::logic_error("no kernel is named like " + parts[0]);
  }

  template <class T>
  T* upload(const std::string& name, const std::vector<T>& values) {
    const auto bytes = std::make_shared<const std::string>(reinterpret_cast<const char*>(values.data()),
                                                           values.size() * sizeof(T));
    regions_.push_back({name, bytes->size(), {}, bytes});
    return std::bit_cast<T*>(ptx::region_address(regions_.size() - 1));
  }

  template <class... Arguments>
  ptx::GlobalMemory launch(std::int64_t blocks, std::int64_t threads, const Arguments&... arguments) {
    std::string bytes;
    (bytes.append(reinterpret_cast<const char*>(&arguments), sizeof arguments), ...);
    EXPECT_EQ(bytes.size(), program_.parameters.back().offset + program_.parameters.back().bytes);
    regions_[0] = ptx::fixed_regions(program_, bytes)[0];
    ptx::GlobalMemory memory(regions_);
    ptx::Interpreter(program_, ptx::Flow(program_), {{blocks, 1, 1}, {threads, 1, 1}}, memory).run_grid();
    return memory;
  }

  [[nodiscard]] std::int64_t most_threads() const { return program_.most_threads; }

 private:
  ptx::Program program_;
  std::vector<ptx::Contents> regions_;
};

TEST(OwnKernels, CsrMultiplies) {
  constexpr int rows = 150;
  std::mt19937 random(1);
  std::vector<double> x(rows);
  std::ranges::generate(x, [&] { return random() % 100; });
  std::vector<std::int64_t> offsets{0};
  std::vector<std::uint32_t> columns;
  std::vector<double> values;
  std::vector<double> expected(rows);
  for (double& sum : expected) {
    for (auto length = random() % 40; length > 0; --length) {
      columns.push_back(random() % rows);
      values.push_back(static_cast<double>(random() % 9) - 4);
      sum += 2 * values.back() * x[columns.back()];
    }
    offsets.push_back(std::ssize(columns));
  }
  for (const int spread : {0, 2, 5}) {
    Device device({"12multiply_csr", "TypesIdLNS0_6CodingE3EdLi1E"});
    const on_cpu::CsrLayout matrix{
        .csr = {rows, rows, offsets.back(), device.upload("offsets", offsets),
                device.upload("columns", columns), device.upload("values", values)},
        .shape = {.threads = 256, .longest_whole = 64, .spread = spread}};
    spmv::Call call{.x = device.upload("x", x), .y = device.upload("y", std::vector<double>(rows, NAN))};
    call.alpha.value = 2;
    call.beta.value = 0;
    const on_cpu::Operands<on_cpu::Types<double, on_cpu::Coding::plain, double, 1>> operands(call, {});
    EXPECT_EQ(contents_of<double>(device.launch(divide_up(rows << spread, 256), 256, matrix, operands), "y"),
              expected);
  }
}

TEST(OwnKernels, ATileClosesUnderMinPlus) {
  constexpr std::size_t n = 50;
  std::mt19937 random(1);
  std::vector<float> lengths(n * n);
  std::ranges::generate(lengths,
                        [&] { return random() % 8 == 0 ? static_cast<float>(random() % 100) : INFINITY; });
  for (std::size_t i = 0; i < n; ++i) lengths[i * n + i] = 0;
  Device device({"close_tile_kernelIf"});
  const apsp::Square<float> matrix{device.upload("lengths", lengths), n, n};
  for (std::size_t k = 0; k < n; ++k) {
    for (std::size_t at = 0; at < n * n; ++at)
      lengths[at] = std::min(lengths[at], lengths[at / n * n + k] + lengths[k * n + at % n]);
  }
  EXPECT_EQ(contents_of<float>(device.launch(1, device.most_threads(), matrix), "lengths"), lengths);
}

}  // namespace
}  // namespace warpfit::testing
