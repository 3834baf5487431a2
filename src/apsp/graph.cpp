#include "apsp/graph.hpp"

#include <algorithm>
#include <array>
#include <mutex>
#include <optional>
#include <utility>

#include "apsp/sides.hpp"
#include "core/element.hpp"

namespace warpfit::apsp {
namespace {

Storage<double> doubles_of(const Buffer& values, ElementType type) {
  Storage<double> doubles(values.bytes() / bytes_of(type));
  const Numbers numbers{values.as<char>().data, type};
  for (std::size_t i = 0; i < doubles.size(); ++i) doubles[i] = numbers[i];
  return doubles;
}

/// Lists whose weights are in the working type, on the host and, once asked for, on the device.
class Form {
 public:
  Form(Lists lists, ElementType type)
      : lists_(std::move(lists)),
        narrowed_(type == ElementType::f64 ? 0 : lists_.weights.size() * bytes_of(type), Memory::host),
        type_(type) {
    if (type == ElementType::f64) return;
    with_distance_type(type, [&]<class T>(T) {
      std::ranges::transform(lists_.weights, narrowed_.as<T>().data,
                             [](double weight) { return static_cast<T>(weight); });
    });
    lists_.weights = Storage<double>();
  }

  Arcs arcs(Memory memory, Stream stream) {
    const void* weights = type_ == ElementType::f64 ? static_cast<const void*>(lists_.weights.data())
                                                    : narrowed_.as<char>().data;
    if (memory == Memory::host) return {lists_.offsets.data(), lists_.neighbours.data(), weights};
    if (on_device_[0].bytes() == 0) {
      on_device_ = {copy_in({memory, stream}, lists_.offsets), copy_in({memory, stream}, lists_.neighbours),
                    copy_in({memory, stream}, weights, lists_.neighbours.size() * bytes_of(type_))};
    }
    return {on_device_[0].as<std::int64_t>().data, on_device_[1].as<std::uint32_t>().data,
            on_device_[2].as<char>().data};
  }

  [[nodiscard]] Lists lists() const {
    Lists copy = lists_;
    if (type_ != ElementType::f64) copy.weights = doubles_of(narrowed_, type_);
    return copy;
  }

 private:
  Lists lists_;
  Buffer narrowed_;  ///< The weights, unless they are doubles.
  ElementType type_;
  std::array<Buffer, 3> on_device_;
};

Lists lists_of_matrix(const Graph& graph, Home home) {
  const double below = infinity_of(graph.type);
  const Compacted kept = WARPFIT_IN(home.memory, compact)(
      home.stream, {{graph.matrix(), graph.type}, graph.vertices, graph.vertices, below, false});
  Lists lists(graph.vertices, kept.columns.as<std::uint32_t>().size);
  copy_between(home, lists.offsets.data(), kept.offsets.as<char>().data, kept.offsets.bytes());
  copy_between(home, lists.neighbours.data(), kept.columns.as<char>().data, kept.columns.bytes());
  const Buffer values(kept.values.bytes(), Memory::host);
  copy_between(home, values.as<char>().data, kept.values.as<char>().data, values.bytes());
  lists.weights = doubles_of(values, graph.type);
  return lists;
}

}  // namespace

struct Graph::Store {
  Home home;
  Buffer matrix;
  std::array<std::optional<Form>, 2> forms;  ///< Out, and in.
  std::mutex mutex;                          ///< A route may be asked for during a run.

  Arcs arcs(const Graph& graph, bool in, Memory memory) {
    const std::scoped_lock lock(mutex);
    in = in && !graph.symmetric;
    std::optional<Form>& form = forms.at(in ? 1 : 0);
    if (!form) {
      const std::optional<Form>& given = forms[0];
      Lists out = given ? given->lists() : lists_of_matrix(graph, home);
      form.emplace(in ? transposed(out) : std::move(out), graph.type);
    }
    return form->arcs(memory, home.stream);
  }
};

Arcs Graph::out(Memory memory) const { return store_->arcs(*this, reversed_, memory); }
Arcs Graph::in(Memory memory) const { return store_->arcs(*this, !reversed_, memory); }
const void* Graph::matrix() const { return store_->matrix.as<char>().data; }

void Graph::write_matrix(void* to, std::int64_t pitch, Stream stream) const {
  WARPFIT_IN(store_->home.memory, write_matrix)(stream, *this, to, pitch);
}

Graph Graph::reversed() const {
  Graph graph = *this;
  if (symmetric) return graph;
  graph.reversed_ = !reversed_;
  graph.max_degree = 0;
  const std::int64_t* offsets = graph.out(Memory::host).offsets;
  for (std::int64_t v = 0; v < vertices; ++v)
    graph.max_degree = std::max(graph.max_degree, offsets[v + 1] - offsets[v]);
  return graph;
}

Graph graph_of_lists(const Features& features, Home home, Lists out, std::optional<Lists> in) {
  auto store = std::make_shared<Graph::Store>();
  store->home = home;
  store->forms[0].emplace(std::move(out), features.type);
  if (in) store->forms[1].emplace(std::move(*in), features.type);
  return {features, std::move(store)};
}

Graph graph_of_matrix(const Features& features, Home home, Buffer matrix) {
  auto store = std::make_shared<Graph::Store>();
  store->home = home;
  store->matrix = std::move(matrix);
  return {features, std::move(store)};
}

void copy_between(Home home, void* to, const void* from, std::size_t bytes) {
  if (home.memory == Memory::device) return copy_bytes(to, from, bytes, home.stream);
  std::copy_n(static_cast<const char*>(from), bytes, static_cast<char*>(to));
}

Buffer copy_in(Home home, const void* data, std::size_t bytes) {
  Buffer copy(bytes, home.memory);
  copy_between(home, copy.as<char>().data, data, bytes);
  return copy;
}

}  // namespace warpfit::apsp
