// What the command needs of MPI. It lies in a module of its own, which is loaded only under a launcher: so
// the command starts with no MPI library, and the module alone is rebuilt for another one.
#pragma once

#include <cstddef>
#include <cstdint>

namespace warpfit::distributed {

/// One thread at a time may call these. A failure to communicate ends all ranks.
struct Engine {
  int rank;
  int size;

  void (*stop)();

  /// Starts to collect so many bytes from each rank, on all ranks. Only one exchange is open at a time.
  void (*start_exchange)(const void* own, void* all, std::size_t bytes);
  bool (*is_exchanged)();

  void (*broadcast)(void* data, std::size_t bytes);   ///< From rank 0.
  void (*send)(const void* data, std::size_t bytes);  ///< To rank 0.
  void (*receive)(int from, void* data, std::size_t bytes);

  // One existing file at a time, which each rank opens for itself. Each returns null, or why it failed.
  const char* (*open)(const char* path);
  const char* (*write)(std::int64_t offset, const void* data, std::size_t bytes);
  const char* (*sync)();
  const char* (*close)();
};

}  // namespace warpfit::distributed

/// The module's one symbol. Returns null if this MPI cannot be called from a second thread.
extern "C" const warpfit::distributed::Engine* warpfit_start_mpi();
