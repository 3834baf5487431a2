#include "chain/batch.hpp"

#include <algorithm>
#include <string>
#include <utility>

#include "chain/common.hpp"
#include "core/element.hpp"
#include "warpfit/error.hpp"

namespace warpfit::chain {
namespace {

Buffer copy_naturals(Array array, const std::string& name) {
  if (!is_integer(array.type)) throw InputError(name + " must be integers");
  require_readable(array.data, array.size, array.memory, name);
  const Buffer on_host(array.memory == Memory::host ? 0 : array.size * bytes_of(array.type), Memory::host);
  if (on_host.bytes() > 0) {
    copy_bytes(on_host.as<char>().data, array.data, on_host.bytes());
    array.data = on_host.as<char>().data;
  }
  Buffer copy(array.size * sizeof(std::uint64_t), Memory::host);
  with_integer_type(array.type, [&]<class Integer>(Integer) {
    const std::span values(static_cast<const Integer*>(array.data), array.size);
    const auto negative = std::ranges::find_if(values, [](Integer value) { return std::cmp_less(value, 0); });
    if (negative != values.end()) {
      throw InputError(name + '[' + std::to_string(negative - values.begin()) +
                       "] is negative: " + std::to_string(*negative));
    }
    std::ranges::copy(values, copy.as<std::uint64_t>().data);
  });
  return copy;
}

}  // namespace

double cost_bound(Dimensions dimensions) {
  const auto side = static_cast<double>(std::ranges::max(dimensions));
  return static_cast<double>(dimensions.size()) * side * side * side;
}

// Each limit is a factor of two short of the type's, which covers the rounding of the bounds.
Width width_of(Dimensions dimensions) {
  if (dimensions.size() == 2 || std::ranges::min(dimensions) == 0) return Width::none;
  if (cost_bound(dimensions) < 0x1p52) return Width::real;

  double elements = 0;
  std::uint64_t shorter_side = 0;
  std::uint64_t rows = dimensions.back();
  for (const std::uint64_t columns : dimensions) {
    elements += static_cast<double>(rows) * static_cast<double>(columns);
    shorter_side = std::max(shorter_side, std::min(rows, columns));
    rows = columns;
  }
  const double bound = elements * static_cast<double>(shorter_side);
  return bound < 0x1p62 ? Width::narrow : bound < 0x1p126 ? Width::wide : Width::too_wide;
}

Batch::Batch(Array dimensions, Array offsets)
    : dimensions_(copy_naturals(dimensions, "dimensions")), offsets_(copy_naturals(offsets, "offsets")) {
  const std::span starts = this->offsets();
  if (starts.empty() || starts.front() != 0 || starts.back() != dimensions.size ||
      !std::ranges::is_sorted(starts)) {
    throw InputError("offsets must rise from 0 to the number of dimensions, " +
                     std::to_string(dimensions.size));
  }
  widths_.resize(starts.size() - 1);
  for (std::size_t chain = 0; chain < chains(); ++chain) {
    const auto name = [&] { return chains() == 1 ? "" : "chain " + std::to_string(chain) + ": "; };
    const std::size_t count = (*this)[chain].size();
    if (count < 2) {
      throw InputError(name() + "a chain needs at least two dimensions, and this has " +
                       std::to_string(count));
    }
    if (matrices(chain) > most_matrices) {
      throw LimitError(name() + "a chain holds at most " + std::to_string(most_matrices) + " matrices");
    }
    widths_[chain] = width_of((*this)[chain]);
    if (widths_[chain] == Width::too_wide) throw LimitError(name() + too_wide_cause);
  }
}

}  // namespace warpfit::chain
