#include "mpi/question.hpp"

#include <bit>

#include "core/element.hpp"
#include "mpi/place.hpp"

namespace warpfit::distributed {
namespace {

std::size_t bytes_in(const Array& array) { return array.size * bytes_of(array.type); }

/// Once all ranks know their sizes and types.
template <class Asked, class F>
void for_each_array(Asked& question, F f) {
  for (auto* array :
       {&question.graph.from, &question.graph.to, &question.graph.weights, &question.graph.terminals})
    f(*array);
  if (question.options.sources) f(*question.options.sources);
  if (question.options.targets) f(*question.options.targets);
}

void broadcast(Ranks& ranks, Question& question) {
  ApspOptions& options = question.options;
  const auto send = [&](auto&... values) { (ranks.broadcast(values), ...); };
  send(question.graph, options.type, options.sources, options.targets, options.limit, options.pairs,
       options.budget_bytes, options.candidate, options.planning);
  for_each_array(question, [&](Array& array) {
    if (!ranks.is_first())
      array.data = question.received.emplace_back(bytes_in(array), Memory::host).as<char>().data;
    ranks.broadcast(const_cast<void*>(array.data), bytes_in(array));
  });
}

}  // namespace

std::uint64_t fingerprint(const Question& question) {
  const GraphView& graph = question.graph;
  const ApspOptions& options = question.options;
  std::vector<std::uint64_t> words{
      static_cast<std::uint64_t>(graph.vertices),  static_cast<std::uint64_t>(graph.format),
      static_cast<std::uint64_t>(graph.direction), static_cast<std::uint64_t>(options.type),
      std::bit_cast<std::uint64_t>(options.limit), options.sources.has_value()};
  const auto hash = [](const void* data, std::size_t bytes) {
    return std::hash<std::string_view>()({static_cast<const char*>(data), bytes});
  };
  for_each_array(question, [&](const Array& array) {
    words.insert(words.end(),
                 {array.size, static_cast<std::uint64_t>(array.type), hash(array.data, bytes_in(array))});
  });
  return hash(words.data(), words.size() * sizeof words.front());
}

std::unique_ptr<apsp::Share> build_share(Ranks& ranks, Question question, apsp::Recipe recipe) {
  ranks.broadcast(recipe.backend);
  ranks.broadcast(recipe.transposed);
  ranks.broadcast(recipe.candidate);
  broadcast(ranks, question);
  const std::size_t budget_bytes = take_place(ranks, recipe.backend);
  if (question.options.budget_bytes == 0) question.options.budget_bytes = budget_bytes;
  return std::make_unique<apsp::Share>(question.graph, question.options, recipe, ranks.size());
}

}  // namespace warpfit::distributed
