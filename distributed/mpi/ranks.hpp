// The processes of one launch, and how they talk without ever waiting for one that has failed.
//
// Every collective step starts with a vote. A rank that fails, wherever it is, casts one last ballot that
// says so. The others meet it in their next vote, and all stop at that same vote.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "mpi/engine.hpp"
#include "warpfit/error.hpp"

namespace warpfit::distributed {

/// Another rank has failed or left. On rank 0 the message is that rank's.
struct Stopped : Error {
  using Error::Error;
};

/// How far a rank is with its share of a job.
struct Standing {
  std::int64_t rows = 0;
  std::int64_t kept_blocks = 0;  ///< Those that are safe on the disk.
};

using Watch = std::function<void(std::span<const Standing>)>;

class Ranks {
 public:
  explicit Ranks(const Engine& engine) : engine_(engine), ballots_(engine.size) {}
  Ranks(const Ranks&) = delete;
  ~Ranks();

  [[nodiscard]] int rank() const { return engine_.rank; }
  [[nodiscard]] int size() const { return engine_.size; }
  [[nodiscard]] bool is_first() const { return rank() == 0; }
  [[nodiscard]] const Engine& engine() const { return engine_; }

  /// Whether rank 0 has sent the others anything.
  [[nodiscard]] bool has_shared() const { return has_shared_; }

  /// From rank 0, as are those of values.
  void broadcast(void* data, std::size_t bytes);
  void broadcast(std::string& text);

  template <class T>
    requires std::is_trivially_copyable_v<T>
  void broadcast(T& value) {
    broadcast(&value, sizeof value);
  }

  /// Every rank's value, on every rank.
  template <class T>
    requires std::is_trivially_copyable_v<T>
  std::vector<T> exchange(const T& own) {
    std::vector<T> all(size());
    vote(State::ready);
    engine_.start_exchange(&own, all.data(), sizeof own);
    wait();
    return all;
  }

  /// Rank 0 takes every rank's bytes, in the ranks' order and one at a time.
  void gather(std::string_view own, const std::function<void(std::string_view)>& take);

  /// For ranks that work at their own pace. `report` never waits, and `finish` waits until all have called
  /// it. Both show `watch` any news.
  Standing standing;
  void report(const Watch& watch);
  void finish(const Watch& watch);

  /// Stops all ranks, unless they have stopped, and shows `watch` where they stood.
  void leave(const std::string& why = {}, const Watch& watch = {});

 private:
  enum class State : std::uint8_t { ready, working, failed };

  struct Ballot {
    Standing standing;
    std::int64_t bytes = 0;  ///< Of what it has to send.
    State state = State::ready;
  };

  void cast(State state, std::size_t bytes = 0);
  void wait() const;
  void count();
  void vote(State state, std::size_t bytes = 0);
  void show(const Watch& watch) const;

  const Engine& engine_;
  Ballot own_;
  std::vector<Ballot> ballots_;
  std::string why_;  ///< Why this rank leaves.
  bool is_voting_ = false;
  bool has_stopped_ = false;
  bool has_shared_ = false;
};

}  // namespace warpfit::distributed
