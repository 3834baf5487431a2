#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

namespace warpfit::distributed {

/// An open file, whose failures throw.
class File {
 public:
  File(std::filesystem::path name, int flags);
  File(const File&) = delete;
  ~File();

  [[nodiscard]] bool try_lock() const;
  [[nodiscard]] std::string read() const;
  void write(std::int64_t offset, std::string_view bytes) const;
  void clear() const;
  void sync() const;

  const std::filesystem::path path;

 private:
  void check(bool succeeded, const char* verb = "write") const;

  int descriptor_;
};

}  // namespace warpfit::distributed
