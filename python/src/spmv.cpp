#include "arrays.hpp"

namespace warpfit::python {
namespace {

template <class T>
void make_plan(SpmvPlan<T>* self, const Matrix& matrix, Backend backend, std::uintptr_t stream,
               Planning planning, bool updatable, std::int64_t products, const std::string& candidate) {
  new (self) SpmvPlan<T>(matrix.view, {.backend = backend,
                                       .stream = stream_at(stream),
                                       .updatable = updatable,
                                       .products = products,
                                       .candidate = candidate,
                                       .planning = planning});
}

/// x and y are both vectors, or both matrices in C order.
template <class T>
void multiply(const SpmvPlan<T>& plan, const In& x, const Out& y, std::uintptr_t stream) {
  const auto from = span_of<const T>(array_of(x));
  const auto to = span_of<T>(array_of(y));
  const Product<T> product{.stream = stream_at(stream)};
  if (x.ndim() == 1) return plan.multiply(from, to, product);
  const auto count = static_cast<std::int64_t>(x.shape(1));
  plan.multiply({from, count, Order::row_major}, {to, count, Order::row_major}, product);
}

/// For device vectors that the caller has checked. Exporting them would take longer than the launch.
template <class T>
void multiply_at(const SpmvPlan<T>& plan, std::uintptr_t x, std::uintptr_t y, std::uintptr_t stream) {
  plan.multiply(on_device(pointer_to<const T>(x), plan.columns()), on_device(pointer_to<T>(y), plan.rows()),
                {.stream = stream_at(stream)});
}

template <class T>
void bind_plan(nb::module_& module, const char* name) {
  using Plan = SpmvPlan<T>;
  nb::class_<Plan>(module, name)
      .def("__init__", make_plan<T>, Watched())
      .def("multiply", multiply<T>, WithoutGil())
      .def("multiply_at", multiply_at<T>)
      .def(
          "update",
          [](Plan& plan, const In& values, std::uintptr_t stream) {
            plan.update(array_of(values), stream_at(stream));
          },
          WithoutGil())
      .def("explain", [](const Plan& plan) { return fields_of(plan.explain()); });
}

}  // namespace

void bind_spmv(nb::module_& module) {
  bind_plan<float>(module, "SpmvPlan_f");
  bind_plan<double>(module, "SpmvPlan_d");
  bind_plan<std::complex<float>>(module, "SpmvPlan_F");
  bind_plan<std::complex<double>>(module, "SpmvPlan_D");
}

}  // namespace warpfit::python
