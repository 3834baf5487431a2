// Plans the general recurrence, and brings a call's arrays to the device that solves it.
#include "chain/recurrence.hpp"

#include "core/element.hpp"
#include "core/words.hpp"
#include "model/trials.hpp"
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
  State(std::int64_t count, const ChainOptions& options) : items(count) {
    chain::Offers<chain::RecurrenceSolver<T>> offers;
    if (options.backend != Backend::cuda) chain::offer_on_cpu(items, offers);
    if (chain::weighs_gpu(options, offers.priced())) {
#ifdef WARPFIT_HAS_CUDA
      chain::offer_on_gpu(items, offers);
#endif
    }
    solver = offers.choose(options, explanation)();
    explanation.features = {{"items", static_cast<double>(items)}};
    explanation.layout = solver.layout;
    explanation.bytes = solver.scratch_bytes;
    const chain::Spares::Loan first_table(spares, explanation.bytes, memory());
  }

  [[nodiscard]] Memory memory() const {
    return solver.backend == Backend::cuda ? Memory::device : Memory::host;
  }

  std::int64_t items;
  chain::RecurrenceSolver<T> solver{};
  Explanation explanation;
  chain::Spares spares;
};

template <class T>
RecurrencePlan<T>::RecurrencePlan(std::int64_t items, const ChainOptions& options) {
  if (items < 1) throw InputError("a recurrence needs at least one item, not " + std::to_string(items));
  if (items > INT32_MAX) {
    throw LimitError("a recurrence holds at most " + std::to_string(INT32_MAX) + " items");
  }
  const auto plan = [&](const std::string& candidate) -> Explanation& {
    state_.reset();
    state_ = std::make_unique<State>(items, with_candidate(options, candidate));
    return state_->explanation;
  };
  const auto time = [&](const Patience& patience) {
    const Buffer w = zeros((items + 1) * (items + 1) * sizeof(T), state_->memory(), nullptr);
    return time_us(backend(), nullptr, [&] { solve(w.as<const T>()); }, patience);
  };
  plan_by(options.planning, {join("recurrence ", std::is_integral_v<T> ? 'i' : 'f', 8 * sizeof(T)),
                             {.candidate = options.candidate},
                             plan,
                             time});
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
