#include "mpi/file.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>

#include "warpfit/error.hpp"

namespace warpfit::distributed {

File::File(std::filesystem::path name, int flags)
    : path(std::move(name)), descriptor_(open(path.c_str(), flags | O_CLOEXEC, 0666)) {
  check(descriptor_ >= 0);
}

File::~File() { close(descriptor_); }

void File::check(bool succeeded, const char* verb) const {
  if (succeeded) return;
  const std::string cause = std::strerror(errno);
  throw Error(std::string("cannot ") + verb + ' ' + path.string() + ": " + cause);
}

// Some parallel file systems are mounted without locks.
bool File::try_lock() const { return flock(descriptor_, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK; }

std::string File::read() const {
  std::string bytes(std::filesystem::file_size(path), '\0');
  for (std::size_t done = 0; done < bytes.size();) {
    const ssize_t count = pread(descriptor_, &bytes[done], bytes.size() - done, static_cast<off_t>(done));
    check(count > 0, "read");
    done += count;
  }
  return bytes;
}

void File::write(std::int64_t offset, std::string_view bytes) const {
  for (std::size_t done = 0; done < bytes.size();) {
    const ssize_t count =
        pwrite(descriptor_, &bytes[done], bytes.size() - done, static_cast<off_t>(offset + done));
    check(count > 0);
    done += count;
  }
}

void File::clear() const { check(ftruncate(descriptor_, 0) == 0); }
void File::sync() const { check(fsync(descriptor_) == 0); }

}  // namespace warpfit::distributed
