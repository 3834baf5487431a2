// Plans a batch of chains. A candidate gives the short ones to the cubic method, on either device, and the
// rest to Hu and Shing's on the CPU.
#include <algorithm>
#include <array>
#include <numeric>
#include <utility>

#include "chain/batch.hpp"
#include "chain/common.hpp"
#include "chain/cubic_gpu.hpp"
#include "chain/schedule.hpp"
#include "model/forecasting.hpp"
#include "model/trials.hpp"
#include "primitives/registers.hpp"

namespace warpfit {
namespace chain {
namespace {

struct Solver {
  Schedule on_cpu;
  QueueCubic on_gpu;  ///< May be empty.
};

using Chains = std::vector<std::size_t>;

/// Returns the number of chains that the cubic method can take.
std::size_t offer_on_cpu(const Batch& batch, const Chains& chains, const Features& features,
                         Offers<Solver>& offers) {
  const Profile profile = cpu_profile();
  const auto offer = [&](const std::string& name, std::size_t cubic_limit, int register_bytes) {
    for (const int threads : thread_counts(profile)) {
      const Method method{cubic_limit, register_bytes, threads};
      offers.add(profile, name + " threads=" + std::to_string(threads), work_of(features, method),
                 static_cast<double>(batch.bytes() + chains.size() * sizeof(std::size_t)),
                 [&batch, &chains, method] { return Solver{Schedule(batch, chains, method), {}}; });
    }
  };
  offer("hu-shing", 0, 0);
  std::size_t short_chains = 0;
  for (const std::size_t limit : cubic_limits) {
    const auto* counts = features.short_chains.data();
    const std::size_t taken = std::reduce(counts, counts + limit + 1);
    if (std::exchange(short_chains, taken) == taken) continue;
    for (const int bytes : on_cpu::register_widths()) {
      offer("cubic bits=" + std::to_string(8 * bytes) + " longest=" + std::to_string(limit), limit, bytes);
    }
  }
  return short_chains;
}

/// The chains that the GPU can take, and the others.
struct Division {
  explicit Division(const Batch& batch) {
    for (const std::size_t limit : cubic_limits) {
      for (const bool wide : {false, true}) groups.push_back({static_cast<int>(limit), wide, {}});
    }
    for (std::size_t chain = 0; chain < batch.chains(); ++chain) {
      const auto* limit = std::ranges::lower_bound(cubic_limits, batch.matrices(chain));
      const double bound = batch.width(chain) == Width::real ? 0 : cost_bound(batch[chain]);
      const bool is_taken = limit != cubic_limits.end() && bound < 0x1p127;
      (is_taken ? groups[2 * (limit - cubic_limits.begin()) + (bound < 0x1p52 ? 0 : 1)].chains : rest)
          .push_back(chain);
    }
    std::erase_if(groups, [](const CubicGroup& group) { return group.chains.empty(); });
  }

  std::vector<CubicGroup> groups;
  Chains rest;
};

double answer_bytes(const Batch& batch) {
  return static_cast<double>(batch.chains() * sizeof(ChainCost) +
                             batch.first_split(batch.chains()) * sizeof(Split));
}

/// Answers are taken to be wanted in the memory that the dimensions came from.
void offer_on_gpu(const Profile& profile, const Batch& batch, Division division, Memory memory,
                  Offers<Solver>& offers) {
  constexpr double link_bytes_per_us = 10e3;  // To or from memory that is not pinned.
  const Profile host = cpu_profile();
  const Method method{.threads = host.multiprocessors};
  const bool copies = memory == Memory::host || !division.rest.empty();
  double total_us = copies ? 2 * profile.host_wait_us + answer_bytes(batch) / link_bytes_per_us : 0;
  if (!division.rest.empty())
    total_us += predict(host, work_of(Features(batch, division.rest), method)).middle_us();
  // Each group has a kernel of its own, and the longest stands for them all.
  Work work;
  double longest_us = 0;
  for (const CubicGroup& group : division.groups) {
    const Work part = cubic_work_on_gpu(group);
    const double us = predict(profile, part).middle_us();
    total_us += us;
    if (us > longest_us) work = part, longest_us = us;
  }
  work.other_us = total_us - longest_us;
  const std::string name = "cubic warps longest=" + std::to_string(division.groups.back().most_matrices);
  offers.add(profile, name, work, 2.0 * static_cast<double>(batch.bytes()),
             [&batch, division = std::move(division), method] {
               return Solver{Schedule(batch, division.rest, method), cubic_on_gpu(batch, division.groups)};
             });
}

/// With a `card`, it only chooses what that would do.
Solver plan(const Batch& batch, Memory memory, const ChainOptions& options, Explanation& explanation,
            const Profile* card = nullptr) {
  Chains chains(batch.chains());
  std::iota(chains.begin(), chains.end(), 0);
  const Features features(batch, chains);
  Offers<Solver> offers;
  const std::size_t short_chains = offer_on_cpu(batch, chains, features, offers);
  if (card != nullptr || weighs_gpu(options, offers.priced())) {
    if (Division division(batch); !division.groups.empty()) {
      if (card != nullptr || options.backend == Backend::cuda) offers = {};
      offer_on_gpu(card != nullptr ? *card : gpu_profile(), batch, std::move(division), memory, offers);
    }
  }
  explanation.features = {{"chains", static_cast<double>(batch.chains())},
                          {"matrices", static_cast<double>(features.matrices)},
                          {"longest chain", static_cast<double>(features.longest)},
                          {"short chains exact in f64", static_cast<double>(short_chains)},
                          {"matrices that need 128 bits", static_cast<double>(features.wide_matrices)}};
  const auto& build = offers.choose(options, explanation);
  return card != nullptr ? Solver{Schedule(batch, {}, {}), {}} : build();
}

}  // namespace
}  // namespace chain

struct ChainPlan::State {
  State(Array dimensions, Array offsets, const ChainOptions& options)
      : batch(dimensions, offsets), solver(chain::plan(batch, dimensions.memory, options, explanation)) {
    explanation.layout = "dimensions in 64 bits, chains grouped by length";
    explanation.bytes = (solver.on_gpu ? 2 : 1) * batch.bytes() + solver.on_cpu.bytes();
  }

