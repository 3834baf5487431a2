// Times long chains, batches of short ones and the general recurrence, on the CPU and on any GPU.
// A time counts only if the order, run again, costs what was reported, and a second method agrees where one
// can.
#include "warpfit/chain.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdio>
#include <memory>
#include <random>

#include "../tests/chain/reference.hpp"
#include "common/timing.hpp"
#include "warpfit/error.hpp"

namespace warpfit::bench {
namespace {

using Numbers = std::vector<std::uint64_t>;

void require(bool holds, const std::string& what) {
  if (!holds) throw Error("wrong answer: " + what);
}

template <class Work>
double settled_ms(const Work& work) {
  return settled_us([&] { return elapsed_us(work); }) / 1e3;
}

Numbers random_numbers(std::size_t count, std::uint64_t greatest) {
  std::mt19937_64 random(1);
  Numbers numbers(count);
  for (auto& number : numbers) number = 1 + random() % greatest;
  return numbers;
}

Numbers dimensions_of(const std::string& shape, std::size_t count) {
  Numbers d = random_numbers(count, shape == "random huge" ? UINT32_MAX : 10'000);
  if (shape == "sorted") std::ranges::sort(d);
  for (std::size_t i = 0; i < count; ++i) {
    if (shape == "constant") d[i] = 100;
    if (shape == "zigzag") d[i] += i % 2 * 10'000;
    if (shape == "mountain") d[i] = 10'000 + std::min(2 * i, 2 * (count - i) - 1);
    if (shape == "rising zigzag") d[i] = i % 2 == 0 ? 1 + i : count + 1000 * d[i];
  }
  return d;
}

void time_long_chains() {
  constexpr std::size_t matrices = 1'000'000;
  std::puts("One chain of 1,000,000 matrices: planning, cost and order");
  for (const char* shape :
       {"random", "sorted", "constant", "zigzag", "mountain", "rising zigzag", "random huge"}) {
    const Numbers small = dimensions_of(shape, 400);
    require(order_chain(small).cost == reference::least_cost(small), shape);
    Numbers d = dimensions_of(shape, matrices + 1);
    ChainOrder best;
    const double ms = settled_ms([&] { best = order_chain(d); });
    require(reference::cost_of(d, best.order) == best.cost, shape);
    // The same polygon, met from another vertex and the other way round.
    std::reverse(d.begin(), d.begin() + matrices / 3);
    std::reverse(d.begin() + matrices / 3, d.end());
    require(order_chain(d).cost == best.cost, shape);
    std::printf("  %-14s %7.1f ms  cost %s\n", shape, ms, to_string(best.cost).c_str());
  }
}

/// An array in either memory. One with no values is poisoned.
template <class T>
class Placed {
 public:
  Placed(const std::vector<T>& values, Memory memory) : buffer_(values.size() * sizeof(T), memory) {
    copy_bytes(span().data, values.data(), buffer_.bytes());
  }

  Placed(std::size_t size, Memory memory) : buffer_(size * sizeof(T), memory) {
    copy_bytes(span().data, std::vector<char>(buffer_.bytes(), -1).data(), buffer_.bytes());
  }

  [[nodiscard]] Span<T> span() const { return buffer_.as<T>(); }

  [[nodiscard]] std::vector<T> values() const {
    std::vector<T> copy(span().size);
    copy_bytes(copy.data(), span().data, buffer_.bytes());
    return copy;
  }

 private:
  Buffer buffer_;
};

void print_time(const std::string& label, double ms, const Explanation& explanation) {
  const PricedCandidate& chosen = explanation.chosen();
  std::printf("  %-34s %9.3f ms  predicted %.3f to %.3f  %s\n", label.c_str(), ms,
              chosen.prediction.low_us / 1e3, chosen.prediction.high_us / 1e3, chosen.name.c_str());
  std::fflush(stdout);
}

class BatchRace {
 public:
  BatchRace(std::size_t matrices, std::uint64_t greatest)
      : matrices_(matrices),
        d_(random_numbers(chains * (matrices + 1), greatest)),
        offsets_(chains + 1),
        agreed_(chains) {
    for (std::size_t c = 0; c <= chains; ++c) offsets_[c] = c * (matrices + 1);
    ChainPlan(d_, offsets_, {Backend::cpu, "hu-shing"}).solve(agreed_);
    std::printf("100,000 chains of %zu matrices, dimensions to %s: costs and orders\n", matrices,
                to_string(greatest).c_str());
  }

  void time(const std::string& label, const ChainOptions& options, Memory memory) const {
    const Placed dimensions(d_, memory);
    std::unique_ptr<ChainPlan> plan;
    const double planning_us =
        elapsed_us([&] { plan = std::make_unique<ChainPlan>(dimensions.span(), offsets_, options); });
    const Placed<ChainCost> costs(chains, memory);
    const Placed<Split> orders(plan->splits(), memory);
    const double ms = settled_ms([&] {
      plan->solve(costs.span(), orders.span());
      synchronize();
    });
    require(costs.values() == agreed_, label);
    const std::vector<Split> steps = orders.values();
    for (std::size_t c = 0; c < chains; ++c) {
      const auto order = std::span(steps).subspan(c * (matrices_ - 1), matrices_ - 1);
      require(reference::cost_of(std::span(d_).subspan(offsets_[c], matrices_ + 1), order) == agreed_[c],
              label);
    }
    print_time(label + ", planned in " + std::to_string(std::lround(planning_us / 1e3)) + " ms", ms,
               plan->explain());
  }

 private:
  static constexpr std::size_t chains = 100'000;

  std::size_t matrices_;
  Numbers d_;
  Numbers offsets_;
  std::vector<ChainCost> agreed_;
};

void time_batches() {
  for (const std::size_t matrices : {4, 8, 16, 32, 48, 64}) {
    const BatchRace race(matrices, 1000);
    for (const char* candidate : {"hu-shing", "cubic", ""})
      race.time("CPU", {Backend::cpu, candidate}, Memory::host);
  }
}

void time_batches_on_gpu() {
  for (const auto& [matrices, greatest] : {std::pair(32, 1000), {32, 1'000'000'000}, {8, 1000}, {64, 1000}}) {
    const BatchRace race(matrices, greatest);
    race.time("device arrays", {}, Memory::device);
    race.time("host arrays", {Backend::cuda}, Memory::host);
    race.time("CPU", {Backend::cpu}, Memory::host);
  }
}

template <class T>
class RecurrenceRace {
 public:
  /// Weights are whole numbers from `least` up. With `combed`, the best tree is as deep as a tree can be.
  RecurrenceRace(const std::string& label, std::size_t items, int least = 0, bool combed = false)
      : label_(label + " n=" + std::to_string(items)), items_(items), w_((items + 1) * (items + 1)) {
    std::minstd_rand random(1);
    for (T& weight : w_) weight = static_cast<T>(random() % 1000) + least;
    if (combed) std::fill_n(w_.begin(), items + 1, -1'000'000);
  }

  /// Every later run must find the cost and order of the first.
  void time(const std::string& label, const ChainOptions& options, Memory memory) {
    const RecurrencePlan<T> plan(items_, options);
    const Placed w(w_, memory);
    const Placed<Split> order(items_ - 1, memory);
    T cost{};
    const auto solve = [&] { cost = plan.solve(w.span(), order.span()); };
    const double first_ms = elapsed_us(solve) / 1e3;
    const double ms = first_ms > slow_ms ? first_ms : settled_ms(solve);
    if (agreed_.empty()) agreed_ = order.values();
    require(order.values() == agreed_ && serial().cost(agreed_) == cost, label_);
    print_time(label_ + label, ms, plan.explain());
  }

  void time_textbook() const {
    const double us =
        elapsed_us([&] { require(serial().costs()[items_] == serial().cost(agreed_), label_); });
    std::printf("  %-34s %9.3f ms\n", (label_ + ", textbook loops").c_str(), us / 1e3);
  }

  void time_both_devices() {
    time(", CPU", {Backend::cpu}, Memory::host);
    time("", {}, Memory::device);
  }

 private:
  static constexpr double slow_ms = 250;  ///< A longer run is not repeated.

  [[nodiscard]] reference::Recurrence<T> serial() const { return {items_, w_}; }

  std::string label_;
  std::size_t items_;
  std::vector<T> w_;
  std::vector<Split> agreed_;
};

template <class Time>
void race_each_type(std::size_t items, const Time& time) {
  time(RecurrenceRace<float>("f32", items));
  time(RecurrenceRace<double>("f64", items));
  time(RecurrenceRace<std::int32_t>("i32", items));
  time(RecurrenceRace<std::int64_t>("i64", items));
}

void time_recurrences() {
  std::puts("The general recurrence on the CPU: cost and order");
  race_each_type(1024, [](auto race) {
    race.time("", {Backend::cpu}, Memory::host);
    race.time_textbook();
  });
  race_each_type(4096, [](auto race) { race.time("", {Backend::cpu}, Memory::host); });
  RecurrenceRace<float>("f32", 8192).time("", {Backend::cpu}, Memory::host);
}

void time_recurrences_on_gpu() {
  std::puts("The general recurrence: cost and order, with arrays on the device that solves it");
  RecurrenceRace<float> race("f32", 8192);
  race.time_both_devices();
  race.time(", host arrays", {}, Memory::host);
  RecurrenceRace<float>("f32 signed", 8192, -500).time_both_devices();
  RecurrenceRace<float>("f32 deepest tree", 8192, 0, true).time_both_devices();
  race_each_type(4096, [](auto each) { each.time_both_devices(); });
}

void time_barriers() {
  std::puts("The general recurrence under each barrier: cost and order, with arrays on the device");
  for (const std::size_t items : {64, 256, 1024, 8192}) {
    RecurrenceRace<float> race("f32", items);
    race.time(", CPU", {Backend::cpu}, Memory::host);
    const RecurrencePlan<float> plan(items, {Backend::cuda});
    for (const PricedCandidate& each : plan.explain().candidates)
      race.time("", {Backend::cuda, each.name}, Memory::device);
  }
}

struct Part {
  std::string_view name;
  void (*time)();
  bool needs_gpu;
};

constexpr std::array parts{Part{"long", time_long_chains, false},
                           Part{"batch", time_batches, false},
                           Part{"recurrence", time_recurrences, false},
                           Part{"gpu-batch", time_batches_on_gpu, true},
                           Part{"gpu-recurrence", time_recurrences_on_gpu, true},
                           Part{"barriers", time_barriers, true}};

}  // namespace
}  // namespace warpfit::bench

int main(int argc, char** argv) {
  try {
    using warpfit::bench::Part;
    using warpfit::bench::parts;
    const std::string_view wanted = argc > 1 ? argv[1] : "";
    if (argc > 2 || (argc == 2 && std::ranges::count(parts, wanted, &Part::name) == 0)) {
      std::fputs("usage: bench_chain [long|batch|recurrence|gpu-batch|gpu-recurrence|barriers]\n", stderr);
      return 2;
    }
    for (const Part& part : parts) {
      if (wanted.empty() ? !part.needs_gpu || warpfit::has_gpu() : wanted == part.name) part.time();
    }
  } catch (const std::exception& error) {
    std::fprintf(stderr, "bench_chain: %s\n", error.what());
    return 1;
  }
}
