#include "mpi/block_writer.hpp"

#include <utility>

#include "warpfit/error.hpp"

namespace warpfit::distributed {
namespace {

/// What a killed run may lose, against the time that a rank waits for its disk.
constexpr std::chrono::seconds sync_period(1);

}  // namespace

BlockWriter::BlockWriter(const Engine& engine, std::string path, std::int64_t& kept_blocks)
    : engine_(engine), path_(std::move(path)), kept_blocks_(kept_blocks) {
  if (const char* cause = engine.open(path_.c_str()))
    throw Error("cannot open " + path_ + ", which every rank must see: " + cause);
}

BlockWriter::~BlockWriter() {
  if (!is_open_) return;
  static_cast<void>(keep());
  engine_.close();
}

void BlockWriter::check(const char* cause) const {
  if (cause != nullptr) throw Error("cannot write " + path_ + ": " + cause);
}

// A sync that fails may have dropped the data, and the next would not say so. Its blocks are never counted.
const char* BlockWriter::keep() {
  const std::int64_t blocks = std::exchange(unkept_blocks_, 0);
  const char* cause = blocks > 0 ? engine_.sync() : nullptr;
  if (cause == nullptr) kept_blocks_ += blocks;
  next_sync_ = std::chrono::steady_clock::now() + sync_period;
  return cause;
}

void BlockWriter::write(std::int64_t offset, std::string_view bytes) {
  check(engine_.write(offset, bytes.data(), bytes.size()));
}

void BlockWriter::end_block() {
  ++unkept_blocks_;
  if (std::chrono::steady_clock::now() >= next_sync_) check(keep());
}

void BlockWriter::close() {
  check(keep());
  is_open_ = false;
  check(engine_.close());
}

}  // namespace warpfit::distributed