  /// A device that shares the batch with the other writes only its own chains' answers.
  void solve(Span<ChainCost> costs, Span<Split> orders, Stream stream) {
    if (!solver.on_cpu.empty()) {
      with_answers(costs, orders, Memory::host, false, stream,
                   [&](chain::Answers answers) { solver.on_cpu.run(batch, answers, spares); });
    }
    if (!solver.on_gpu) return;
    with_answers(costs, orders, Memory::device, !solver.on_cpu.empty(), stream,
                 [&](chain::Answers answers) { solver.on_gpu(answers, stream); });
  }

  template <class Write>
  void with_answers(Span<ChainCost> costs, Span<Split> orders, Memory memory, bool has_some, Stream stream,
                    const Write& write) {
    const chain::Staged local_costs(costs, memory, spares, stream);
    const chain::Staged local_orders(orders, memory, spares, stream);
    if (has_some) {
      local_costs.fetch();
      local_orders.fetch();
    }
    write({local_costs.data(), local_orders.data()});
    local_costs.deliver();
    local_orders.deliver();
  }

  Explanation explanation;
  chain::Batch batch;
  chain::Solver solver;
  chain::Spares spares;
};

ChainPlan::ChainPlan(Array dimensions, const ChainOptions& options)
    : ChainPlan(dimensions, std::array<std::uint64_t, 2>{0, dimensions.size}, options) {}

ChainPlan::ChainPlan(Array dimensions, Array offsets, const ChainOptions& options) {
  const auto plan = [&](const std::string& candidate) -> Explanation& {
    state_.reset();
    state_ = std::make_unique<State>(dimensions, offsets, with_candidate(options, candidate));
    return state_->explanation;
  };
  const auto time = [&](const Patience& patience) {
    const Buffer costs(chains() * sizeof(ChainCost), dimensions.memory);
    const Buffer orders(splits() * sizeof(Split), dimensions.memory);
    return time_us(backend(), nullptr, [&] { solve(costs.as<ChainCost>(), orders.as<Split>()); }, patience);
  };
  const char* job = dimensions.memory == Memory::host ? "chain" : "chain in device memory";
  plan_by(options.planning, {job, {.candidate = options.candidate}, plan, time});
}

ChainPlan::ChainPlan(ChainPlan&&) noexcept = default;
ChainPlan& ChainPlan::operator=(ChainPlan&&) noexcept = default;
ChainPlan::~ChainPlan() = default;

void ChainPlan::solve(Span<ChainCost> costs, Span<Split> orders, Stream stream) const {
  chain::require_array(costs, chains(), "costs");
  if (orders.size > 0) chain::require_array(orders, splits(), "orders");
  state_->solve(costs, orders, stream);
}

std::size_t ChainPlan::chains() const { return state_->batch.chains(); }
std::size_t ChainPlan::splits() const { return state_->batch.first_split(chains()); }
Backend ChainPlan::backend() const { return state_->solver.on_gpu ? Backend::cuda : Backend::cpu; }
const Explanation& ChainPlan::explain() const { return state_->explanation; }

Forecast forecast_chain(const DeviceProfile& card, Array dimensions, Array offsets,
                        const ChainOptions& options) {
  const Profile& profile = gpu_of(card);
  const chain::Batch batch(dimensions, offsets);
  Explanation explanation;
  chain::plan(batch, dimensions.memory, options, explanation, &profile);
  const bool uses_card = explanation.device == profile.device;
  if (!uses_card) explanation.reason += " No chain is short enough for the " + profile.device + ".";
  const double bytes = explanation.chosen().bytes + chain::answer_bytes(batch);
  return forecast_of(profile, std::move(explanation), uses_card ? bytes : 0);
}

ChainOrder order_chain(Array dimensions, const ChainOptions& options) {
  const ChainPlan plan(dimensions, options);
  ChainOrder best{.order = std::vector<Split>(plan.splits())};
  plan.solve({&best.cost, 1}, best.order);
  return best;
}

}  // namespace warpfit
