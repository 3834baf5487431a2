// Studies of a user's kernel. The package copies their fields into records of its own.
#include <nanobind/stl/array.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/vector.h>

#include "arrays.hpp"
#include "warpfit/advise.hpp"

namespace warpfit::python {
namespace {

void add_argument(KernelLaunch& launch, const std::string& name, const std::string& value,
                  const std::optional<nb::bytes>& bytes) {
  launch.arguments.push_back(
      {name, value, bytes ? std::make_shared<const std::string>(bytes->c_str(), bytes->size()) : nullptr});
}

void bind_launch(nb::module_& module) {
  nb::class_<KernelLaunch>(module, "KernelLaunch")
      .def(nb::init<>())
      .def_rw("file", &KernelLaunch::file)
      .def_rw("kernel", &KernelLaunch::kernel)
      .def_rw("size", &KernelLaunch::size)
      .def_rw("block", &KernelLaunch::block)
      .def_rw("grid", &KernelLaunch::grid)
      .def_rw("shared", &KernelLaunch::shared)
      .def_rw("macros", &KernelLaunch::macros)
      .def_rw("defines", &KernelLaunch::defines)
      .def_rw("include_folders", &KernelLaunch::include_folders)
      .def("add_argument", add_argument, nb::arg(), nb::arg(), nb::arg().none());
}

void bind_advise(nb::module_& module) {
  nb::class_<LaunchShape>(module, "LaunchShape")
      .def_ro("block", &LaunchShape::block)
      .def_ro("grid", &LaunchShape::grid)
      .def_ro("shared_bytes", &LaunchShape::shared_bytes)
      .def_ro("macros", &LaunchShape::macros)
      .def_prop_ro("low_us", [](const LaunchShape& shape) { return shape.prediction.low_us; })
      .def_prop_ro("high_us", [](const LaunchShape& shape) { return shape.prediction.high_us; })
      .def_ro("measured_us", &LaunchShape::measured_us)
      .def_ro("objection", &LaunchShape::objection);
  nb::class_<Reason>(module, "Reason")
      .def_ro("cause", &Reason::cause)
      .def_ro("place", &Reason::place)
      .def_ro("text", &Reason::text);
  nb::class_<Advice, LaunchShape>(module, "Advice")
      .def_ro("device", &Advice::device)
      .def_ro("launch_line", &Advice::launch_line)
      .def_ro("current", &Advice::current)
      .def_ro("shapes", &Advice::shapes)
      .def_ro("reasons", &Advice::reasons)
      .def_ro("remaining", &Advice::remaining)
      .def_ro("check", &Advice::check)
      .def_ro("notes", &Advice::notes);
  module.def(
      "advise",
      [](const KernelLaunch& launch, Backend backend, int trials) {
        return advise(launch, {.backend = backend, .trials = trials});
      },
      WithoutGil());
}

}  // namespace

void bind_kernels(nb::module_& module) {
  bind_launch(module);
  bind_advise(module);
}

}  // namespace warpfit::python
