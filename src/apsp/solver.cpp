#include "apsp/solver.hpp"

#include <omp.h>

#include <algorithm>
#include <utility>

#include "apsp/candidates.hpp"
#include "apsp/eliminate/layout.hpp"
#include "apsp/routes.hpp"
#include "core/element.hpp"
#include "core/host_memory.hpp"
#include "core/interruption.hpp"

namespace warpfit::apsp {
namespace {

std::vector<Feature> named_features(const Reduced& reduced) {
  const Graph& graph = reduced.graph;
  const auto real = [](std::int64_t count) { return static_cast<double>(count); };
  return {{"vertices", real(graph.vertices)},
          {"arcs", real(graph.arcs)},
          {"sources", real(reduced.rows())},
          {"symmetric", graph.symmetric ? 1.0 : 0.0},
          {"greatest degree", real(graph.max_degree)},
          {"levels of a search", real(graph.depth)},
          {"greatest weight", graph.max_weight},
          {"bound on distances", graph.distance_bound},
          {"mean weight", graph.mean_weight},
          {"bytes a sum", real(bytes_of(graph.type))},
          {"bytes a distance", real(bytes_of(reduced.answer))}};
}

std::string name_of(ElementType type) {
  return (is_integer(type) ? "i" : "f") + std::to_string(8 * bytes_of(type));
}

/// Only elimination's batch is known before it is built.
Method unbuilt(const std::string& candidate) {
  return {.batch = candidate.starts_with("eliminate") ? eliminate::strip_lanes : 1,
          .description = "not built"};
}

}  // namespace

double answer_bytes(const Reduced& reduced) {
  return static_cast<double>(reduced.rows()) * static_cast<double>(reduced.columns()) *
         bytes_of(reduced.answer);
}

// The answer may be yet to come, so the default leaves room for one that fits.
ApspOptions with_budget(ApspOptions options, const Reduced& reduced, double free) {
  options.sources = options.targets = std::nullopt;
  if (options.budget_bytes > 0) return options;
  const double left = answer_bytes(reduced) < free ? free - answer_bytes(reduced) : free;
  options.budget_bytes = static_cast<std::size_t>(std::max(left / 2, free / 16));
  return options;
}

void* Scratch::take(std::size_t bytes, Memory memory) {
  if (buffer_.bytes() < bytes) {
    buffer_ = {};
    buffer_ = Buffer(bytes, memory);
  }
  return buffer_.as<char>().data;
}

Solver::Solver(Reduced reduced, const ApspOptions& options, Transposing transposing, const Profile* card)
    : reduced_(std::move(reduced)),
      options_(options),
      card_(card),
      sources_(copy_in(reduced_.home, reduced_.sources)),
      targets_(reduced_.targets ? copy_in(reduced_.home, *reduced_.targets) : Buffer()),
      copied_(copy_in(reduced_.home, reduced_.copied)),
      potentials_(copy_in(reduced_.home, reduced_.potentials)),
      own_weights_(copy_in(reduced_.home, reduced_.own_weights)) {
  if (transposing == Transposing::if_worthwhile ? is_worth_transposing()
                                                : transposing == Transposing::always) {
    ApspOptions rest = options;
    rest.budget_bytes /= 2;
    transposed_ = std::make_unique<Solver>(transposed(reduced_), rest, Transposing::never, card);
    explanation_ = transposed_->explanation();
    explanation_.layout += transposed_note;
    // What won a trial for the targets need not be offered for the sources, whose routes may be asked for.
    if (options.planning == Planning::measure) options_.candidate.clear();
  } else {
    method_ = plan(explanation_);
  }
}

bool Solver::is_worth_transposing() const {
  const double bytes = answer_bytes(reduced_);
  // Pairs within a limit cost what they number, but the transposed answer is stored whole.
  constexpr std::int64_t few_targets = 64;
  if (options_.pairs && reduced_.limit < infinity<double> && reduced_.columns() > few_targets) return false;
  return can_transpose(reduced_) && 2 * reduced_.columns() < reduced_.rows() &&
         bytes <= static_cast<double>(block_budget());
}

ElementType Solver::block_type() const {
  const bool widens = reduced_.graph.type == ElementType::i32 && same_shape() && reduced_.potentials.empty();
  return widens ? reduced_.answer : reduced_.graph.type;
}

Method Solver::plan(Explanation& explanation) const {
  checkpoint("planning");
  const Problem problem{.stream = reduced_.home.stream,
                        .graph = reduced_.graph,
                        .profile = card_ != nullptr                         ? *card_
                                   : reduced_.home.memory == Memory::device ? gpu_profile()
                                                                            : cpu_profile(),
                        .rows = reduced_.share_rows(),
                        .block_type = block_type(),
                        .limit = reduced_.working_limit(),
                        .sparse = options_.pairs && reduced_.working_limit() < infinity<double>,
                        .budget_bytes = options_.budget_bytes - block_budget(),
                        .candidate = options_.candidate,
                        .runs = options_.runs};
  const bool empty = reduced_.rows() == 0 || reduced_.columns() == 0;
  const Candidates candidates =
      empty ? Candidates{{"nothing", {.blocks = 0}, 0, [] { return Method{.description = "no rows"}; }}}
            : offered(problem);
  if (candidates.empty()) {
    throw LimitError("no method fits in a memory budget of " +
                     format_bytes(static_cast<double>(options_.budget_bytes)));
  }
  explanation.features = named_features(reduced_);
  const std::size_t chosen =
      choose(problem.profile, candidates, {options_.runs, empty ? "" : options_.candidate}, explanation);
  Method method = card_ != nullptr ? unbuilt(candidates[chosen].name) : candidates[chosen].build();
  explanation.layout = method.description + "; sums in " + name_of(reduced_.graph.type);
  if (!reduced_.potentials.empty()) explanation.layout += ", with potentials for negative weights";
  explanation.bytes = method.bytes;
  return method;
}

std::int64_t Solver::scratch_bytes_per_row(bool predecessors) const {
  if (transposed_ && !predecessors) return 0;
  constexpr int traced_bytes = sizeof(std::uint32_t) + sizeof(std::uint8_t);
  return reduced_.graph.vertices *
         ((writes_in_place() ? 0 : bytes_of(block_type())) + (traces(predecessors) ? traced_bytes : 0));
}

std::int64_t Solver::block_rows(int held_bytes, bool predecessors) const {
  const auto row_bytes =
      static_cast<double>(scratch_bytes_per_row(predecessors) + held_bytes * reduced_.columns());
  if (row_bytes == 0) return std::max<std::int64_t>(reduced_.rows(), 1);
  if (row_bytes > static_cast<double>(options_.budget_bytes)) {
    throw LimitError("one row needs " + format_bytes(row_bytes) +
                     " of memory, and the budget, which unless it is set follows what is free, is " +
                     format_bytes(static_cast<double>(options_.budget_bytes)));
  }
  const double good_bytes =
      is_for_gpu() ? gpu_block_bytes : cpu_block_bytes_per_thread * omp_get_max_threads();
  const auto allowed = static_cast<std::int64_t>(static_cast<double>(block_budget()) / row_bytes);
  std::int64_t rows = std::min(allowed, std::max(batch(), static_cast<std::int64_t>(good_bytes / row_bytes)));
  if (rows >= reduced_.share_rows()) return std::max<std::int64_t>(reduced_.share_rows(), 1);
  if (rows > batch()) rows -= rows % batch();
  return std::max<std::int64_t>(rows, 1);
}

Frame Solver::frame(std::int64_t first, std::int64_t count) const {
  return {count,
          reduced_.columns(),
          sources_.as<std::uint32_t>().data + first,
          targets_.as<std::uint32_t>().data,
          reduced_.first_copy(),
          copied_.as<std::uint32_t>().data};
}

Block Solver::block(std::int64_t first, std::int64_t count) const {
  bool whole = count == reduced_.rows() && count == reduced_.graph.vertices;
  for (std::int64_t row = 0; whole && row < count; ++row) whole = reduced_.sources[row] == row;
  return {reduced_.home.stream, count, frame(first, count).sources, &reduced_.sources[first], {},
          first == start_,      whole};
}

Reached Solver::reach(std::int64_t first, std::int64_t count) const {
  return method_.reach(block(first, count));
}

void Solver::write(const Request& request) {
  if (request.count == 0 || reduced_.columns() == 0) return;
  const bool predecessors = request.predecessors != nullptr;
  if (transposed_ && !predecessors) {
    write_transposed(*transposed_, request);
  } else {
    if (Explanation unused; !method_.fill) method_ = plan(unused);
    const std::int64_t step = block_rows(0, predecessors);
    for (std::int64_t done = 0; done < request.count; done += step) {
      const std::int64_t entries = done * reduced_.columns();
      write_block({request.first + done, std::min(step, request.count - done),
                   static_cast<char*>(request.distances) + entries * bytes_of(reduced_.answer),
                   predecessors ? request.predecessors + entries : nullptr});
    }
  }
  if (reduced_.home.memory == Memory::device) synchronize(reduced_.home.stream);
}

void Solver::write_transposed(Solver& other, const Request& request) {
  const int bytes = bytes_of(reduced_.answer);
  auto* held =
      static_cast<char*>(held_.take(reduced_.rows() * reduced_.columns() * bytes, reduced_.home.memory));
  if (request.first == start_) other.write({0, reduced_.columns(), held});
  WARPFIT_IN(reduced_.home.memory, transpose_rows)(
      reduced_.home.stream, {held + request.first * bytes, reduced_.rows(), reduced_.answer},
      {request.distances, reduced_.columns(), reduced_.answer}, request.count);
}

void Solver::write_block(const Request& request) {
  const auto [memory, stream] = reduced_.home;
  const std::int64_t vertices = reduced_.graph.vertices;
  Block asked = block(request.first, request.count);
  asked.rows = {writes_in_place() ? request.distances
                                  : rows_.take(request.count * vertices * bytes_of(block_type()), memory),
                vertices, block_type()};
  method_.fill(asked);
  const bool tracing = traces(request.predecessors != nullptr);
  if (writes_in_place() && !tracing && reduced_.potentials.empty() && reduced_.limit == infinity<double>)
    return;

  const Finishing finishing{
      .frame = frame(request.first, request.count),
      .from = asked.rows,
      .to = {request.distances, reduced_.columns(), reduced_.answer},
      .potentials = reduced_.own_weights.empty() ? potentials_.as<double>().data : nullptr,
      .limit = reduced_.limit,
      .traced = tracing ? trace(asked) : nullptr,
      .predecessors = request.predecessors};
  if (!WARPFIT_IN(memory, finish_rows)(stream, finishing)) refuse_overflow(reduced_.answer);
}

const std::uint32_t* Solver::trace(const Block& block) {
  const auto [memory, stream] = reduced_.home;
  const std::int64_t entries = block.count * reduced_.graph.vertices;
  const Tracing tracing{block.rows,
                        block.count,
                        block.sources,
                        reduced_.working_limit(),
                        static_cast<std::uint32_t*>(traced_.take(entries * sizeof(std::uint32_t), memory)),
                        static_cast<std::uint8_t*>(marks_.take(entries, memory))};
  const std::vector<std::int64_t> given_up = WARPFIT_IN(memory, trace_rows)(stream, reduced_.graph, tracing);
  if (!given_up.empty()) search_rows(reduced_, tracing, block.host_sources, given_up);
  if (!reduced_.own_weights.empty()) {
    Arcs own = reduced_.graph.out(memory);
    own.weights = own_weights_.as<double>().data;
    WARPFIT_IN(memory, sum_routes)(stream, own, tracing);
  }
  return tracing.predecessors;
}

}  // namespace warpfit::apsp
