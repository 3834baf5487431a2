// Scratch on the GPU for runs that bring no workspace.
#pragma once

#include <mutex>
#include <optional>
#include <vector>

#include "core/gpu.hpp"
#include "warpfit/device.hpp"

namespace warpfit {

/// Zeroed scratch that is ready for any stream.
Buffer make_scratch(std::size_t bytes, Stream stream);

/// Launches on one queue run in order, so they can share scratch. The first few queues that a plan meets each
/// get a slot for good. Any other launch takes memory in its stream's order.
class ScratchLender {
 public:
  struct Loan {
    void* data = nullptr;
    Buffer temporary;
  };

  /// Where it is `zeroed`, each run finds zeros and must leave them.
  ScratchLender(std::size_t bytes, std::size_t slots, bool zeroed, Stream stream);

  [[nodiscard]] Loan lend(Stream stream);

 private:
  std::size_t bytes_;
  bool zeroed_;
  Buffer scratch_;
  std::mutex mutex_;
  std::vector<std::optional<gpu::Queue>> owners_;
};

}  // namespace warpfit
