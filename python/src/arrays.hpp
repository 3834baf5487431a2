// Python's arrays as the library's views. They come by DLPack or the buffer protocol, and are never copied.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "warpfit/warpfit.hpp"
#include "watch.hpp"

namespace warpfit::python {

namespace nb = nanobind;

using In = nb::ndarray<nb::ro>;
using Out = nb::ndarray<>;
using MaybeIn = std::optional<In>;
using MaybeOut = std::optional<Out>;
using WithoutGil = nb::call_guard<nb::gil_scoped_release>;

/// Throws unless the array is in C order with no gaps, and of a type that the library has.
Array array_of(const In& array);

inline Array array_of(const Out& array) { return array_of(In(array)); }

template <class Any>
Array array_of(const std::optional<Any>& array) {
  return array ? array_of(*array) : Array();
}

/// T is const unless the array is an `Out`.
template <class T>
Span<T> span_of(const Array& array) {
  if (array.size > 0 && array.type != element_type<std::remove_const_t<T>>()) {
    throw InputError("an array is not of the plan's type");
  }
  return {static_cast<T*>(const_cast<void*>(array.data)), array.size, array.memory};
}

/// Vertices and levels are int32 in Python, where the library's mark for none reads as -1.
Span<std::uint32_t> vertices_of(const MaybeOut& array);

template <class T>
T* pointer_to(std::uintptr_t address) {
  return reinterpret_cast<T*>(address);  // NOLINT(performance-no-int-to-ptr): Python holds it as a number.
}

inline Stream stream_at(std::uintptr_t address) { return pointer_to<CUstream_st>(address); }

/// NumPy takes the elements over, with no copy.
template <class Vector>
nb::object to_numpy(Vector vector) {
  auto owned = std::make_unique<Vector>(std::move(vector));
  const nb::capsule owner(owned.get(), [](void* held) noexcept { delete static_cast<Vector*>(held); });
  Vector& elements = *owned.release();
  return nb::ndarray<nb::numpy, typename Vector::value_type>(elements.data(), {elements.size()}, owner)
      .cast();
}

/// A view, with the arrays that it must keep alive.
template <class View>
struct Held {
  View view;
  std::vector<MaybeIn> arrays;
};

using Matrix = Held<MatrixView>;
using Graph = Held<GraphView>;

/// Of figures that have a `name` and a `value`.
template <class Figure>
nb::dict by_name(const std::vector<Figure>& figures) {
  nb::dict values;
  for (const Figure& figure : figures) values[figure.name.c_str()] = figure.value;
  return values;
}

/// The options that say which distances are wanted.
ApspOptions question_of(ElementType type, const MaybeIn& sources, const MaybeIn& targets, double limit);

/// The fields of the package's Explanation.
nb::dict fields_of(const Explanation& explanation);

void bind_views(nb::module_& module);
void bind_spmv(nb::module_& module);
void bind_paths(nb::module_& module);
void bind_iterate(nb::module_& module);
void bind_kernels(nb::module_& module);
void bind_scalar(nb::module_& module);
void bind_model(nb::module_& module);
void bind_network(nb::module_& module);
void bind_read(nb::module_& module);

}  // namespace warpfit::python
