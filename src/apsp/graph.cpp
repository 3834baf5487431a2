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

/// Lists whose weights are in the working type, on the host and, once asked for, on the device.
class Form {
 public:
  Form(Lists lists, ElementType type)
      : offsets_(std::move(lists.offsets)),
        neighbours_(std::move(lists.neighbours)),
        weights_(neighbours_.size() * bytes_of(type), Memory::host) {
    with_distance_type(type, [&]<class T>(T) {
      std::ranges::transform(lists.weights, weights_.as<T>().data,
                             [](double weight) { return static_cast<T>(weight); });
    });
  }

  Arcs arcs(Memory memory, Stream stream) {
    if (memory == Memory::host) return {offsets_.data(), neighbours_.data(), weights_.as<char>().data};
    if (on_device_[0].bytes() == 0) {
      on_device_ = {copy_in({memory, stream}, offsets_), copy_in({memory, stream}, neighbours_),
                    copy_in({memory, stream}, weights_.as<char>().data, weights_.bytes())};
    }
    return {on_device_[0].as<std::int64_t>().data, on_device_[1].as<std::uint32_t>().data,
            on_device_[2].as<char>().data};
  }

 private:
  std::vector<std::int64_t> offsets_;
  std::vector<std::uint32_t> neighbours_;
  Buffer weights_;
  std::array<Buffer, 3> on_device_;
};

Lists lists_of_matrix(const Graph& graph, Home home) {
  const double below = infinity_of(graph.type);
  const Compacted kept = WARPFIT_IN(home.memory, compact)(
      home.stream, {{graph.matrix(), graph.type}, graph.vertices, graph.vertices, below, false});
  const std::size_t arcs = kept.columns.as<std::uint32_t>().size;
  Lists lists{std::vector<std::int64_t>(graph.vertices + 1), std::vector<std::uint32_t>(arcs),
              std::vector<double>(arcs)};
  copy_between(home, lists.offsets.data(), kept.offsets.as<char>().data, kept.offsets.bytes());
  copy_between(home, lists.neighbours.data(), kept.columns.as<char>().data, kept.columns.bytes());
  const Buffer values(kept.values.bytes(), Memory::host);
  copy_between(home, values.as<char>().data, kept.values.as<char>().data, values.bytes());
  const Numbers numbers{values.as<char>().data, graph.type};
  for (std::size_t i = 0; i < arcs; ++i) lists.weights[i] = numbers[i];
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
    if (!form)
      form.emplace(in ? transposed(lists_of_matrix(graph, home)) : lists_of_matrix(graph, home), graph.type);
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

Graph graph_of_lists(const Features& features, Home home, Lists out, Lists in) {
  auto store = std::make_shared<Graph::Store>();
  store->home = home;
  store->forms[0].emplace(std::move(out), features.type);
  if (!features.symmetric) store->forms[1].emplace(std::move(in), features.type);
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
