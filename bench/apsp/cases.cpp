#include "apsp/cases.hpp"

#include <algorithm>
#include <filesystem>
#include <map>
#include <numeric>
#include <sstream>

#include "files.hpp"
#include "inputs/random.hpp"
#include "warpfit/error.hpp"

namespace warpfit::bench {

const char* const case_help = R"(A case is GRAPH[:SETTING]... The graph is a file, or one of
  dense             a complete directed graph, with weights from 2^16 to 2^24
  dense-f32         the same, with weights that are not whole
  dense-undirected  the same as dense, with symmetric weights
  dense-small       the same as dense, with weights from 1 to 1000
  grid, path        undirected, with weights from 1 to 100
and the settings are
  n=N               the vertices of those (16384)
  hops, random      no weights, or weights from 1 to 100, in place of the graph's own
  sources=K         K sources at random, not all
  limit=D           a distance limit
  pairs             take the pairs within the limit, in host memory, and not the matrix)";

namespace {

/// The same for an edge and its reverse.
std::uint64_t edge_bits(std::uint64_t u, std::uint64_t v) {
  return random_bits(std::min(u, v) << 32 | std::max(u, v));
}

void draw_weights(Case& graph) {
  graph.weights.resize(graph.from.size());
  for (std::size_t i = 0; i < graph.from.size(); ++i) {
    graph.weights[i] = static_cast<double>(1 + edge_bits(graph.from[i], graph.to[i]) % 100);
  }
}

Case lattice(std::int64_t rows, std::int64_t columns) {
  Case graph{rows * columns, Direction::undirected};
  const auto join = [&](std::uint32_t u, std::uint32_t v) {
    graph.from.push_back(u);
    graph.to.push_back(v);
  };
  for (std::uint32_t vertex = 0; vertex < graph.vertices; ++vertex) {
    if ((vertex + 1) % columns != 0) join(vertex, vertex + 1);
    if (vertex + columns < graph.vertices) join(vertex, vertex + columns);
  }
  draw_weights(graph);
  return graph;
}

template <class T>
Case complete(std::int64_t vertices, Direction direction, double least, double most) {
  Case graph{.vertices = vertices,
             .direction = direction,
             .matrix = Buffer(vertices * vertices * sizeof(T), Memory::host),
             .is_integral = std::is_integral_v<T>};
  T* const weights = graph.matrix.as<T>().data;
#pragma omp parallel for
  for (std::int64_t u = 0; u < vertices; ++u) {
    for (std::int64_t v = 0; v < vertices; ++v) {
      const std::uint64_t counter = direction == Direction::undirected ? edge_bits(u, v) : u * vertices + v;
      weights[u * vertices + v] = static_cast<T>(u == v ? 0 : least + (most - least) * random_unit(counter));
    }
  }
  return graph;
}

std::filesystem::path find_file(const std::string& name, const std::vector<std::string>& data) {
  if (std::filesystem::is_regular_file(name)) return name;
  for (const std::string& folder : data) {
    for (const auto& entry : std::filesystem::directory_iterator(folder)) {
      if ((entry.path().filename().string() + '.').starts_with(name + '.')) return entry.path();
    }
  }
  throw InputError("there is no file '" + name + "', here or in the folders of --data");
}

Case read(const std::filesystem::path& path) {
  const io::Graph file = cli::load_graph(path, {.weighted = true});
  return {file.vertices(),
          file.direction,
          {file.from.begin(), file.from.end()},
          {file.to.begin(), file.to.end()},
          {file.weights.begin(), file.weights.end()}};
}

Case make_graph(const std::string& name, std::int64_t vertices, const std::vector<std::string>& data) {
  using enum Direction;
  if (name == "dense") return complete<std::int32_t>(vertices, directed, 0x1p16, 0x1p24);
  if (name == "dense-f32") return complete<float>(vertices, directed, 0x1p16, 0x1p24);
  if (name == "dense-undirected") return complete<std::int32_t>(vertices, undirected, 0x1p16, 0x1p24);
  if (name == "dense-small") return complete<std::int32_t>(vertices, directed, 1, 1001);
  if (name == "path") return lattice(1, vertices);
  if (name != "grid") return read(find_file(name, data));
  const std::int64_t side = std::llround(std::sqrt(vertices));
  return lattice(side, side);
}

class Settings {
 public:
  explicit Settings(std::istream& text) {
    for (std::string setting; std::getline(text, setting, ':');) {
      const std::size_t equals = setting.find('=');
      values_[setting.substr(0, equals)] = equals == std::string::npos ? "1" : setting.substr(equals + 1);
    }
  }

  double take(const std::string& name, double usual, double least = 0) {
    const auto setting = values_.extract(name);
    if (!setting) return usual;
    std::istringstream text(setting.mapped());
    if (double value = 0; text >> value && text.eof() && value >= least && value <= UINT32_MAX) return value;
    throw InputError("'" + setting.mapped() + "' is no value for the setting " + name);
  }

  void require_all_taken() const {
    if (!values_.empty()) throw InputError("there is no setting '" + values_.begin()->first + "'");
  }

 private:
  std::map<std::string, std::string> values_;
};

}  // namespace

GraphView Case::view(const Buffer& dense) const {
  if (!is_dense()) return edge_list(vertices, from, to, direction).weighted(weights);
  return weight_matrix(vertices, is_integral ? Array(dense.as<std::int32_t>()) : Array(dense.as<float>()),
                       direction);
}

Case make_case(const std::string& text, const std::vector<std::string>& data) {
  std::istringstream parts(text);
  std::string name;
  std::getline(parts, name, ':');
  Settings settings(parts);
  Case graph = make_graph(name, std::llround(settings.take("n", 16384, 1)), data);
  if (graph.vertices == 0) throw InputError("the graph has no vertices");
  if (!graph.is_dense()) {
    if (settings.take("hops", 0) != 0) graph.weights.clear();
    if (settings.take("random", 0) != 0) draw_weights(graph);
    graph.is_integral = std::ranges::all_of(graph.weights, [](double w) { return w == std::floor(w); });
  }
  graph.sources.resize(std::llround(settings.take("sources", 0, 1)));
  for (std::size_t i = 0; i < graph.sources.size(); ++i) graph.sources[i] = random_bits(i) % graph.vertices;
  graph.limit = settings.take("limit", HUGE_VAL);
  graph.wants_pairs = settings.take("pairs", 0) != 0;
  settings.require_all_taken();
  return graph;
}

}  // namespace warpfit::bench
