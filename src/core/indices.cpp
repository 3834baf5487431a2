#include "core/indices.hpp"

#include <limits>
#include <type_traits>
#include <utility>

#include "core/element.hpp"
#include "warpfit/error.hpp"

namespace warpfit::WARPFIT_SIDE {
namespace {

template <class Index>
void complain(Stream stream, const Index* given, std::optional<std::int64_t> wrong,
              const Complaint& complaint) {
  if (wrong)
    throw InputError(complaint(std::to_string(*wrong), std::to_string(read(stream, given + *wrong))));
}

/// Whether no `f(i)` has its top bit set. With no branch the CPU does this on vectors, several times as fast
/// as `find_first`. A GPU gains nothing, and is always told no.
template <class F>
bool are_signs_clear([[maybe_unused]] std::int64_t count, [[maybe_unused]] F f) {
#ifdef __CUDACC__
  return false;
#else
  decltype(f(0)) all = 0;
  for_each_chunk(nullptr, count, [f, &all](std::int64_t begin, std::int64_t end) {
    decltype(f(0)) own = 0;
    for (std::int64_t i = begin; i < end; ++i) own |= f(i);
    atomic_or(&all, own);
  });
  return all >> (8 * sizeof all - 1) == 0;
#endif
}

template <class Index>
const std::int64_t* take_offsets(Converter& converter, const Index* given, std::int64_t last,
                                 std::int64_t entries, const Complaint& complaint) {
  auto* offsets = converter.allocate<std::int64_t>(last + 1);
  const auto* bits = reinterpret_cast<const std::make_unsigned_t<Index>*>(given);
  const auto falls = [=](std::int64_t i) {
    offsets[i + 1] = static_cast<std::int64_t>(bits[i + 1]);
    return bits[i + 1] | (bits[i + 1] - bits[i]);
  };
  if (are_signs_clear(last, falls) && given[0] == 0 && std::cmp_equal(given[last], entries)) {
    offsets[0] = 0;
    return offsets;
  }
  const auto wrong = find_first(converter.stream, last + 1, [=] WARPFIT_KERNEL(std::int64_t i) {
    const auto offset = offsets[i] = static_cast<std::int64_t>(given[i]);
    if (i == last && offset != entries) return true;
    return i == 0 ? offset != 0 : offset < static_cast<std::int64_t>(given[i - 1]) || offset > entries;
  });
  complain(converter.stream, given, wrong, complaint);
  return offsets;
}

template <class Index>
const std::uint32_t* take_indices(Converter& converter, const Index* given, std::int64_t size,
                                  std::int64_t entries, const Complaint& complaint) {
  auto* narrowed = sizeof(Index) > 4 ? converter.allocate<std::uint32_t>(entries) : nullptr;
  const auto* indices = sizeof(Index) > 4 ? narrowed : reinterpret_cast<const std::uint32_t*>(given);
  using Bits = std::make_unsigned_t<Index>;
  const auto last = static_cast<Bits>(std::min<std::int64_t>(size - 1, std::numeric_limits<Bits>::max() / 2));
  const auto is_outside = [=](std::int64_t i) {
    const auto index = static_cast<Bits>(given[i]);
    if (sizeof(Index) > 4) narrowed[i] = static_cast<std::uint32_t>(index);
    return index | (last - index);
  };
  if (are_signs_clear(entries, is_outside)) return indices;
  const auto wrong = find_first(converter.stream, entries, [=] WARPFIT_KERNEL(std::int64_t i) {
    const auto index = static_cast<std::int64_t>(given[i]);
    if (sizeof(Index) > 4) narrowed[i] = static_cast<std::uint32_t>(index);
    return index < 0 || index >= size;
  });
  complain(converter.stream, given, wrong, complaint);
  return indices;
}

}  // namespace

const std::int64_t* validated_offsets(Converter& converter, Array array, std::int64_t entries,
                                      const Complaint& complaint) {
  const void* data = converter.local(array).data;
  const std::int64_t* offsets = nullptr;
  with_integer_type(array.type, [&]<class Index>(Index) {
    offsets = take_offsets(converter, static_cast<const Index*>(data), array.size - 1, entries, complaint);
  });
  return offsets;
}

const std::uint32_t* validated_indices(Converter& converter, Array array, std::int64_t size,
                                       const Complaint& complaint) {
  const void* data = converter.local(array).data;
  const std::uint32_t* indices = nullptr;
  with_integer_type(array.type, [&]<class Index>(Index) {
    indices = take_indices(converter, static_cast<const Index*>(data), size, array.size, complaint);
  });
  return indices;
}

const std::uint32_t* indices_from_offsets(Converter& converter, const std::int64_t* offsets,
                                          std::int64_t size, std::int64_t entries) {
  auto* indices = converter.allocate<std::uint32_t>(entries);
  const auto expand = [=] WARPFIT_KERNEL(std::int64_t begin, std::int64_t end) {
    std::int64_t index = last_at_most(offsets, size, begin);
    for (std::int64_t entry = begin; entry < end; ++entry) {
      if (offsets[index + 1] <= entry) ++index;
      if (offsets[index + 1] <= entry) index = last_at_most(offsets, size, entry);  // Past empty ones.
      indices[entry] = static_cast<std::uint32_t>(index);
    }
  };
  constexpr std::int64_t run = 8;  // Entries that share one search on a GPU.
  if (side_memory == Memory::host) {
    for_each_chunk(converter.stream, entries, expand);
  } else {
    for_each(converter.stream, divide_up(entries, run),
             [=] WARPFIT_KERNEL(std::int64_t i) { expand(i * run, std::min(entries, (i + 1) * run)); });
  }
  return indices;
}

const std::int64_t* offsets_from_indices(Converter& converter, const std::uint32_t* sorted,
                                         std::int64_t entries, std::int64_t size) {
  auto* offsets = converter.allocate<std::int64_t>(size + 1);
#ifdef __CUDACC__
  for_each(converter.stream, size + 1, [=] WARPFIT_KERNEL(std::int64_t i) {
    const auto index = static_cast<std::uint32_t>(i);
    const bool none_before = entries == 0 || sorted[0] >= index;
    offsets[i] = none_before ? 0 : last_at_most(sorted, entries, index - 1) + 1;
  });
#else
  for_each(converter.stream, entries + 1, [=](std::int64_t i) {
    const std::int64_t last = i < entries ? sorted[i] : size;
    for (std::int64_t index = i > 0 ? sorted[i - 1] + std::int64_t{1} : 0; index <= last; ++index)
      offsets[index] = i;
  });
#endif
  return offsets;
}

bool in_order(Stream stream, const std::uint32_t* row, const std::uint32_t* column, std::int64_t entries) {
  const auto falls = [=] WARPFIT_KERNEL(std::int64_t i) {
    return (row[i] > row[i + 1]) | ((row[i] == row[i + 1]) & (column[i] > column[i + 1]));
  };
  if (side_memory == Memory::device) return !find_first(stream, entries - 1, falls);
  std::uint32_t fell = 0;
  std::uint32_t* found = &fell;
  for_each_chunk(stream, entries - 1, [=] WARPFIT_KERNEL(std::int64_t begin, std::int64_t end) {
    if (atomic_load(found) != 0) return;
    std::uint32_t any = 0;
    for (std::int64_t i = begin; i < end; ++i) any |= falls(i);
    atomic_or(found, any);
  });
  return fell == 0;
}

}  // namespace warpfit::WARPFIT_SIDE
