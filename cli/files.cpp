#include "files.hpp"

#include "io/text.hpp"
#include "io/vertex_weights.hpp"
#include "unpack.hpp"

namespace warpfit::cli {
namespace {

Unpacked open_input(const std::filesystem::path& path) {
  return io::with_name(input_name(path), [&] { return unpack(read_file(path)); });
}

/// Returns `read(bytes, name)`, with the packing added to its format.
template <class Read>
auto load(const std::filesystem::path& path, const Read& read) {
  const Unpacked file = open_input(path);
  auto loaded =
      read(file.bytes.view, input_name(path) + (file.member.empty() ? "" : "(" + file.member + ")"));
  if (!file.member.empty()) loaded.format += ", " + file.member + " in tar";
  if (!file.compression.empty()) loaded.format += ", " + file.compression;
  return loaded;
}

}  // namespace

std::string input_name(const std::filesystem::path& path) { return path == "-" ? "<stdin>" : path.string(); }

io::Matrix load_matrix(const std::filesystem::path& path) { return load(path, io::read_matrix); }

io::Vector load_vector(const std::filesystem::path& path, std::uint64_t length) {
  return load(path, [&](std::string_view bytes, std::string_view name) {
    return io::read_vector(bytes, name, length);
  });
}

io::Graph load_graph(const std::filesystem::path& path, const io::GraphOptions& options) {
  return load(path, [&](std::string_view bytes, std::string_view name) {
    return io::read_graph(bytes, name, options);
  });
}

io::Chains load_chains(const std::filesystem::path& path) {
  return io::read_chains(open_input(path).bytes.view, input_name(path));
}

std::vector<std::uint32_t> load_vertices(const std::filesystem::path& path, const io::VertexIds& ids) {
  return io::read_vertices(open_input(path).bytes.view, input_name(path), ids);
}

std::vector<double> load_vertex_weights(const std::filesystem::path& path, const io::VertexIds& ids) {
  return io::read_vertex_weights(open_input(path).bytes.view, input_name(path), ids);
}

}  // namespace warpfit::cli
