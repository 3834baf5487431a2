// The readers. They take decompressed bytes, and their arrays become NumPy's without a copy.
#include <nanobind/stl/vector.h>

#include "arrays.hpp"
#include "io/graph.hpp"
#include "io/harwell_boeing.hpp"
#include "io/matrix_market.hpp"

namespace warpfit::python {
namespace {

std::string_view view_of(const nb::bytes& bytes) { return {bytes.c_str(), bytes.size()}; }

/// A file's text need not be UTF-8, so it goes as bytes.
nb::bytes to_bytes(const std::string& text) { return nb::bytes(text.data(), text.size()); }

nb::object ids_of(const io::VertexIds& ids) {
  if (ids.has_names()) {
    nb::list names;
    for (std::uint32_t vertex = 0; vertex < ids.size(); ++vertex) names.append(to_bytes(ids.text(vertex)));
    return names;
  }
  std::vector<std::uint64_t> numbers(ids.size());
  for (std::uint32_t vertex = 0; vertex < ids.size(); ++vertex) numbers[vertex] = ids.number(vertex);
  return to_numpy(std::move(numbers));
}

nb::tuple read_matrix(const nb::bytes& bytes, const std::string& name) {
  io::Matrix matrix;
  {
    const std::string_view text = view_of(bytes);
    const nb::gil_scoped_release released;
    matrix = io::read_matrix(text, name);
  }
  return nb::make_tuple(nb::make_tuple(matrix.rows, matrix.columns), to_numpy(std::move(matrix.row_indices)),
                        to_numpy(std::move(matrix.column_indices)), to_numpy(std::move(matrix.values.parts)),
                        matrix.is_complex());
}

nb::dict read_graph(const nb::bytes& bytes, const std::string& name, const io::GraphOptions& options) {
  io::Graph graph;
  {
    const std::string_view text = view_of(bytes);
    const nb::gil_scoped_release released;
    graph = io::read_graph(text, name, options);
  }
  nb::list notes;
  for (const std::string& note : graph.notes) notes.append(to_bytes(note));
  nb::dict fields;
  fields["ids"] = ids_of(graph.ids);
  fields["from"] = to_numpy(std::move(graph.from));
  fields["to"] = to_numpy(std::move(graph.to));
  fields["weights"] = graph.weights.empty() ? nb::none() : to_numpy(std::move(graph.weights));
  fields["terminals"] = graph.terminals.empty() ? nb::none() : to_numpy(std::move(graph.terminals));
  fields["directed"] = graph.direction == Direction::directed;
  fields["columns"] = to_bytes(graph.columns);
  fields["notes"] = notes;
  return fields;
}

}  // namespace

void bind_read(nb::module_& module) {
  using io::GraphFormat, io::GraphOptions, io::Zero;
  nb::enum_<GraphFormat>(module, "GraphFormat")
      .value("auto", GraphFormat::automatic)
      .value("edges", GraphFormat::edges)
      .value("dimacs", GraphFormat::dimacs)
      .value("metis", GraphFormat::metis)
      .value("matrix", GraphFormat::matrix)
      .value("tntp", GraphFormat::tntp);
  nb::enum_<Zero>(module, "Zero")
      .value("refuse", Zero::refuse)
      .value("edge", Zero::edge)
      .value("no-edge", Zero::no_edge);
  const auto given = nb::arg();
  nb::class_<GraphOptions>(module, "GraphOptions")
      .def(nb::init<GraphFormat, bool, bool, std::string, std::string, std::string, std::optional<bool>,
                    Zero>(),
           given, given, given, given, given, given, nb::arg().none(), given);
  module.def("is_matrix", [](const nb::bytes& bytes) {
    return io::has_matrix_market_banner(view_of(bytes)) || io::is_harwell_boeing(view_of(bytes));
  });
  module.def("read_matrix", read_matrix);
  module.def("read_graph", read_graph);
}

}  // namespace warpfit::python
