#include "core/indices.hpp"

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

template <class Index>
const std::int64_t* take_offsets(Converter& converter, const Index* given, std::int64_t last,
                                 std::int64_t entries, const Complaint& complaint) {
  auto* offsets = converter.allocate<std::int64_t>(last + 1);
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
  const auto wrong = find_first(converter.stream, entries, [=] WARPFIT_KERNEL(std::int64_t i) {
    const auto index = static_cast<std::int64_t>(given[i]);
    if (sizeof(Index) > 4) narrowed[i] = static_cast<std::uint32_t>(index);
    return index < 0 || index >= size;
  });
  complain(converter.stream, given, wrong, complaint);
  return sizeof(Index) > 4 ? narrowed : reinterpret_cast<const std::uint32_t*>(given);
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
