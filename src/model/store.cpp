#include "model/store.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <charconv>
#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <fstream>
#include <random>
#include <system_error>

#include "warpfit/error.hpp"

namespace warpfit::store {
namespace {

namespace fs = std::filesystem;

/// It rises only when a field changes its meaning. A new field does not need that.
constexpr int version = 1;

constexpr std::size_t most_bytes = 1 << 16;

fs::path variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

std::string last_error() { return std::generic_category().message(errno); }

bool is_control(unsigned char letter) { return letter < ' ' || letter == 0x7f; }

}  // namespace

fs::path folder() {
  if (fs::path own = variable("WARPFIT_HOME"); !own.empty()) return own == "off" ? "" : own;
  if (const fs::path data = variable("XDG_DATA_HOME"); data.is_absolute()) return data / "warpfit";
  const fs::path home = variable("HOME");
  return home.is_absolute() ? home / ".local/share/warpfit" : "";
}

fs::path writable_folder(std::string_view name) {
  const std::string advice = "; set WARPFIT_HOME to a folder that can be written";
  if (folder().empty()) throw Error("there is no folder to keep measurements in" + advice);
  fs::path path = folder() / name;
  std::error_code error;
  fs::create_directories(path, error);
  if (!error && access(path.c_str(), W_OK | X_OK) == 0) return path;
  throw Error("cannot write in " + path.string() + ": " + (error ? error.message() : last_error()) + advice);
}

std::string hash_of(std::string_view text) {
  std::uint64_t hash = 0xcbf29ce484222325;
  for (const unsigned char byte : text) hash = (hash ^ byte) * 0x100000001b3;
  std::string digits;
  for (int shift = 60; shift >= 0; shift -= 4) digits += "0123456789abcdef"[hash >> shift & 15];
  return digits;
}

std::string text_of(std::string_view kind, const Fields& fields) {
  std::string text = "warpfit " + std::string(kind) + ' ' + std::to_string(version) + '\n';
  for (auto [name, value] : fields) {
    std::ranges::replace_if(value, is_control, ' ');
    text.append(name).append(" ").append(value).append("\n");
  }
  return text + "check " + hash_of(text) + '\n';
}

void write(const fs::path& path, std::string_view text) {
  // Machines that share a home may have the same process numbers.
  const std::string draft = path.string() + ".draft" + std::to_string(std::random_device()());
  const int file = open(draft.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
  if (file < 0) throw Error("cannot write " + path.string() + ": " + last_error());
  errno = ENOSPC;  // A short write sets none.
  const bool written = ::write(file, text.data(), text.size()) == std::ssize(text) && fsync(file) == 0;
  if (close(file) == 0 && written && rename(draft.c_str(), path.c_str()) == 0) return;
  const std::string cause = last_error();
  unlink(draft.c_str());
  throw Error("cannot write " + path.string() + ": " + cause);
}

std::string contents(const fs::path& path) {
  std::ifstream file(path, std::ios::binary);
  std::string text(most_bytes, '\0');
  file.read(text.data(), most_bytes);
  if (!file.is_open() || file.bad()) throw InputError(path.string() + " cannot be read: " + last_error());
  text.resize(file.gcount());
  return text;
}

Fields parse(std::string_view whole, std::string_view kind, const std::string& name) {
  const std::string heading = "warpfit " + std::string(kind) + ' ';
  if (!whole.starts_with(heading)) throw InputError(name + " is not a warpfit " + std::string(kind));
  std::string_view text = whole;
  const double found = number_of(text.substr(heading.size(), text.find('\n') - heading.size()));
  if (found > version) {
    throw InputError(name + " is of version " + text_of(found) + ", from a later warpfit: this one reads " +
                     std::to_string(version));
  }
  text = text.substr(0, text.rfind("\ncheck ") + 1);
  if (found != version || whole != std::string(text) + "check " + hash_of(text) + '\n')
    throw InputError(name + " is damaged: it does not match its checksum");
  Fields fields;
  for (text.remove_prefix(text.find('\n') + 1); !text.empty(); text.remove_prefix(text.find('\n') + 1)) {
    const std::string_view line = text.substr(0, text.find('\n'));
    const std::size_t gap = line.find(' ');
    if (gap == std::string_view::npos || std::ranges::any_of(line, is_control))
      throw InputError(name + " is damaged: line " + std::to_string(fields.size() + 2) + " is no field");
    fields.emplace_back(line.substr(0, gap), line.substr(gap + 1));
  }
  return fields;
}

std::string value_of(const Fields& fields, std::string_view name) {
  const auto field = std::ranges::find(fields, name, &Fields::value_type::first);
  return field != fields.end() ? field->second : "";
}

// Six digits, and a whole number in full. One that rounds to a whole number is written as it would be when
// read.
std::string text_of(double number) {
  std::array<char, 32> digits{};
  std::string brief(digits.data(),
                    std::to_chars(digits.begin(), digits.end(), number, std::chars_format::general, 6).ptr);
  for (const double each : {number, number_of(brief)}) {
    if (each == std::round(each) && std::abs(each) < 0x1p53) return std::to_string(std::llround(each));
  }
  return brief;
}

double number_of(std::string_view text) {
  double number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  return error == std::errc() && end == text.data() + text.size() ? number : NAN;
}

}  // namespace warpfit::store
