// Runs a user's kernel on the current GPU, from the same memory that the interpreter starts with.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "kernel/advise/shapes.hpp"

namespace warpfit::kernel {

/// It borrows the subject. In a build without CUDA, making one throws.
class GpuRun {
 public:
  GpuRun(const Subject& subject, const Shape& current);
  ~GpuRun();

  /// The time of a launch that follows another, for each shape: the least of a few rounds.
  std::vector<double> time_us(std::span<const Shape> shapes);

  /// Fills the buffers afresh and launches once.
  void run(const Shape& shape);

  /// Whether each shape leaves in the buffers what the first does.
  std::vector<bool> agree(std::span<const Shape> shapes);

  /// From a buffer, numbered as in `Subject::bind` for the current shape.
  void read(std::size_t region, std::uint64_t offset, std::size_t count, void* to) const;

 private:
  class Device;
  std::unique_ptr<Device> device_;
};

}  // namespace warpfit::kernel
