// The only code that calls MPI. No exception leaves it: the command has a C++ library of its own.
#include <mpi.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>

#include "mpi/engine.hpp"

namespace warpfit::distributed {
namespace {

MPI_Request exchange = MPI_REQUEST_NULL;
MPI_File file = MPI_FILE_NULL;

/// Calls `f(first, count)` until it returns false. MPI counts in an int.
template <class F>
void in_pieces(std::size_t bytes, F f) {
  constexpr std::size_t most = std::size_t{1} << 30;
  for (std::size_t done = 0; done < bytes; done += most) {
    if (!f(done, static_cast<int>(std::min(most, bytes - done)))) return;
  }
}

void start_exchange(const void* own, void* all, std::size_t bytes) {
  const auto count = static_cast<int>(bytes);
  MPI_Iallgather(own, count, MPI_BYTE, all, count, MPI_BYTE, MPI_COMM_WORLD, &exchange);
}

bool is_exchanged() {
  int done = 0;
  MPI_Test(&exchange, &done, MPI_STATUS_IGNORE);
  return done != 0;
}

void broadcast(void* data, std::size_t bytes) {
  in_pieces(bytes, [&](std::size_t first, int count) {
    return MPI_Bcast(static_cast<char*>(data) + first, count, MPI_BYTE, 0, MPI_COMM_WORLD) == MPI_SUCCESS;
  });
}

void send(const void* data, std::size_t bytes) {
  in_pieces(bytes, [&](std::size_t first, int count) {
    return MPI_Send(static_cast<const char*>(data) + first, count, MPI_BYTE, 0, 0, MPI_COMM_WORLD) ==
           MPI_SUCCESS;
  });
}

void receive(int from, void* data, std::size_t bytes) {
  in_pieces(bytes, [&](std::size_t first, int count) {
    return MPI_Recv(static_cast<char*>(data) + first, count, MPI_BYTE, from, 0, MPI_COMM_WORLD,
                    MPI_STATUS_IGNORE) == MPI_SUCCESS;
  });
}

/// The system's reason where it is one that a user can mend, since MPI may call all of them an I/O error.
const char* cause_of(int code) {
  if (code == MPI_SUCCESS) return nullptr;
  if (errno == ENOSPC || errno == EDQUOT || errno == EFBIG) return std::strerror(errno);
  static std::array<char, MPI_MAX_ERROR_STRING> text;
  int length = 0;
  MPI_Error_string(code, text.data(), &length);
  return text.data();
}

// A sync is collective, and so is a failure to open. With a handle of its own, no rank waits for another.
const char* open(const char* path) {
  errno = 0;
  return cause_of(MPI_File_open(MPI_COMM_SELF, path, MPI_MODE_WRONLY, MPI_INFO_NULL, &file));
}

const char* write(std::int64_t offset, const void* data, std::size_t bytes) {
  int code = MPI_SUCCESS;
  errno = 0;
  in_pieces(bytes, [&](std::size_t first, int count) {
    // Open MPI reports a full disk as a success that wrote too little. Only the next write has the cause.
    for (int written = 0; count > 0 && code == MPI_SUCCESS; first += written, count -= written) {
      MPI_Status status{};
      code = MPI_File_write_at(file, offset + static_cast<MPI_Offset>(first),
                               static_cast<const char*>(data) + first, count, MPI_BYTE, &status);
      MPI_Get_count(&status, MPI_BYTE, &written);
      if (code == MPI_SUCCESS && (written <= 0 || written > count)) code = MPI_ERR_IO;
    }
    return code == MPI_SUCCESS;
  });
  return cause_of(code);
}

const char* sync() {
  errno = 0;
  return cause_of(MPI_File_sync(file));
}

const char* close() {
  errno = 0;
  return cause_of(MPI_File_close(&file));
}

void stop() { MPI_Finalize(); }

}  // namespace
}  // namespace warpfit::distributed

const warpfit::distributed::Engine* warpfit_start_mpi() {
  using namespace warpfit::distributed;
  static Engine engine{0,    1,       stop, start_exchange, is_exchanged, broadcast,
                       send, receive, open, write,          sync,         close};
  int provided = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_SERIALIZED, &provided);
  if (provided < MPI_THREAD_SERIALIZED) {
    stop();
    return nullptr;
  }
  MPI_Comm_rank(MPI_COMM_WORLD, &engine.rank);
  MPI_Comm_size(MPI_COMM_WORLD, &engine.size);
  return &engine;
}
