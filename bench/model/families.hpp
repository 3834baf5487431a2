// The inputs of a survey, in families. A family is either trained on or held out, whole.
#pragma once

#include <cmath>
#include <filesystem>
#include <initializer_list>
#include <memory>
#include <vector>

#include "inputs/csr.hpp"
#include "inputs/random.hpp"
#include "model/measurements.hpp"

namespace warpfit::bench {

/// The choices that make one case, from its number alone.
class Draws {
 public:
  explicit Draws(std::uint64_t seed) : counter_(random_bits(seed)) {}

  std::uint64_t bits() { return random_bits(counter_++); }
  double unit() { return random_unit(counter_++); }
  bool chance(double share) { return unit() < share; }

  /// Evenly on a logarithmic scale.
  std::int32_t between(double least, double most) {
    return static_cast<std::int32_t>(least * std::pow((most + 1) / least, unit()));
  }

  template <class T>
  T among(std::initializer_list<T> choices) {
    return choices.begin()[bits() % choices.size()];
  }

 private:
  std::uint64_t counter_;
};

struct Sample {
  Label label;
  std::shared_ptr<const Csr> matrix;
};

class Families {
 public:
  /// Reads the matrices and graphs among the .xz files of the folders. The first letters of a name are its
  /// family.
  Families(const std::vector<std::filesystem::path>& folders, bool only_held_out);

  /// A file as it is, transposed or repeated, or a generated matrix of about so many entries.
  [[nodiscard]] Sample matrix(Draws& draws, std::int32_t entries) const;

  /// The same, but square, and never repeated.
  [[nodiscard]] Sample graph(Draws& draws, std::int32_t entries) const;

 private:
  [[nodiscard]] Sample generated(Draws& draws, std::int32_t entries) const;

  std::vector<Sample> files_;
  bool only_held_out_;
};

}  // namespace warpfit::bench
