#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <random>

#include "model/profile_record.hpp"
#include "warpfit/forecast.hpp"

namespace warpfit::test {

namespace fs = std::filesystem;
using testing::HasSubstr;
using testing::StartsWith;
using testing::ThrowsMessage;

/// Each test has an empty store of its own.
class WithStore : public testing::Test {
 protected:
  WithStore() { use_store(home_); }

  ~WithStore() override {
    use_store("off");
    fs::remove_all(home_);
  }

  static void use_store(const fs::path& folder) {
    setenv("WARPFIT_HOME", folder.c_str(), 1);
    forget_profiles();
  }

  static void put(const fs::path& path, const std::string& text) {
    fs::create_directories(path.parent_path());
    std::ofstream(path, std::ios::binary) << text;
    forget_profiles();
  }

  fs::path home_ = fs::temp_directory_path() / ("warpfit-store-" + std::to_string(std::random_device()()));
};

/// A square matrix, which also serves as a weighted graph.
struct Entries {
  std::int32_t size = 0;
  std::vector<std::int32_t> rows = {};
  std::vector<std::int32_t> columns = {};
  std::vector<double> values = {};

  void add(std::int32_t row, std::int32_t column, double value) {
    rows.push_back(row);
    columns.push_back(column);
    values.push_back(value);
  }

  [[nodiscard]] MatrixView matrix() const { return coo(size, size, rows, columns, values); }
  [[nodiscard]] GraphView graph() const { return edge_list(size, rows, columns); }
};

/// The five-point Laplacian.
inline Entries grid(std::int32_t side) {
  Entries a{side * side};
  for (std::int32_t i = 0; i < a.size; ++i) {
    if (i >= side) a.add(i, i - side, -1);
    if (i % side > 0) a.add(i, i - 1, -1);
    a.add(i, i, 4);
    if (i % side < side - 1) a.add(i, i + 1, -1);
    if (i + side < a.size) a.add(i, i + side, -1);
  }
  return a;
}

/// A few columns take most entries. The values are the whole numbers from 1 to `distinct`.
inline Entries network(std::int32_t size, int per_row, int distinct) {
  Entries a{size};
  std::mt19937 random(1);
  std::uniform_real_distribution<double> share;
  for (std::int64_t i = 0; i < std::int64_t{size} * per_row; ++i) {
    const auto rank = static_cast<std::int64_t>(std::pow(share(random), 4) * size);
    a.add(static_cast<std::int32_t>(i / per_row), static_cast<std::int32_t>(rank * 7919 % size),
          1.0 + random() % distinct);
  }
  return a;
}

struct Chains {
  std::vector<std::int64_t> dimensions;
  std::vector<std::int64_t> offsets{0};

  Chains(int count, int matrices) {
    std::mt19937 random(1);
    for (int i = 0; i < count * (matrices + 1); ++i)
      dimensions.push_back(1 + static_cast<std::int64_t>(random() % 100));
    for (int i = 0; i < count; ++i) offsets.push_back(offsets.back() + matrices + 1);
  }
};

}  // namespace warpfit::test
