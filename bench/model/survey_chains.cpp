// Batches of chains, and the general recurrence. Their time depends on sizes alone, so a family is a stretch
// of sizes, and every third is held out.
#include "model/survey.hpp"
#include "warpfit/chain.hpp"

namespace warpfit::bench {
namespace {

Label label_of(const std::string& kind, std::int32_t size) {
  const auto stretch = static_cast<int>(4 * std::log2(size));
  return {kind + ' ' + std::to_string(stretch), stretch % 3 == 1, kind + " n=" + std::to_string(size)};
}

template <class T>
Measured recurrences(const Survey& survey, std::int32_t items) {
  const std::size_t cells = (items + 1UL) * (items + 1);
  const DeviceMemory weights = allocate(cells * sizeof(T)), order = allocate(items * sizeof(Split));
  survey.gpu.fill(static_cast<T*>(weights.get()), cells, [](std::size_t i) { return random_bits(i) % 100; });
  return try_all(label_of("recurrence", items), up_to(30'000), [&](const std::string& candidate) -> Trial {
    const auto plan = std::make_shared<RecurrencePlan<T>>(items, ChainOptions{Backend::cuda, candidate});
    return {plan->explain(), [&, plan] {
              T cost{};
              const double us = survey.us_of([&] {
                cost = plan->solve(on_device(static_cast<const T*>(weights.get()), cells),
                                   on_device(static_cast<Split*>(order.get()), items - 1), {},
                                   survey.gpu.stream());
              });
              return Timed{us, static_cast<double>(cost)};
            }};
  });
}

Measured batches(Survey& survey) {
  const std::int32_t chains = survey.draws.between(100, 300'000), longest = survey.draws.between(3, 64);
  const bool alike = survey.draws.chance(0.6);
  std::vector<std::int32_t> offsets{0};
  for (std::int32_t chain = 0; chain < chains; ++chain)
    offsets.push_back(offsets.back() + 1 +
                      (alike ? longest : 2 + static_cast<std::int32_t>(random_bits(chain) % (longest - 1))));
  const std::size_t size = offsets.back();
  const DeviceMemory dimensions = allocate(size * sizeof(std::int32_t));
  survey.gpu.fill(static_cast<std::int32_t*>(dimensions.get()), size,
                  [](std::size_t i) { return 1 + random_bits(i) % 1000; });
  const DeviceMemory costs = allocate(chains * sizeof(ChainCost)), orders = allocate(size * sizeof(Split));
  return try_all(label_of("batch", chains), up_to(30'000), [&](const std::string& candidate) -> Trial {
    const auto plan =
        std::make_shared<ChainPlan>(on_device(static_cast<std::int32_t*>(dimensions.get()), size), offsets,
                                    ChainOptions{Backend::cuda, candidate});
    return {plan->explain(), [&, plan] {
              constexpr int repeats = 4;
              const double us = survey.us_of([&] {
                for (int repeat = 0; repeat < repeats; ++repeat) {
                  plan->solve(on_device(static_cast<ChainCost*>(costs.get()), chains),
                              on_device(static_cast<Split*>(orders.get()), plan->splits()),
                              survey.gpu.stream());
                }
              });
              return Timed{us / repeats, survey.digest(static_cast<ChainCost*>(costs.get()), chains)};
            }};
  });
}

}  // namespace

Measured survey_chain(Survey& survey) {
  if (survey.draws.chance(0.4)) return batches(survey);
  const std::int32_t items = survey.draws.between(16, 9000);
  return survey.draws.among<Measured (*)(const Survey&, std::int32_t)>(
      {recurrences<float>, recurrences<double>, recurrences<std::int32_t>, recurrences<std::int64_t>})(survey,
                                                                                                       items);
}

}  // namespace warpfit::bench
