// A pass's step inside the product's own kernels, which get it in the place of y.
//
// Each piece of a warp's work leaves its sums at a place of its own, and a row in parts has a place too,
// whichever warp ends it. A small sweep then adds them up. So the bits do not depend on the schedule, and the
// product needs no fence and holds no sums while it gathers.
#pragma once

#include "core/scratch.hpp"
#include "iterate/sweep.cuh"
#include "spmv/csr/kernel_gpu.cuh"
#include "spmv/diagonal/kernel.cuh"
#include "spmv/packed/kernel.cuh"
#include "spmv/padded/kernel.cuh"
#include "spmv/segmented/kernel.cuh"

namespace warpfit::on_gpu {

template <class State, class Step>
struct Fusion {
  Step step;
  const Control<State>* control;
  double* places;  ///< Of the sums: first the parts', then the pieces'. Those that no warp writes stay zero.
  std::uint32_t parts;
};

template <class K, class State, class Step>
struct Fused : K {
  Fusion<State, Step> fusion;
};

template <class K, class State, class Step>
struct Operands<Fused<K, State, Step>> : Operands<K> {
  [[nodiscard]] __device__ const Operands& bundle(int) const { return *this; }

  Fusion<State, Step> fusion;
};

template <class K, class State, class Step>
Operands<Fused<K, State, Step>> operands_of(const Fused<K, State, Step>& types, const spmv::Call& call,
                                            const ValueView& values) {
  return {{call, values}, types.fusion};
}

/// Into the L2 cache. Asking a multiprocessor's own cache costs more time than it saves.
struct Prefetch {
  template <class T>
  __device__ void operator()(const T* vector) const {
    if (vector != nullptr) prefetch_line(vector + row);
  }

  std::uint32_t row;
};

template <class K, class State, class Step>
class Output<Fused<K, State, Step>> {
 public:
  __device__ Output(const Operands<Fused<K, State, Step>>& operands, std::uint32_t piece)
      : fusion_(operands.fusion), place_(fusion_.parts + piece) {}

  __device__ void expect(std::uint32_t row) const {
    if constexpr (requires { fusion_.step.reads(Prefetch{}); }) fusion_.step.reads(Prefetch{row});
  }

  __device__ bool join(typename K::Sum& sum, const Part& part, void* scratch) {
    const bool has_total = join_parts(sum, part, scratch);
    if (has_total) place_ = part.first;
    return has_total;
  }

  __device__ void put(std::uint32_t row, const typename K::Sum& sum) {
    if (!fusion_.control->is_over()) fusion_.step.row(fusion_.control->state, row, sum.of[0], sums_);
  }

  __device__ void close() const {
    leave_warp_totals(sums_, fusion_.places + std::uint64_t{place_} * Step::sums, 1);
  }

 private:
  const Fusion<State, Step>& fusion_;
  std::uint32_t place_;
  double sums_[Step::sums]{};
};

/// For the step of a sweep that ends another's pass.
template <class Step>
struct Following {
  static constexpr int sums = Step::sums;

  template <class State>
  __device__ bool finish(State& state, const double* totals) const {
    return step.finish(state, totals);
  }

  Step step;
};

/// Follows a fused product. Each of its rows is several places, which it loads at once.
template <class Step>
struct AddUp : Following<Step> {
  using Following<Step>::sums;
  static constexpr int at_once = std::min(8, 16 / sums);

  [[nodiscard]] constexpr std::int64_t rows() const { return divide_up(count, at_once); }

  template <class State, class T>
  __device__ void row(const State&, std::uint32_t row, T, double* sum) const {
    double loaded[at_once * sums];
#pragma unroll
    for (int i = 0; i < at_once * sums; ++i) {
      const std::int64_t place = i / sums * rows() + row;
      loaded[i] = place < count ? places[place * sums + i % sums] : 0;
    }
    keep_loads_together();
#pragma unroll
    for (int i = 0; i < at_once * sums; ++i) sum[i % sums] += loaded[i];
  }

  const double* places;
  std::int64_t count;
};

/// A padded product waits for latency, and ends its rows in scattered lanes. Past one wave of blocks, a step
/// there costs more than storing y, which stays in the cache.
inline bool gains_by_fusing(const spmv::Layout& layout) {
  constexpr int warps_in_wave = 32;
  const auto* padded = std::any_cast<PaddedForm>(&layout.form);
  return padded == nullptr ||
         padded->pieces() <= std::int64_t{warps_in_wave} * gpu::attributes().multiprocessors;
}

/// Follows a stored product.
template <class T, class Step>
struct AfterProduct : Following<Step> {
  template <class State>
  __device__ void row(const State& state, std::uint32_t row, T, double* sum) const {
    this->step.row(state, row, product[row], sum);
  }

  const T* product;
};

template <class F>
void with_form(const spmv::Layout& layout, F f) {
  const auto is = [&]<class Form>(const Form* form) { return form != nullptr && (f(*form), true); };
  const std::any* form = &layout.form;
  if (!(is(any_cast<CsrForm>(form)) || is(any_cast<DiagonalForm>(form)) || is(any_cast<PackedForm>(form)) ||
        is(any_cast<PaddedForm>(form)) || is(any_cast<SegmentedForm>(form)))) {
    throw std::logic_error("this layout cannot run a loop's steps");
  }
}

struct FusedProduct {
  spmv::Multiply multiply;
  Buffer places;
};

template <class T, class State, class Step>
FusedProduct fuse(const spmv::Layout& layout, const Step& step, const Control<State>* control,
                  Stream stream) {
  FusedProduct fused;
  with_form(layout, [&]<class Form>(const Form& form) {
    const auto parts = static_cast<std::uint32_t>(layout.scratch_bytes / sizeof(PartSlot));
    fused.places = make_scratch((parts + form.pieces()) * Step::sums * sizeof(double), stream);
    const Fusion<State, Step> fusion{step, control, fused.places.as<double>().data, parts};
    fused.multiply = with_coding<T, 1, Form::coded>(
        form.values.coding, [&]<class K>(K) { return form(Fused<K, State, Step>{{}, fusion}); });
  });
  return fused;
}

}  // namespace warpfit::on_gpu
