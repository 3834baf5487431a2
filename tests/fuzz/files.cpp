// The readers of matrices, vectors, graphs, chains and archives.
#include <algorithm>
#include <string>

#include "../../cli/unpack.hpp"
#include "io/chains.hpp"
#include "io/chunks.hpp"
#include "io/graph.hpp"
#include "io/matrix.hpp"
#include "io/npy.hpp"
#include "io/vector.hpp"
#include "io/vertex_weights.hpp"
#include "io/write_graph.hpp"
#include "targets.hpp"
#include "warpfit/error.hpp"

namespace warpfit::fuzz {
namespace {

bool all_below(const io::Storage<std::uint32_t>& indices, std::int64_t count) {
  return std::ranges::all_of(indices, [&](std::uint32_t index) { return index < count; });
}

unsigned take_byte(std::string_view& bytes) {
  if (bytes.empty()) return 0;
  const unsigned char byte = bytes.front();
  bytes.remove_prefix(1);
  return byte;
}

io::GraphOptions take_options(std::string_view& bytes) {
  const unsigned kinds = take_byte(bytes);
  const unsigned flags = take_byte(bytes);
  return {.format = static_cast<io::GraphFormat>(kinds % 6),
          .weighted = (flags & 1) != 0,
          .from = (flags & 2) != 0 ? "2" : "",
          .to = (flags & 4) != 0 ? "v" : "",
          .weight = (flags & 8) != 0 ? "length" : "",
          .header = (flags & 16) != 0 ? std::optional((flags & 32) != 0) : std::nullopt,
          .zero = static_cast<io::Zero>(kinds / 6 % 3)};
}

/// The second half again and again, so that the text is read in several chunks.
std::string lengthened(std::string_view bytes) {
  std::string text(bytes);
  while (!bytes.empty() && text.size() < io::Chunks::chunk_bytes * 5 / 4)
    text += bytes.substr(bytes.size() / 2);
  return text;
}

void check_written_ids(const io::VertexIds& ids) {
  std::string text;
  io::write_ids(ids, [&](std::string_view piece) { text += piece; });
  for (const char* formula : {"\n=", "\n+", "\n@", "\n\"=", "\n\"+", "\n\"@"})
    require(text.find(formula) == text.npos, "no written id is a formula");
  std::vector<std::uint32_t> read;
  try {
    read = io::read_vertices(text, "ids.csv", ids);
  } catch (const InputError&) {
    require(false, "written ids can be read");
  }
  require(std::ssize(read) == ids.size(), "as many ids are read as were written");
  for (std::size_t vertex = 0; vertex < read.size(); ++vertex)
    require(read[vertex] == vertex, "written ids are read as the same vertices");
}

void check(const io::Graph& read) {
  require(read.to.size() == read.edges() && (read.weights.empty() || read.weights.size() == read.edges()),
          "each edge has two ends, and all or none a weight");
  require(all_below(read.from, read.vertices()) && all_below(read.to, read.vertices()),
          "the ends are vertices");
  for (const std::uint32_t terminal : read.terminals)
    require(terminal < read.vertices(), "terminals are vertices");
  constexpr std::int64_t few = 200;
  if (read.vertices() > 0 && read.vertices() < few) check_written_ids(read.ids);
}

const io::VertexIds& some_ids(unsigned kind) {
  static const std::vector<io::VertexIds> kinds{
      io::VertexIds(1, 9), io::VertexIds(std::vector<std::uint64_t>{0, 7, 900, UINT64_MAX - 1}),
      io::VertexIds(std::vector<std::string>{"-3", "7", "=a", "Oslo", "a \"b\"", "a, b"}), io::VertexIds()};
  return kinds[kind % kinds.size()];
}

}  // namespace

void matrix(std::string_view bytes) {
  const io::Matrix read = io::read_matrix(bytes, "a.mtx");
  require(read.column_indices.size() == read.entries() && read.values.size() == read.entries(),
          "each entry has a row, a column and a value");
  require(all_below(read.row_indices, read.rows) && all_below(read.column_indices, read.columns),
          "the entries are inside the matrix");
}

void vector(std::string_view bytes) {
  const unsigned length = take_byte(bytes);
  if (length == UINT8_MAX) return void(io::read_npy_raw(bytes));
  require(io::read_vector(bytes, "x", length).values.size() == length, "the vector has the length asked for");
}

void graph(std::string_view bytes) {
  const io::GraphOptions options = take_options(bytes);
  check(io::read_graph(bytes, bytes.size() % 4 == 0 ? "g.graph" : "g", options));
}

void long_graph(std::string_view bytes) { check(io::read_graph(lengthened(bytes), "g", {.weighted = true})); }

void ids(std::string_view bytes) {
  const io::VertexIds& known = some_ids(take_byte(bytes));
  for (const std::uint32_t vertex : io::read_vertices(bytes, "ids.csv", known))
    require(vertex < known.size(), "an id is of a vertex");
}

void weights(std::string_view bytes) {
  const io::VertexIds& known = some_ids(take_byte(bytes));
  const std::vector<double> read = io::read_vertex_weights(bytes, "weights.csv", known);
  require(std::ssize(read) == known.size(), "each vertex has a weight");
  for (const double weight : read) require(weight >= 0, "no weight is negative or NaN");
}

void chains(std::string_view bytes) {
  const io::Chains read = io::read_chains(bytes, "chains.txt");
  require(read.size() > 0 && read.offsets.back() == read.dimensions.size(),
          "the chains hold all the dimensions");
  for (std::size_t c = 0; c < read.size(); ++c)
    require(read.offsets[c] + 2 <= read.offsets[c + 1], "a chain has a matrix");
}

void archive(std::string_view bytes) {
  const cli::Unpacked file = cli::unpack({bytes, nullptr});
  require(!file.compression.empty() || !file.member.empty() || file.bytes.view == bytes,
          "plain bytes pass unchanged");
}

}  // namespace warpfit::fuzz
