#include "arrays.hpp"

#include <array>
#include <sstream>
#include <utility>

namespace warpfit::python {
namespace {

template <class T>
constexpr std::pair<nb::dlpack::dtype, ElementType> both_names{nb::dtype<T>(), element_type<T>()};

constexpr auto complex_code = static_cast<std::uint8_t>(nb::dlpack::dtype_code::Complex);

ElementType type_of(nb::dlpack::dtype dtype) {
  if (dtype.code == complex_code && dtype.bits == 64) return ElementType::c64;
  if (dtype.code == complex_code && dtype.bits == 128) return ElementType::c128;
  for (const auto& [theirs, ours] :
       {both_names<double>, both_names<float>, both_names<std::int32_t>, both_names<std::int64_t>,
        both_names<std::uint32_t>, both_names<std::uint64_t>}) {
    if (theirs == dtype) return ours;
  }
  throw InputError("an array holds neither 32- or 64-bit integers nor floats or complex numbers");
}

bool has_gaps(const In& array) {
  std::int64_t stride = 1;
  for (std::size_t axis = array.ndim(); axis-- > 0;) {
    if (array.shape(axis) > 1 && array.stride(axis) != stride) return array.size() > 0;
    stride *= static_cast<std::int64_t>(array.shape(axis));
  }
  return false;
}

void make_matrix(Matrix* self, Format format, std::int64_t rows, std::int64_t columns, const In& row_indices,
                 const In& column_indices, const In& values, bool transpose) {
  const MatrixView view{format,          rows, columns, array_of(row_indices), array_of(column_indices),
                        array_of(values)};
  new (self) Matrix{transpose ? transposed(view) : view, {row_indices, column_indices, values}};
}

/// With no ends, the weights are a dense matrix.
void make_graph(Graph* self, Format format, std::int64_t vertices, const MaybeIn& from, const MaybeIn& to,
                bool directed, const MaybeIn& terminals, const MaybeIn& weights) {
  const Direction direction = directed ? Direction::directed : Direction::undirected;
  new (self) Graph{{format, vertices, array_of(from), array_of(to), direction, array_of(terminals),
                    array_of(weights), !from},
                   {from, to, terminals, weights}};
}

}  // namespace

Array array_of(const In& array) {
  if (has_gaps(array)) throw InputError("an array is not contiguous");
  Array view;
  view.data = array.data();
  view.size = array.size();
  view.memory =
      array.device_type() == nb::device::cuda::value || array.device_type() == nb::device::cuda_managed::value
          ? Memory::device
          : Memory::host;
  view.type = type_of(array.dtype());
  return view;
}

Span<std::uint32_t> vertices_of(const MaybeOut& array) {
  const auto span = span_of<std::int32_t>(array_of(array));
  return {reinterpret_cast<std::uint32_t*>(span.data), span.size, span.memory};
}

ApspOptions question_of(ElementType type, const MaybeIn& sources, const MaybeIn& targets, double limit) {
  ApspOptions options{.type = type, .limit = limit};
  if (sources) options.sources = array_of(*sources);
  if (targets) options.targets = array_of(*targets);
  return options;
}

nb::dict fields_of(const Explanation& explanation) {
  nb::list candidates;
  for (const PricedCandidate& candidate : explanation.candidates) {
    const Prediction& time = candidate.prediction;
    candidates.append(nb::make_tuple(candidate.name, time.low_us, time.high_us, time.limit,
                                     candidate.setup_us, candidate.measured_us));
  }
  std::ostringstream text;
  text << explanation;
  nb::dict fields;
  fields["device"] = explanation.device;
  fields["profile"] = explanation.profile;
  fields["features"] = by_name(explanation.features);
  fields["candidates"] = candidates;
  fields["reason"] = explanation.reason;
  fields["layout"] = explanation.layout;
  fields["bytes"] = explanation.bytes;
  fields["text"] = text.str();
  return fields;
}

void bind_views(nb::module_& module) {
  nb::enum_<Format>(module, "Format")
      .value("csr", Format::csr)
      .value("csc", Format::csc)
      .value("coo", Format::coo);
  nb::enum_<Backend>(module, "Backend")
      .value("auto", Backend::automatic)
      .value("cpu", Backend::cpu)
      .value("cuda", Backend::cuda);
  nb::enum_<ElementType>(module, "ElementType")
      .value("float64", ElementType::f64)
      .value("float32", ElementType::f32)
      .value("int64", ElementType::i64)
      .value("int32", ElementType::i32)
      .value("complex128", ElementType::c128)
      .value("complex64", ElementType::c64);
  nb::enum_<Planning>(module, "Planning")
      .value("estimate", Planning::estimate)
      .value("measure", Planning::measure);
  nb::class_<Matrix>(module, "Matrix").def("__init__", make_matrix);
  nb::class_<Graph>(module, "Graph")
      .def("__init__", make_graph, nb::arg(), nb::arg(), nb::arg().none(), nb::arg().none(), nb::arg(),
           nb::arg().none(), nb::arg().none());
}

}  // namespace warpfit::python
