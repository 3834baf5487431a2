// Finds what makes a kernel's result a matter of chance: two warps at one word with no barrier between them,
// and reads of shared memory that nothing has written. A store that changes nothing is harmless, and so are
// atomics. The lanes of one warp are taken to keep in step.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <unordered_map>
#include <vector>

#include "kernel/ptx/interpreter.hpp"

namespace warpfit::kernel {

class RaceFinder : public ptx::Observer {
 public:
  RaceFinder(const ptx::Program& program, std::size_t regions) : program_(program), is_written_(regions) {}

  void start_block(const Dim3& index) override;
  void observe(const ptx::Step& step) override;

  /// The first of each, or empty.
  [[nodiscard]] const std::string& race() const { return race_; }
  [[nodiscard]] const std::string& unwritten_read() const { return unwritten_read_; }

 private:
  struct Visit {
    std::uint32_t block = 0;  ///< From 1.
    std::uint32_t pc = 0;
    std::uint16_t phase = 0;
    std::uint16_t warp = 0;
  };

  struct Cell {
    Visit writer;
    std::array<Visit, 2> readers;  ///< Two that differ, so that a writer cannot be the only one remembered.
    std::uint32_t step = 0;        ///< Of the last store.
  };

  using Page = std::array<Cell, 64>;

  Cell& cell(std::uint64_t address, int bytes);
  void visit(Cell& word, const Visit& now, const ptx::Step& step, bool changes);
  void check(const Visit& earlier, const Visit& now);

  const ptx::Program& program_;
  std::vector<bool> is_written_;  ///< Reads of a buffer that nothing has written need no record.
  std::vector<bool> shared_written_;
  bool copies_ = false;  ///< Whether cp.async has written shared memory, which is not followed.
  std::unordered_map<std::uint64_t, Page> pages_;
  std::uint64_t last_key_ = UINT64_MAX;
  Page* last_page_ = nullptr;
  std::uint32_t block_ = 0;
  std::uint32_t step_ = 0;
  std::string race_;
  std::string unwritten_read_;
};

}  // namespace warpfit::kernel
