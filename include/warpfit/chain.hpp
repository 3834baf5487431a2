// The cheapest order in which to multiply a chain of matrices, and the general recurrence of that shape.
// Arrays may lie in host or device memory, whichever device runs the plan: they are copied where they must
// be.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "warpfit/array.hpp"
#include "warpfit/device.hpp"
#include "warpfit/explanation.hpp"

namespace warpfit {

/// A count of scalar multiplications. Three dimensions of 3,000,000 already pass 64 bits.
__extension__ using ChainCost = unsigned __int128;

/// One step of an order: it joins the items [first, at) with the items [at, last), counted from 0. An order
/// of n items has n - 1 steps. Each comes after those of its left part and then its right, so a stack runs
/// them.
struct Split {
  std::uint32_t first = 0;
  std::uint32_t at = 0;
  std::uint32_t last = 0;

  bool operator==(const Split&) const = default;
};

struct ChainOptions {
  Backend backend = Backend::automatic;  ///< Long chains run on the CPU even with `cuda`.
  std::string candidate = {};            ///< Take the cheapest candidate whose name starts with these words.
  Planning planning = Planning::estimate;
};

/// A snapshot of one chain or a batch. Matrix i of a chain is `dimensions[i]` by `dimensions[i + 1]`.
/// `solve` may be called from several threads at once.
class ChainPlan {
 public:
  /// Validates and copies the dimensions, which are integers.
  explicit ChainPlan(Array dimensions, const ChainOptions& options = {});

  /// Chain c has the dimensions from `offsets[c]` up to `offsets[c + 1]`.
  ChainPlan(Array dimensions, Array offsets, const ChainOptions& options);

  ChainPlan(ChainPlan&&) noexcept;
  ChainPlan& operator=(ChainPlan&&) noexcept;
  ~ChainPlan();

  /// Gives each chain its least cost. `orders`, unless empty, gets an order of that cost for each chain, one
  /// after another: chain c's starts at `offsets[c] - 2 * c`. Answers in device memory are written in the
  /// order of `stream`.
  void solve(Span<ChainCost> costs, Span<Split> orders = {}, Stream stream = nullptr) const;

  [[nodiscard]] std::size_t chains() const;
  [[nodiscard]] std::size_t splits() const;  ///< The length of `orders`.
  [[nodiscard]] Backend backend() const;
  [[nodiscard]] const Explanation& explain() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

struct ChainOrder {
  ChainCost cost = 0;
  std::vector<Split> order;
};

/// Plans and solves one chain.
ChainOrder order_chain(Array dimensions, const ChainOptions& options = {});

/// In decimal.
std::string to_string(ChainCost cost);

/// One chain's order as "(A1 ((A2 A3) A4))".
std::string parenthesize(Span<const Split> order);

/// For 0 <= i < j <= items: c(i, i + 1) = w(i, i + 1), and otherwise
/// c(i, j) = w(i, j) + the least c(i, k) + c(k, j) over i < k < j.
/// T is float, double, std::int32_t or std::int64_t. `solve` may be called from several threads at once.
template <class T>
class RecurrencePlan {
 public:
  explicit RecurrencePlan(std::int64_t items, const ChainOptions& options = {});
  RecurrencePlan(RecurrencePlan&&) noexcept;
  RecurrencePlan& operator=(RecurrencePlan&&) noexcept;
  ~RecurrencePlan();

  /// Returns c(0, items). The tables `w` and `c` are items + 1 square and row-major, and may be the same
  /// array; only the places above the diagonal are read or written. `order`, unless empty, gets the
  /// items - 1 splits of the best tree, each with the least k that is best. `c` may be empty too.
  /// A weight may be +infinity. A finite cost past half of T's range is a LimitError. Every device gives the
  /// same bits. It waits for `stream`.
  T solve(Span<const T> w, Span<Split> order = {}, Span<T> c = {}, Stream stream = nullptr) const;

  [[nodiscard]] std::int64_t items() const;
  [[nodiscard]] Backend backend() const;
  [[nodiscard]] const Explanation& explain() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

inline std::ostream& operator<<(std::ostream& out, const ChainPlan& plan) { return out << plan.explain(); }

template <class T>
std::ostream& operator<<(std::ostream& out, const RecurrencePlan<T>& plan) {
  return out << plan.explain();
}

}  // namespace warpfit
