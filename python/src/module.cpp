// The private module warpfit._core. The package beside it converts arguments and results.
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include <cstring>
#include <exception>

#include "arrays.hpp"
#include "core/host_memory.hpp"

namespace warpfit::python {
namespace {

/// A message may quote a file that is not UTF-8.
nb::object text_of(const char* message) {
  return nb::steal(PyUnicode_DecodeUTF8(message, static_cast<Py_ssize_t>(std::strlen(message)), "replace"));
}

template <class... Details>
void set_error(const char* name, const Error& error, const Details&... details) {
  const nb::object type = nb::module_::import_("warpfit").attr(name);
  PyErr_SetObject(type.ptr(), type(text_of(error.what()), details...).ptr());
}

void translate(const std::exception_ptr& thrown, void* /*payload*/) {
  try {
    std::rethrow_exception(thrown);
  } catch (const NegativeCycleError& error) {
    set_error("NegativeCycleError", error, error.cycle);
  } catch (const WeightError& error) {
    set_error("WeightError", error, nb::make_tuple(error.from, error.to), error.cause);
  } catch (const ConvergenceError& error) {
    set_error("ConvergenceError", error, error.convergence.history);
  } catch (const InputError& error) {
    set_error("InputError", error);
  } catch (const LimitError& error) {
    set_error("LimitError", error);
  } catch (const DeviceError& error) {
    set_error("DeviceError", error);
  } catch (const Error& error) {
    set_error("Error", error);
  }
}

nb::tuple order_of(const In& dimensions) {
  ChainOrder found;
  {
    const Watch watch;
    found = order_chain(array_of(dimensions), {.backend = Backend::cpu});
  }
  nb::list splits;
  for (const Split& split : found.order) splits.append(nb::make_tuple(split.first, split.at, split.last));
  return nb::make_tuple(to_string(found.cost), parenthesize(found.order), splits);
}

}  // namespace
}  // namespace warpfit::python

NB_MODULE(_core, module) {
  using namespace warpfit;
  using namespace warpfit::python;
  nb::set_leak_warnings(false);
  nb::register_exception_translator(translate);
  module.attr("version") = WARPFIT_VERSION;
  module.def("why_no_gpu", why_no_gpu, WithoutGil());
  module.def("require_host_memory", require_host_memory);
  module.def("order_chain", order_of);
  bind_views(module);
  bind_spmv(module);
  bind_paths(module);
  bind_iterate(module);
  bind_kernels(module);
  bind_scalar(module);
  bind_model(module);
  bind_network(module);
  bind_read(module);
}
