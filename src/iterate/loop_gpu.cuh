// A loop on the GPU, which tests for its own end. See pass.hpp.
#pragma once

#include "iterate/fused.cuh"
#include "iterate/resident.cuh"

namespace warpfit::on_gpu {

/// It holds copies of the matrices and the addresses in the steps, and serves one run at a time.
template <class State>
class Loop {
 public:
  /// The first argument only gives the type of the state.
  template <class... Passes>
  Loop(const State&, const LoopOptions& options, Passes... passes)
      : Loop(options, lap(1, passes...), lap(1, passes...)) {}

  /// A method in two forms: `held` is for one resident kernel, and `launched` for anything else.
  template <class... Held, class... Launched>
  Loop(const LoopOptions& options, const Lap<Held...>& held, const Lap<Launched...>& launched)
      : plan_(held.shape(), launched.shape(), options,
              [](const Profile& profile, int threads, std::int64_t blocks) {
                return Rounds<Resident<State, Held...>>::teams(profile, threads, 0, blocks);
              }),
        passes_(is_resident() ? sizeof...(Held) : sizeof...(Launched)),
        launch_(is_resident() ? hold(held) : capture(launched, options.stream)) {}

  /// Goes round at most `laps` times, and waits. Returns whether a step ended the loop.
  bool run(State& state, std::uint32_t laps, Stream stream = nullptr) {
    gpu::require_device(device_);
    if (laps > (UINT32_MAX - 1) / passes_) throw LimitError("one run takes fewer than 2^32 passes");
    Control<State> now{state, laps * passes_};
    copy(stream, control(), &now, sizeof now);
    while (!now.is_over()) {
      launch_(stream);
      copy_bytes(&now, control(), sizeof now, stream);
    }
    state = now.state;
    return now.ended;
  }

  [[nodiscard]] bool is_resident() const { return plan_.team.has_value(); }
  [[nodiscard]] const Explanation& explain() const { return plan_.explanation; }

 private:
  static_assert(std::is_trivially_copyable_v<State> && sizeof(State) <= 1024);

  using Launch = std::function<void(Stream)>;

  static std::int64_t most_blocks() {
    const gpu::Attributes& card = gpu::attributes();
    return std::int64_t{card.multiprocessors} * card.warps_per_multiprocessor * warp_size / sweep_threads;
  }

  [[nodiscard]] Control<State>* control() const { return control_.as<Control<State>>().data; }

  template <class... Passes>
  [[nodiscard]] Launch hold(const Lap<Passes...>& lap) const {
    using Kernel = Resident<State, Passes...>;
    Kernel kernel{{std::make_from_tuple<cuda::std::tuple<Passes...>>(lap.passes)},
                  {},
                  control(),
                  partials_.as<double>().data};
    std::ranges::copy(plan_.held, kernel.matrices);
    // NOLINTNEXTLINE(bugprone-unchecked-optional-access): only a resident loop is held.
    const Rounds<Kernel> rounds(*plan_.team);
    return [kernel, rounds](Stream stream) { rounds.run_to_end(kernel, stream); };
  }

  template <class... Passes>
  Launch capture(const Lap<Passes...>& lap, Stream stream) {
    std::vector<Launch> launches;
    std::size_t index = 0;
    std::apply([&](const auto&... passes) { (add_launches(passes, index++, stream, launches), ...); },
               lap.passes);
    const CapturedGraph graph([&](Stream capturing) {
      for (std::size_t i = 0; i < plan_.laps_per_graph * launches.size(); ++i)
        launches[i % launches.size()](capturing);
    });
    return [graph](Stream replaying) { graph.launch(replaying); };
  }

  template <class T, class Step, int Vectors>
  void add_launches(const Pass<T, Step, Vectors>& pass, std::size_t index, Stream stream,
                    std::vector<Launch>& launches) {
    static_assert(Vectors < 2, "only a resident kernel multiplies pairs");
    // NOLINTNEXTLINE(bugprone-unchecked-optional-access): a loop with no team has products.
    const Products& products = *plan_.products;
    const auto add_product = [&](const spmv::Multiply& multiply, T* y) {
      launches.push_back([=, &products](Stream capturing) { multiply(products.call(index, y, capturing)); });
    };
    if constexpr (Vectors == 0) {
      launches.push_back(sweep<T>(pass.step, pass.rows, index > 0 && products.layout(index - 1) != nullptr));
    } else if (const spmv::Layout* layout = products.layout(index);
               layout != nullptr && gains_by_fusing(*layout)) {
      FusedProduct fused = fuse<T>(*layout, pass.step, control(), stream);
      const Span<double> places = owned_.emplace_back(std::move(fused.places)).template as<double>();
      const AddUp<Step> add_up{{pass.step}, places.data, static_cast<std::int64_t>(places.size / Step::sums)};
      add_product(fused.multiply, nullptr);
      launches.push_back(sweep<T>(add_up, add_up.rows(), false));
    } else {
      T* y = owned_.emplace_back(pass.rows * sizeof(T), Memory::device).template as<T>().data;
      if (layout != nullptr) add_product(layout->multiply, y);
      launches.push_back(sweep<T>(AfterProduct<T, Step>{{pass.step}, y}, pass.rows, true));
    }
  }

  template <class T, class Step>
  [[nodiscard]] Launch sweep(const Step& step, std::int64_t rows, bool backwards) const {
    const auto* function = reinterpret_cast<const void*>(&sweep_rows<State, T, Step>);
    const std::int64_t resident = gpu::resident_blocks(function, sweep_threads, 0);
    const std::int64_t blocks =
        std::clamp<std::int64_t>(divide_up(rows, sweep_threads), 1, std::min(resident, most_blocks()));
    return [sweep = Sweep<State, Step>{step, rows, backwards, control(), partials_.as<double>().data},
            kernel = gpu::Kernel(function, {blocks, sweep_threads})](Stream stream) mutable {
      void* arguments[]{&sweep};
      kernel.launch(arguments, stream);
    };
  }

  int device_ = gpu::current_device();
  LoopPlan plan_;
  Buffer control_{sizeof(Control<State>), Memory::device};
  Buffer partials_{2 * most_blocks() * most_sums * sizeof(double), Memory::device};
  std::vector<Buffer> owned_;
  std::uint32_t passes_;
  Launch launch_;
};

}  // namespace warpfit::on_gpu
