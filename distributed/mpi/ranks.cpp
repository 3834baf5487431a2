#include "mpi/ranks.hpp"

#include <algorithm>
#include <chrono>
#include <exception>
#include <thread>

namespace warpfit::distributed {

Ranks::~Ranks() {
  leave();
  engine_.stop();
}

void Ranks::cast(State state, std::size_t bytes) {
  if (has_stopped_) throw Stopped("the ranks have stopped");
  own_ = {standing, static_cast<std::int64_t>(bytes), state};
  engine_.start_exchange(&own_, ballots_.data(), sizeof own_);
  is_voting_ = true;
}

// MPI's own waits spin, and would take cores from a rank that is still reading or planning.
void Ranks::wait() const {
  using namespace std::chrono_literals;
  const auto start = std::chrono::steady_clock::now();
  while (!engine_.is_exchanged()) {
    const auto waited = std::chrono::steady_clock::now() - start;
    if (waited > 50us) std::this_thread::sleep_for(std::min<std::chrono::nanoseconds>(waited / 8, 1ms));
  }
}

void Ranks::count() {
  is_voting_ = false;
  const auto failed = std::ranges::find(ballots_, State::failed, &Ballot::state);
  if (failed == ballots_.end()) return;
  has_stopped_ = true;
  const auto culprit = static_cast<int>(failed - ballots_.begin());
  std::string why(failed->bytes, ' ');
  if (is_first() && culprit != 0) engine_.receive(culprit, why.data(), why.size());
  if (culprit == rank() && culprit != 0) engine_.send(why_.data(), why_.size());
  throw Stopped("rank " + std::to_string(culprit) + ": " + why);
}

void Ranks::vote(State state, std::size_t bytes) {
  if (is_voting_) {
    wait();
    count();
  }
  cast(state, bytes);
  wait();
  count();
}

void Ranks::show(const Watch& watch) const {
  if (!watch) return;
  std::vector<Standing> standings(ballots_.size());
  std::ranges::transform(ballots_, standings.begin(), &Ballot::standing);
  watch(standings);
}

void Ranks::broadcast(void* data, std::size_t bytes) {
  vote(State::ready);
  engine_.broadcast(data, bytes);
  has_shared_ = true;
}

void Ranks::broadcast(std::string& text) {
  vote(State::ready, text.size());
  text.resize(ballots_.front().bytes);
  broadcast(text.data(), text.size());
}

void Ranks::gather(std::string_view own, const std::function<void(std::string_view)>& take) {
  vote(State::ready, own.size());
  std::string other(is_first() ? std::ranges::max(ballots_, {}, &Ballot::bytes).bytes : 0, '\0');
  vote(State::ready, own.size());
  if (!is_first()) return engine_.send(own.data(), own.size());
  // The senders cannot vote until they are heard, so a failure waits for the last of them.
  std::exception_ptr failure;
  for (int from = 0; from < size(); ++from) {
    const auto bytes = static_cast<std::size_t>(ballots_[from].bytes);
    if (from > 0) engine_.receive(from, other.data(), bytes);
    try {
      if (!failure) take(from == 0 ? own : std::string_view(other.data(), bytes));
    } catch (...) {
      failure = std::current_exception();
    }
  }
  if (failure) std::rethrow_exception(failure);
}

void Ranks::report(const Watch& watch) {
  // An exchange takes several steps, and MPI may take only one in each call.
  constexpr int tries = 16;
  if (is_voting_) {
    for (int tried = 0; !engine_.is_exchanged();) {
      if (++tried == tries) return;
    }
    count();
    show(watch);
  }
  cast(State::working);
}

void Ranks::finish(const Watch& watch) {
  do {
    vote(State::ready);
    show(watch);
  } while (std::ranges::find(ballots_, State::working, &Ballot::state) != ballots_.end());
  standing = {};
}

void Ranks::leave(const std::string& why, const Watch& watch) {
  why_ = why;
  try {
    if (!has_stopped_) vote(State::failed, why_.size());
  } catch (const Stopped&) {  // NOLINT(bugprone-empty-catch): that is what a failed ballot is for.
  }
  show(watch);
}

}  // namespace warpfit::distributed
