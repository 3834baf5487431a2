// cuSPARSE's products, as contenders. Each refers to the matrix, the vectors and the `Cusparse` that made it.
#pragma once

#include <cusparse.h>

#include <string>
#include <vector>

#include "gpu/race.hpp"

namespace warpfit::bench {

class Cusparse {
 public:
  explicit Cusparse(const Gpu& gpu);

  /// Both CSR algorithms, both COO algorithms and sliced ELL, each preprocessed where it can be.
  [[nodiscard]] std::vector<Contender> spmv(const DeviceCsr& matrix, const DeviceVectors& vectors,
                                            bool y_to_x = false) const;

  /// The three CSR algorithms for a block of vectors, likewise.
  [[nodiscard]] std::vector<Contender> spmm(const DeviceCsr& matrix, const DeviceVectors& vectors) const;

  /// The least set-up that allows one product: CSR as it is, with no preprocessing.
  [[nodiscard]] Step unprepared_spmv(const DeviceCsr& matrix, const DeviceVectors& vectors) const;

  /// "12.6.3".
  [[nodiscard]] static std::string version();

 private:
  const Gpu& gpu_;
  Owned<cusparseHandle_t, cusparseDestroy> handle_;
};

}  // namespace warpfit::bench
