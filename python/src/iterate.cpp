// Conjugate gradients and PageRank. Each call plans, runs, and returns how it converged and its explanation.
#include <nanobind/stl/vector.h>

#include "arrays.hpp"

namespace warpfit::python {
namespace {

struct Run {
  Backend backend;
  Stream stream;
  Planning planning;
  Stopping stopping;
};

struct Outcome {
  Convergence convergence;
  Explanation explanation;
};

void make_run(Run* self, Backend backend, std::uintptr_t stream, Planning planning,
              std::optional<double> tolerance, std::optional<std::int64_t> most_iterations) {
  const auto report = [](const Convergence& so_far) { checkpoint("iterations", so_far.iterations); };
  new (self) Run{backend, stream_at(stream), planning, {tolerance, most_iterations, report}};
}

template <class T>
Outcome solve(const Run& run, const Matrix& matrix, bool jacobi, const In& b, const MaybeIn& guess,
              const Out& x) {
  const CgPlan<T> plan(
      matrix.view,
      {.backend = run.backend, .stream = run.stream, .jacobi = jacobi, .planning = run.planning, .runs = 1});
  return {plan.solve(span_of<const T>(array_of(b)), span_of<T>(array_of(x)),
                     {span_of<const T>(array_of(guess)), run.stopping, run.stream}),
          plan.explain()};
}

template <class T>
Outcome rank(const Run& run, const Graph& graph, double damping, const MaybeIn& personalization,
             const MaybeIn& dangling, const Out& ranks) {
  const PageRankPlan<T> plan(
      graph.view, {.backend = run.backend, .stream = run.stream, .planning = run.planning, .runs = 1});
  return {plan.rank(span_of<T>(array_of(ranks)),
                    {damping, array_of(personalization), array_of(dangling), run.stopping, run.stream}),
          plan.explain()};
}

}  // namespace

void bind_iterate(nb::module_& module) {
  const auto given = nb::arg();
  const auto optional = nb::arg().none();
  nb::class_<Outcome>(module, "Outcome")
      .def_prop_ro("iterations", [](const Outcome& outcome) { return outcome.convergence.iterations; })
      .def_prop_ro("residual", [](const Outcome& outcome) { return outcome.convergence.residual; })
      .def_prop_ro("history", [](const Outcome& outcome) { return outcome.convergence.history; })
      .def("explain", [](const Outcome& outcome) { return fields_of(outcome.explanation); });
  nb::class_<Run>(module, "Run")
      .def("__init__", make_run, given, given, given, optional, optional)
      .def("solve_f", solve<float>, given, given, given, optional, given, Watched())
      .def("solve_d", solve<double>, given, given, given, optional, given, Watched())
      .def("rank_f", rank<float>, given, given, optional, optional, given, Watched())
      .def("rank_d", rank<double>, given, given, optional, optional, given, Watched());
}

}  // namespace warpfit::python
