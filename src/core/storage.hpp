// Arrays in host memory that cost little to make.
#pragma once

#include <cstddef>
#include <cstdlib>
#include <vector>

namespace warpfit {

/// As malloc, but aligned to a cache line, and a large block gets huge pages. Throws LimitError.
void* allocate_untouched(std::size_t bytes);

/// Leaves new elements uninitialized, so that the threads that fill them are the first to touch their pages.
template <class T>
struct UntouchedAllocator {
  using value_type = T;

  UntouchedAllocator() = default;
  template <class Other>
  UntouchedAllocator(const UntouchedAllocator<Other>& /*other*/) {}

  T* allocate(std::size_t count) { return static_cast<T*>(allocate_untouched(count * sizeof(T))); }
  void deallocate(T* data, std::size_t /*count*/) { std::free(data); }
  void construct(T* /*element*/) {}
  bool operator==(const UntouchedAllocator&) const = default;
};

template <class T>
using Storage = std::vector<T, UntouchedAllocator<T>>;

}  // namespace warpfit
