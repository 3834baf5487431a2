// The best block shape for a kernel of your own, with no GPU. Link warpfit::advise. It runs nvcc and ptxas.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "warpfit/device.hpp"
#include "warpfit/explanation.hpp"
#include "warpfit/kernel.hpp"

namespace warpfit {

struct AdviseOptions {
  /// The card to advise for. `cpu` is an H100, and so is `automatic` where there is no GPU.
  Backend backend = Backend::automatic;

  /// Time this many of the best-ranked shapes on the GPU, beside the one in use, and compare their outputs.
  int trials = 0;
};

/// All that changes together.
struct LaunchShape {
  Dim3 block{};
  Dim3 grid{};
  std::int64_t shared_bytes = 0;  ///< Dynamic.
  std::map<std::string, std::int64_t> macros;

  Prediction prediction;
  double measured_us = 0;  ///< 0 if it was not timed.
  std::vector<Feature> features;
  std::string
      objection;  ///< Why it is not advised, however fast. Shapes ranked below the advice are not checked.
};

struct Reason {
  /// "coalescing", "reuse", "bank conflicts", "divergence", "tail wave", "occupancy", "overhead" or "block
  /// starts".
  std::string cause;
  std::string place;  ///< "blur.cu:12", or empty if it is the launch's as a whole.
  std::string text;
};

/// Its own fields are the advised shape, which may be the one in use.
struct Advice : LaunchShape {
  std::string kernel;
  std::string device;
  std::string launch_line;
  LaunchShape current;
  std::vector<LaunchShape> shapes;  ///< All that were weighed, from the best ranked down.
  std::vector<Reason> reasons;      ///< What the advised shape does better, from the largest gain down.
  std::vector<Reason> remaining;    ///< What it still does badly.
  std::string check;                ///< How its outputs were compared, or why the shape in use is kept.
  std::vector<std::string> notes;
};

/// Throws an InputError, with the source line where there is one, if the kernel does not compile, lacks an
/// argument, or faults with the shape in use.
Advice advise(const KernelLaunch& launch, const AdviseOptions& options = {});

}  // namespace warpfit
