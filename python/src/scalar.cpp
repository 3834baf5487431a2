// The study of a kernel's uniform work.
#include "warpfit/scalar.hpp"

#include <nanobind/stl/vector.h>

#include "arrays.hpp"

namespace warpfit::python {
namespace {

void bind_simulation(nb::module_& module) {
  nb::enum_<ScalarUnit>(module, "ScalarUnit")
      .value("none", ScalarUnit::none)
      .value("integer", ScalarUnit::integer)
      .value("full", ScalarUnit::full);
  nb::enum_<WarpScheduler>(module, "WarpScheduler")
      .value("round_robin", WarpScheduler::round_robin)
      .value("greedy_then_oldest", WarpScheduler::greedy_then_oldest)
      .value("scalar_aware", WarpScheduler::scalar_aware);
  nb::class_<Architecture>(module, "Architecture")
      .def(nb::init<ScalarUnit, WarpScheduler, bool, int, bool>());
  nb::class_<Simulation>(module, "Simulation")
      .def_ro("cycles", &Simulation::cycles)
      .def_ro("time_us", &Simulation::time_us)
      .def_ro("vector_instructions", &Simulation::vector_instructions)
      .def_ro("scalar_instructions", &Simulation::scalar_instructions)
      .def_prop_ro("pipelines", [](const Simulation& run) { return by_name(run.pipelines); })
      .def_prop_ro("stalls", [](const Simulation& run) { return by_name(run.stalls); })
      .def_prop_ro("energy_uj", [](const Simulation& run) { return by_name(run.energy_uj); });
}

}  // namespace

void bind_scalar(nb::module_& module) {
  bind_simulation(module);
  nb::class_<UniformCounts>(module, "UniformCounts")
      .def_ro("executed", &UniformCounts::executed)
      .def_ro("proved", &UniformCounts::proved)
      .def_ro("affine", &UniformCounts::affine)
      .def_ro("uniform", &UniformCounts::uniform);
  nb::class_<SourceLine, UniformCounts>(module, "SourceLine").def_ro("place", &SourceLine::place);
  nb::class_<ScalarAdvice>(module, "ScalarAdvice")
      .def_ro("cause", &ScalarAdvice::kind)
      .def_ro("place", &ScalarAdvice::place)
      .def_ro("text", &ScalarAdvice::text);
  nb::class_<ScalarStudy, UniformCounts>(module, "ScalarStudy")
      .def_ro("registers", &ScalarStudy::registers)
      .def_ro("freed_registers", &ScalarStudy::freed_registers)
      .def_ro("lines", &ScalarStudy::lines)
      .def_ro("advice", &ScalarStudy::advice)
      .def_ro("simulations", &ScalarStudy::simulations)
      .def_ro("notes", &ScalarStudy::notes);
  module.def("study_scalar", study_scalar, WithoutGil());
}

}  // namespace warpfit::python
