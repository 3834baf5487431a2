// NetworkX's dictionaries as arrays. A row maps each neighbour of one node to the edge's data.
#include <cmath>
#include <span>

#include "arrays.hpp"

namespace warpfit::python {
namespace {

constexpr double exact_in_double = 0x1p53;

/// A view of a graph has rows that are mappings but no dicts.
template <class Visit>
void for_each_item(nb::handle mapping, const Visit& visit) {
  if (PyDict_CheckExact(mapping.ptr())) {
    for (const auto [key, value] : nb::borrow<nb::dict>(mapping)) visit(key, value);
  } else {
    for (const nb::handle item : mapping.attr("items")()) visit(nb::object(item[0]), nb::object(item[1]));
  }
}

/// Null if there is none.
nb::handle find(nb::handle dict, nb::handle key) {
  PyObject* found = PyDict_GetItemWithError(dict.ptr(), key.ptr());
  if (found == nullptr && PyErr_Occurred() != nullptr) throw nb::python_error();
  return found;
}

/// -1 unless it is a plain int, from 0 and within 64 bits.
std::int64_t small_int(nb::handle object) {
  int overflow = 0;
  return PyLong_CheckExact(object.ptr()) ? PyLong_AsLongLongAndOverflow(object.ptr(), &overflow) : -1;
}

bool counts_from_zero(const nb::list& nodes) {
  std::int64_t next = 0;
  for (const nb::handle node : nodes) {
    if (small_int(node) != next++) return false;
  }
  return true;
}

/// `places` maps nodes to their numbers. With None, each node is its own number. It may then equal that
/// without being an int, as NumPy's numbers do, but it hashes to it.
std::int64_t place_of(nb::handle node, nb::handle places) {
  if (places.is_none()) return nb::hash(node);
  const nb::handle found = find(places, node);
  if (!found.is_valid()) throw InputError("an edge leads to a node that is not in the graph");
  return small_int(found);
}

nb::tuple neighbours_of(const nb::list& rows, nb::handle places) {
  std::vector<std::int64_t> offsets{0};
  offsets.reserve(rows.size() + 1);
  for (const nb::handle row : rows)
    offsets.push_back(offsets.back() + static_cast<std::int64_t>(nb::len(row)));
  std::vector<std::int32_t> ends;
  ends.reserve(offsets.back());
  for (const nb::handle row : rows) {
    for_each_item(row, [&](nb::handle node, nb::handle /*data*/) {
      ends.push_back(static_cast<std::int32_t>(place_of(node, places)));
    });
  }
  return nb::make_tuple(to_numpy(std::move(offsets)), to_numpy(std::move(ends)));
}

/// Reads one attribute of each edge, and notes what kinds of value it meets.
struct Weigher {
  nb::handle name;
  std::int64_t present = 0;
  std::int64_t absent = 0;
  bool is_whole = true;
  bool is_plain = true;  ///< Only dicts, of floats and of ints that doubles hold.

  double operator()(nb::handle data) {
    is_plain = is_plain && PyDict_CheckExact(data.ptr());
    const nb::handle value = is_plain ? find(data, name) : nb::handle();
    ++(value.is_valid() ? present : absent);
    if (!value.is_valid()) return 1;
    if (PyFloat_Check(value.ptr())) {
      is_whole = false;
      return PyFloat_AS_DOUBLE(value.ptr());
    }
    std::int64_t whole = 0;
    is_plain = PyIndex_Check(value.ptr()) != 0 && nb::try_cast(value, whole) &&
               std::abs(static_cast<double>(whole)) < exact_in_double;
    return static_cast<double>(whole);
  }
};

enum class Parallel : std::uint8_t { none, lightest, sum };

double weigh(Weigher& weigher, nb::handle data, Parallel parallel) {
  if (parallel == Parallel::none) return weigher(data);
  double combined = parallel == Parallel::sum ? 0 : HUGE_VAL;
  for_each_item(data, [&](nb::handle /*key*/, nb::handle each) {
    const double weight = weigher(each);
    if (parallel == Parallel::sum) combined += weight;
    if (parallel == Parallel::lightest && (weight < combined || std::isnan(weight))) combined = weight;
  });
  return combined;
}

/// The weights, whether all are ints, and how many edges have and lack the attribute. None unless all are
/// plain.
nb::object weights_of(const nb::list& rows, nb::handle name, Parallel parallel, std::size_t count) {
  Weigher weigher{name};
  std::vector<double> weights;
  weights.reserve(count);
  for (const nb::handle row : rows) {
    for_each_item(row, [&](nb::handle /*node*/, nb::handle data) {
      weights.push_back(weigh(weigher, data, parallel));
    });
    if (!weigher.is_plain) return nb::none();
  }
  return nb::make_tuple(to_numpy(std::move(weights)), weigher.is_whole, weigher.present, weigher.absent);
}

/// For each vertex of `order`, the list of ids from the root of its tree. Predecessors must not loop.
nb::dict routes_of(const nb::list& ids, const In& predecessors, const In& order) {
  const auto before = span_of<const std::int32_t>(array_of(predecessors));
  const auto wanted = span_of<const std::int64_t>(array_of(order));
  std::vector<nb::object> found(before.size);
  std::vector<std::int64_t> pending;
  nb::dict routes;
  for (const std::int64_t vertex : std::span(wanted.data, wanted.size)) {
    for (std::int64_t step = vertex; step >= 0 && !found.at(step).is_valid(); step = before.data[step])
      pending.push_back(step);
    for (; !pending.empty(); pending.pop_back()) {
      const std::int64_t step = pending.back();
      PyObject* const start = before.data[step] < 0 ? nullptr : found[before.data[step]].ptr();
      const Py_ssize_t length = start == nullptr ? 0 : PyList_GET_SIZE(start);
      found[step] = nb::steal(PyList_New(length + 1));
      if (!found[step].is_valid()) throw nb::python_error();
      for (Py_ssize_t i = 0; i < length; ++i)
        PyList_SET_ITEM(found[step].ptr(), i, Py_NewRef(PyList_GET_ITEM(start, i)));
      PyList_SET_ITEM(found[step].ptr(), length, nb::object(ids[step]).release().ptr());
    }
    routes[nb::object(ids[vertex])] = found[vertex];
  }
  return routes;
}

}  // namespace

void bind_network(nb::module_& module) {
  const auto given = nb::arg();
  const auto optional = nb::arg().none();
  nb::enum_<Parallel>(module, "Parallel")
      .value("none", Parallel::none)
      .value("lightest", Parallel::lightest)
      .value("sum", Parallel::sum);
  module.def("counts_from_zero", counts_from_zero);
  module.def("neighbours_of", neighbours_of, given, optional);
  module.def("weights_of", weights_of, given, optional, given, given);
  module.def("routes_of", routes_of);
}

}  // namespace warpfit::python
