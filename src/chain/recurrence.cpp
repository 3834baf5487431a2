// Plans the general recurrence, and brings a call's arrays to the device that solves it.
#include "chain/recurrence.hpp"

#include "core/element.hpp"
#include "warpfit/error.hpp"

namespace warpfit {
namespace chain {

void refuse_weight(std::int64_t place, std::int64_t points, bool is_nan) {
  throw InputError("w(" + std::to_string(place / points) + ", " + std::to_string(place % points) + ") is " +
                   (is_nan ? "NaN" : "-infinity"));
}

void refuse_overflow(ElementType type) {
  throw LimitError(std::string("a cost overflows: it passes half the range of ") +
                   (is_integer(type) ? "i" : "f") + std::to_string(8 * bytes_of(type)));
}

}  // namespace chain

template <class T>
struct RecurrencePlan<T>::State {
  [[nodiscard]] Memory memory() const {
    return solver.backend == Backend::cuda ? Memory::device : Memory::host;
  }

  std::int64_t items = 0;
  chain::RecurrenceSolver<T> solver{};
  Explanation explanation;
  chain::Spares spares;
};

template <class T>
RecurrencePlan<T>::RecurrencePlan(std::int64_t items, const ChainOptions& options)
    : state_(std::make_unique<State>()) {
  if (items < 1) throw InputError("a recurrence needs at least one item, not " + std::to_string(items));
  if (items > INT32_MAX) {
    throw LimitError("a recurrence holds at most " + std::to_string(INT32_MAX) + " items");
  }
  chain::Offers<chain::RecurrenceSolver<T>> offers;
  if (options.backend != Backend::cuda) chain::offer_on_cpu(items, offers);
  if (chain::weighs_gpu(options, offers.priced())) {
#ifdef WARPFIT_HAS_CUDA
    chain::offer_on_gpu(items, offers);
#endif
  }
  Explanation& explanation = state_->explanation;
  state_->items = items;
  state_->solver = offers.build_cheapest(options, explanation);
  explanation.features = {{"items", static_cast<double>(items)}};
  explanation.layout = state_->solver.layout;
  explanation.bytes = state_->solver.scratch_bytes;
  const chain::Spares::Loan first_table(state_->spares, explanation.bytes, state_->memory());
}

template <class T>
RecurrencePlan<T>::RecurrencePlan(RecurrencePlan&&) noexcept = default;

template <class T>
RecurrencePlan<T>& RecurrencePlan<T>::operator=(RecurrencePlan&&) noexcept = default;

template <class T>
RecurrencePlan<T>::~RecurrencePlan() = default;

template <class T>
T RecurrencePlan<T>::solve(Span<const T> w, Span<Split> order, Span<T> c, Stream stream) const {
  chain::require_array(w, (items() + 1) * (items() + 1), "w");
  if (order.size > 0) chain::require_array(order, items() - 1, "order");
  if (c.size > 0) chain::require_array(c, w.size, "c");
  const Memory memory = state_->memory();
  const chain::Spares::Loan scratch(state_->spares, state_->solver.scratch_bytes, memory);
  const chain::Staged local_w(w, memory, state_->spares, stream);
  const chain::Staged local_order(order, memory, state_->spares, stream);
  const chain::Staged local_c(c, memory, state_->spares, stream);
  local_w.fetch();
  local_c.fetch();  // For the places that must not change.
  const T cost =
      state_->solver.solve({local_w.data(), local_order.data(), local_c.data(), scratch.data(), stream});
  local_order.deliver();
  local_c.deliver();
  return cost;
}

template <class T>
std::int64_t RecurrencePlan<T>::items() const {
  return state_->items;
}

template <class T>
Backend RecurrencePlan<T>::backend() const {
  return state_->solver.backend;
}

template <class T>
const Explanation& RecurrencePlan<T>::explain() const {
  return state_->explanation;
}

template class RecurrencePlan<float>;
template class RecurrencePlan<double>;
template class RecurrencePlan<std::int32_t>;
template class RecurrencePlan<std::int64_t>;

}  // namespace warpfit
