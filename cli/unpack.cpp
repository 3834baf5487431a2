#include "unpack.hpp"

#define ZLIB_CONST
#include <archive.h>
#include <archive_entry.h>
#include <zlib.h>

#include <algorithm>
#include <limits>
#include <new>
#include <utility>

#include "io/text.hpp"
#include "warpfit/error.hpp"

namespace warpfit::cli {
namespace {

[[noreturn]] void fail_damaged(const char* cause) {
  throw InputError(io::join("the packed data is damaged or cut short: ", cause ? cause : "it ends early"));
}

/// libarchive does not verify gzip's checksum, and zlib does.
Bytes gunzip(std::string_view packed) {
  z_stream stream{};
  constexpr int gzip_wrapper = 16;
  if (inflateInit2(&stream, MAX_WBITS + gzip_wrapper) != Z_OK) throw std::bad_alloc();
  const std::unique_ptr<z_stream, int (*)(z_stream*)> cleanup(&stream, inflateEnd);
  bool finished = false;
  return gather([&](std::span<char> room) {
    stream.next_out = reinterpret_cast<Bytef*>(room.data());
    stream.avail_out = room.size();
    while (stream.avail_out > 0 && !finished) {
      stream.next_in = reinterpret_cast<const Bytef*>(packed.data());
      stream.avail_in = std::min<std::size_t>(packed.size(), std::numeric_limits<uInt>::max());
      const int status = inflate(&stream, Z_NO_FLUSH);
      packed = {reinterpret_cast<const char*>(stream.next_in), packed.end()};
      if (status == Z_STREAM_END) {  // Another member may follow, or zeros that pad the file.
        finished = packed.find_first_not_of('\0') == std::string_view::npos;
        inflateReset(&stream);
      } else if (status != Z_OK) {
        fail_damaged(stream.msg);
      }
    }
    return room.size() - stream.avail_out;
  });
}

class Archive {
 public:
  /// Only the named formats are enabled, as libarchive takes some plain text for others.
  Archive(std::string_view bytes, std::initializer_list<int (*)(archive*)> formats) {
    if (!reader_) throw std::bad_alloc();
    for (const auto enable : formats) enable(reader_.get());
    check(archive_read_open_memory(reader_.get(), bytes.data(), bytes.size()));
  }

  /// Moves to the next entry. Null at the end.
  archive_entry* next() {
    archive_entry* entry = nullptr;
    return check(archive_read_next_header(reader_.get(), &entry)) == ARCHIVE_EOF ? nullptr : entry;
  }

  Bytes read_entry() {
    return gather([&](std::span<char> room) {
      const la_ssize_t count = archive_read_data(reader_.get(), room.data(), room.size());
      if (count < 0) fail_damaged(archive_error_string(reader_.get()));
      return static_cast<std::size_t>(count);
    });
  }

  /// Where the entry's bytes start in an archive that is not compressed.
  [[nodiscard]] std::size_t position() const { return archive_filter_bytes(reader_.get(), 0); }

  [[nodiscard]] std::string compression() const {
    return archive_filter_count(reader_.get()) > 1 ? archive_filter_name(reader_.get(), 0) : "";
  }

 private:
  int check(int status) {
    if (status != ARCHIVE_EOF && status != ARCHIVE_OK && status != ARCHIVE_WARN) {
      fail_damaged(archive_error_string(reader_.get()));
    }
    return status;
  }

  std::unique_ptr<archive, int (*)(archive*)> reader_{archive_read_new(), archive_read_free};
};

Unpacked decompress(Bytes bytes) {
  if (bytes.view.starts_with("\x1F\x8B")) return {gunzip(bytes.view), "gzip"};
  if (bytes.view.empty()) return {std::move(bytes)};
  Archive stream(bytes.view, {archive_read_support_filter_bzip2, archive_read_support_filter_xz,
                              archive_read_support_filter_zstd, archive_read_support_format_raw,
                              archive_read_support_format_empty});
  if (stream.compression().empty()) return {std::move(bytes)};
  return {stream.next() ? stream.read_entry() : Bytes(), stream.compression()};
}

bool is_tar(std::string_view bytes) {
  constexpr std::size_t magic_offset = 257;
  constexpr std::size_t header_bytes = 512;
  return bytes.size() >= header_bytes && bytes.substr(magic_offset).starts_with("ustar") &&
         bytes.substr(0, header_bytes).ends_with('\0');
}

/// The SuiteSparse collection puts right-hand sides and coordinates beside the matrix, under longer names.
bool is_main_matrix(const std::filesystem::path& member) {
  return member.stem() == member.parent_path().filename() &&
         (member.extension() == ".mtx" || member.extension() == ".rb");
}

std::pair<Bytes, std::string> extract(const Bytes& tar) {
  Archive archive(tar.view, {archive_read_support_format_tar});
  // A whole file with no holes is read where it lies.
  const auto bytes_of = [&](archive_entry* entry) -> Bytes {
    const std::string_view rest = tar.view.substr(archive.position());
    const auto size = static_cast<std::size_t>(archive_entry_size(entry));
    if (archive_entry_sparse_count(entry) > 0 || size > rest.size()) return archive.read_entry();
    return {rest.substr(0, size), tar.owner};
  };
  std::pair<Bytes, std::string> first;
  std::size_t files = 0;
  while (archive_entry* entry = archive.next()) {
    const char* name = archive_entry_pathname(entry);
    if (name == nullptr || archive_entry_filetype(entry) != AE_IFREG) continue;
    if (std::filesystem::path(name).filename().string().starts_with('.')) continue;
    if (is_main_matrix(name)) return {bytes_of(entry), name};
    if (files++ == 0) first = {bytes_of(entry), name};
  }
  if (files == 1) return first;
  throw InputError(io::join("the archive holds ", files,
                            " files, and none is NAME/NAME.mtx or NAME/NAME.rb; extract the one to read"));
}

}  // namespace

Unpacked unpack(Bytes bytes) {
  Unpacked file = decompress(std::move(bytes));
  if (is_tar(file.bytes.view)) std::tie(file.bytes, file.member) = extract(file.bytes);
  return file;
}

}  // namespace warpfit::cli
