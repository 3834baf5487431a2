// The CUDA runtime, as far as code without CUDA headers needs it. Without CUDA these throw DeviceError.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

#include "warpfit/device.hpp"

namespace warpfit {

/// `cpu` or `cuda`. Throws if a GPU is asked for and there is none.
Backend resolve(Backend wanted);

}  // namespace warpfit

namespace warpfit::gpu {

struct Attributes {
  std::string name;
  int major = 0;  ///< Of the compute capability.
  int multiprocessors = 0;
  int warps_per_multiprocessor = 0;
  int shared_bytes_per_block = 0;
  double clock_ghz = 0;
  double l2_bytes = 0;
  double peak_bytes_per_us = 0;
  double memory_bytes = 0;
  int blocks_per_multiprocessor = 32;
};

/// Work queued under one identity runs in order. A stream has another identity during each graph capture,
/// because the graph may be replayed anywhere.
struct Queue {
  std::uint64_t stream = 0;
  std::uint64_t capture = 0;

  bool operator==(const Queue&) const = default;
};

struct LaunchShape {
  std::int64_t blocks = 0;
  int threads = 0;
  int shared_bytes = 0;
  int cluster = 1;        ///< The blocks in each. More than one needs Hopper.
  bool resident = false;  ///< All blocks run at once, so they may wait for each other.
};

/// A kernel that is loaded in the current context, with its shape. It goes straight to the driver. The host's
/// time limits small launches, and the runtime would add a tenth or more to it: more, the longer the kernel's
/// name.
class Kernel {
 public:
  /// `function` is the address of a __global__ function.
  Kernel(const void* function, LaunchShape shape);

  /// If the kernel has Hopper's code and is not resident, it may start before the one ahead of it ends, and
  /// must wait for that itself.
  void launch(void** arguments, Stream stream) const;

 private:
  void* handle_ = nullptr;
  LaunchShape shape_;
  bool overlaps_;
};

/// Code for an older card has none of Hopper's instructions in it, even when a newer card runs it.
bool has_hopper_code(const void* function);

/// The most blocks of this shape that the whole device runs at once.
int resident_blocks(const void* function, int threads, int shared_bytes);

/// Throws unless this is the thread's current GPU, and readies the thread for `Kernel::launch`.
void require_device(int device);

int current_device();
void set_device(int device);
const Attributes& attributes();
Queue queue_of(Stream stream);

void* allocate(std::size_t bytes);
void* allocate(std::size_t bytes, Stream stream);
void release(void* data) noexcept;
void release(void* data, Stream stream) noexcept;

/// Host memory that a GPU copies to at full speed, while the host goes on.
void* allocate_pinned(std::size_t bytes);
void release_pinned(void* data) noexcept;

std::size_t free_bytes();

/// A stream that waits for no other. Releasing it waits for its work.
Stream make_stream();
void release_stream(Stream stream) noexcept;

void queue_copy(void* to, const void* from, std::size_t bytes, Stream stream);
void queue_fill(void* to, int byte, std::size_t bytes, Stream stream);
void wait(Stream stream);

/// Whether a kernel on the current device can read this address.
bool can_read(const void* data);

/// Throws if `status`, a cudaError_t, is a failure.
void check(int status);

}  // namespace warpfit::gpu
