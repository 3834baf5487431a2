// A loop on the GPU, which tests for its own end. See pass.hpp.
#pragma once

#include <array>

#include "iterate/resident.cuh"

namespace warpfit::on_gpu {

/// It holds copies of the matrices and the addresses in the steps, and serves one run at a time.
template <class State, class T, class... Steps>
class Loop {
 public:
  /// The first argument only gives the type of the state.
  Loop(const State&, const LoopOptions& options, Pass<T, Steps>... passes)
      : device_(gpu::current_device()),
        plan_(std::array<PassShape, Kernel::count>{passes...}, element_type<T>(), options,
              [](const Profile& profile, int threads, std::int64_t blocks) {
                return Rounds<Kernel>::teams(profile, threads, 0, blocks);
              }),
        control_(sizeof(Control<State>), Memory::device),
        partials_(2 * most_blocks() * Kernel::most_sums * sizeof(double), Memory::device),
        kernel_{{passes.step...}, {},        {static_cast<const T*>(passes.x)...},
                {passes.rows...}, control(), partials_.as<double>().data} {
    if (plan_.team) {
      std::ranges::copy(plan_.held, kernel_.matrices);
      rounds_.emplace(*plan_.team);
      return;
    }
    std::size_t index = 0;
    const std::array queues{queue_for(passes, index++)...};
    graph_.emplace([&](Stream stream) {
      for (std::size_t i = 0; i < plan_.laps_per_graph * queues.size(); ++i)
        queues[i % queues.size()](stream);
    });
  }

  /// Goes round at most `laps` times, and waits. Returns whether a step ended the loop.
  bool run(State& state, std::uint32_t laps, Stream stream = nullptr) {
    gpu::require_device(device_);
    if (laps > (UINT32_MAX - 1) / Kernel::count) throw LimitError("one run takes fewer than 2^32 passes");
    Control<State> now{state, laps * Kernel::count};
    copy(stream, control(), &now, sizeof now);
    while (!now.ended && now.passes_left > 0) {
      if (rounds_) rounds_->run_to_end(kernel_, stream);
      if (graph_) graph_->launch(stream);
      copy_bytes(&now, control(), sizeof now, stream);
    }
    state = now.state;
    return now.ended;
  }

  [[nodiscard]] const Explanation& explain() const { return plan_.explanation; }

 private:
  static_assert(std::is_trivially_copyable_v<State> && sizeof(State) <= 1024);
  static_assert(((Steps::sums >= 1 && Steps::sums <= 8) && ...));

  using Kernel = Resident<State, T, Steps...>;

  static std::int64_t most_blocks() {
    const gpu::Attributes& card = gpu::attributes();
    return std::int64_t{card.multiprocessors} * card.warps_per_multiprocessor * warp_size / sweep_threads;
  }

  [[nodiscard]] Control<State>* control() const { return control_.as<Control<State>>().data; }

  template <class Step>
  [[nodiscard]] std::function<void(Stream)> queue_for(const Pass<T, Step>& pass, std::size_t index) const {
    const auto* function = reinterpret_cast<const void*>(&sweep_rows<State, T, Step>);
    const std::int64_t blocks = std::clamp<std::int64_t>(divide_up(pass.rows, sweep_threads), 1,
                                                         gpu::resident_blocks(function, sweep_threads, 0));
    return [this, pass, index, kernel = gpu::Kernel(function, {blocks, sweep_threads})](Stream stream) {
      Sweep<State, T, Step> sweep{pass.step, pass.rows,
                                  static_cast<const T*>(plan_.products->multiply(index, stream)), control(),
                                  partials_.as<Sums<Step>>().data};
      void* arguments[]{&sweep};
      kernel.launch(arguments, stream);
    };
  }

  int device_;
  LoopPlan plan_;
  Buffer control_;
  Buffer partials_;
  Kernel kernel_;
  std::optional<Rounds<Kernel>> rounds_;
  std::optional<CapturedGraph> graph_;
};

}  // namespace warpfit::on_gpu
