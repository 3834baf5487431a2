#pragma once

#include <optional>

#include "apsp/lists.hpp"
#include "apsp/method.hpp"

namespace warpfit::apsp {

/// Where a graph keeps what its methods read.
struct Home {
  Memory memory = Memory::host;
  Stream stream = nullptr;
};

/// Without `in`, the arcs are turned round when that is first needed.
Graph graph_of_lists(const Features& features, Home home, Lists out, std::optional<Lists> in);

Graph graph_of_matrix(const Features& features, Home home, Buffer matrix);

/// Between the host's memory and the home's. Unlike `copy_bytes`, it does not start CUDA for the CPU.
void copy_between(Home home, void* to, const void* from, std::size_t bytes);

Buffer copy_in(Home home, const void* data, std::size_t bytes);

template <class T, class Allocator>
Buffer copy_in(Home home, const std::vector<T, Allocator>& values) {
  return copy_in(home, values.data(), values.size() * sizeof(T));
}

}  // namespace warpfit::apsp
