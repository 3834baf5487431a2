// One rank's writes to the file that all share.
#pragma once

#include <chrono>
#include <cstdint>
#include <string>
#include <string_view>

#include "mpi/engine.hpp"

namespace warpfit::distributed {

class BlockWriter {
 public:
  /// `kept_blocks` counts a block only once the disk has it.
  BlockWriter(const Engine& engine, std::string path, std::int64_t& kept_blocks);
  BlockWriter(const BlockWriter&) = delete;

  /// After a failure, keeps the blocks that were written whole.
  ~BlockWriter();

  void write(std::int64_t offset, std::string_view bytes);
  void end_block();
  void close();

 private:
  void check(const char* cause) const;
  [[nodiscard]] const char* keep();

  const Engine& engine_;
  std::string path_;
  std::int64_t& kept_blocks_;
  std::int64_t unkept_blocks_ = 0;
  std::chrono::steady_clock::time_point next_sync_;
  bool is_open_ = true;
};

}  // namespace warpfit::distributed
