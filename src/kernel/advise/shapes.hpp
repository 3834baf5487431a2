// The launches that are worth weighing for a kernel, each with the code that it would run.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "kernel/subject.hpp"
#include "model/profile.hpp"

namespace warpfit::kernel {

/// The kernel for one setting of the macros.
struct Variant {
  Kernel kernel;
  Binary binary;
  MacroValues macros;
};

struct Shape {
  ptx::Launch launch;
  std::shared_ptr<const Variant> variant;

  [[nodiscard]] const ptx::Program& program() const { return variant->kernel.program; }
  [[nodiscard]] std::int64_t threads() const { return ptx::volume(launch.block); }
  [[nodiscard]] std::int64_t blocks() const { return ptx::volume(launch.grid); }
  [[nodiscard]] std::int64_t shared_bytes() const {
    return static_cast<std::int64_t>(program().shared_bytes) + launch.shared_bytes;
  }
};

struct Shapes {
  std::vector<Shape> all;          ///< The first is the one in use.
  std::vector<std::string> notes;  ///< Why others are not among them.
};

Shape shape_of(const Subject& subject, const Dim3& block);

/// The one in use. Throws if it cannot be launched.
Shape current_shape(const Subject& subject, int shared_bytes_per_block);

/// Only shapes that can be launched, and that differ from the user's along axes which the kernel follows.
Shapes candidate_shapes(const Subject& subject, int shared_bytes_per_block);

/// The most on one multiprocessor.
int resident_blocks(const Shape& shape, const Profile& profile);

}  // namespace warpfit::kernel
