// Profiles of devices, and what a named card would do.
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/vector.h>

#include "arrays.hpp"
#include "warpfit/forecast.hpp"

namespace warpfit::python {
namespace {

void bind_profile(nb::module_& module) {
  nb::class_<DeviceProfile>(module, "DeviceProfile")
      .def_prop_ro("device", &DeviceProfile::device)
      .def_prop_ro("source", &DeviceProfile::source)
      .def_prop_ro("warning", &DeviceProfile::warning)
      .def_prop_ro("figures", [](const DeviceProfile& profile) { return by_name(profile.figures()); });
  nb::class_<Calibration>(module, "Calibration")
      .def_ro("profile", &Calibration::profile)
      .def_ro("path", &Calibration::path);
  module.def("profile_in_use", DeviceProfile::in_use, WithoutGil());
  module.def("profile_of_card", DeviceProfile::of_card);
  module.def("read_profile", DeviceProfile::read);
  module.def("card_names", DeviceProfile::card_names);
  module.def("calibrate", calibrate, Watched());
}

Forecast of_product(const DeviceProfile& card, const Matrix& matrix, ElementType type) {
  return forecast_spmv(card, matrix.view, type);
}

Forecast of_cg(const DeviceProfile& card, const Matrix& matrix, ElementType type) {
  return forecast_cg(card, matrix.view, type, {.runs = 1});
}

Forecast of_pagerank(const DeviceProfile& card, const Graph& graph, ElementType type) {
  return forecast_pagerank(card, graph.view, type, {.runs = 1});
}

Forecast of_search(const DeviceProfile& card, const Graph& graph) {
  return forecast_bfs(card, graph.view, {.runs = 1});
}

Forecast of_paths(const DeviceProfile& card, const Graph& graph, ElementType type, const MaybeIn& sources,
                  const MaybeIn& targets, double limit) {
  return forecast_apsp(card, graph.view, question_of(type, sources, targets, limit));
}

}  // namespace

void bind_model(nb::module_& module) {
  const auto given = nb::arg();
  const auto optional = nb::arg().none();
  bind_profile(module);
  nb::class_<Forecast>(module, "Forecast")
      .def_ro("peak_bytes", &Forecast::peak_bytes)
      .def_ro("available_bytes", &Forecast::available_bytes)
      .def("explain", [](const Forecast& forecast) { return fields_of(forecast.explanation); });
  module.def("forecast_spmv", of_product, Watched());
  module.def("forecast_cg", of_cg, Watched());
  module.def("forecast_pagerank", of_pagerank, Watched());
  module.def("forecast_bfs", of_search, Watched());
  module.def("forecast_apsp", of_paths, given, given, given, optional, optional, given, Watched());
}

}  // namespace warpfit::python
